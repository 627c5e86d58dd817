"""Marks that several labs share."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.validation.scores import Estimate
from knnstudio.gui.plotting.axis import Scale, error_scale
from knnstudio.gui.plotting.sketch import DASHED, Colour, Figure, Sketch
from knnstudio.gui.theme import faded
from knnstudio.labs.monte_carlo import ErrorCurves
from knnstudio.study.numbers import Numbers


def figure(draw: Callable[..., None], numbers: Callable[..., Numbers], *results: Any) -> Figure | None:
    """Both functions take the `results`, and `draw` then a sketch. There is no figure before the first."""
    return None if results[0] is None else Figure(partial(draw, *results), partial(numbers, *results))


def curve(sketch: Sketch, x: Array, y: Array, colour: Colour, label: str, symbol: str = "o") -> None:
    """A line through a few measured points."""
    with sketch.labelled(label):
        sketch.line(x, y, sketch.pen(colour, 2))
        sketch.dots(np.column_stack([x, y]), colour, label, size=8, symbol=symbol)


def banded(
    sketch: Sketch, x: Array, estimate: Estimate, colour: Colour, label: str, symbol: str = "o"
) -> None:
    """A curve with a band of two standard errors on each side."""
    band = 2 * np.nan_to_num(estimate.band)
    with sketch.labelled(label):
        if not np.isnan(estimate.error).all():
            sketch.band(x, estimate.error - band, estimate.error + band, faded(colour, 0.15))
        curve(sketch, x, estimate.error, colour, label, symbol)


def from_zero(top: float) -> tuple[float, float]:
    """A span up to a round number, so that the axis seldom moves while a result is refined."""
    top = top if 1e-9 < top < 1e300 else 1.0
    step = 10.0 ** math.floor(math.log10(top)) / (5 if f"{top:e}"[0] in "12" else 2)
    top = step * math.ceil(top / step)
    return -0.02 * top, top


def test_error_scale(curves: ErrorCurves, top: float) -> Scale:
    name = "Test misclassification rate" if curves.classes else "Test mean squared error"
    return error_scale(name, bool(curves.classes), from_zero(top))


def floor_name(curves: ErrorCurves) -> str:
    return "Bayes error" if curves.classes else "Noise σ²"


def draw_floor(sketch: Sketch, curves: ErrorCurves) -> None:
    with sketch.part("bayes"):
        sketch.level(curves.floor, sketch.pen(sketch.theme.ink, 1.4, DASHED), floor_name(curves))


def error_columns(name: str, estimate: Estimate) -> Numbers:
    return [(name, estimate.error), (f"{name}_se", estimate.band)]
