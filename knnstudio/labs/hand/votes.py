"""Weights, votes and means written out as arithmetic."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.weights import Weighting
from knnstudio.labs.hand.distances import OPERAND_DIGITS, operand, written

MOST_TERMS = 20


def fraction(share: float) -> str:
    """A tied row's part of the last places, like 2/3."""
    return str(Fraction(share).limit_denominator(10_000))


def weight_text(weighting: Weighting, share: float, distance: float, bandwidth: float, weight: float) -> str:
    """A neighbour's weight, with its working. `share` is below 1 for a row tied for the last place."""
    if weighting.is_uniform:
        return fraction(share)
    if not weighting.formula or not weight or (weighting.interpolates and not distance):
        return written(weight, OPERAND_DIGITS)
    lengths = (distance, bandwidth) if weighting.depends_on_k else (distance,)
    # Near the bandwidth, a weight may be the small difference of two large numbers.
    digits = OPERAND_DIGITS + max(0, round(-np.log10(weight / share))) * weighting.depends_on_k
    formula = weighting.formula.format(" / ".join(written(length, digits) for length in lengths))
    return (
        f"{formula if share == 1 else f'{fraction(share)} × ({formula})'} = {written(weight, OPERAND_DIGITS)}"
    )


def weight_terms(weighting: Weighting, weights: Array) -> list[str]:
    return [fraction(w) if weighting.is_uniform else written(w, OPERAND_DIGITS) for w in weights.tolist()]


def total_text(terms: Sequence[str], total: float) -> str:
    return f"{_sum(terms)} = {written(total, OPERAND_DIGITS)}" if len(terms) > 1 else "".join(terms) or "0"


def share_text(own: float, total: float, share: float) -> str:
    return f"{written(own, OPERAND_DIGITS)} / {written(total, OPERAND_DIGITS)} = {written(100 * share)}%"


def mean_text(terms: Sequence[str], targets: Array, total: float, mean: float) -> str:
    values = [operand(target, OPERAND_DIGITS + 2) for target in targets.tolist()]
    products = [y if weight == "1" else f"{weight} × {y}" for weight, y in zip(terms, values, strict=True)]
    return f"({_sum(products)}) / {written(total, OPERAND_DIGITS)} = {written(mean, OPERAND_DIGITS)}"


def _sum(terms: Sequence[str]) -> str:
    return " + ".join(terms if len(terms) <= MOST_TERMS else [*terms[: MOST_TERMS - 2], "…", terms[-1]])
