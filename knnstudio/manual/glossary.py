"""The plain explanation of each term on screen, read from `glossary.md`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from knnstudio.engine.metrics.definitions import Metric
from knnstudio.engine.options import Choice, Option
from knnstudio.engine.scaling import Scaling
from knnstudio.engine.validation.splits import Scheme
from knnstudio.engine.voting import Vote
from knnstudio.engine.weights import Weighting
from knnstudio.manual import page

ENTRY = re.compile(r"^## (.+)\n(.+)(?:\n<!-- (.+) -->)?", re.M)
NUMBER = r"\d[\d,.]*"


@dataclass(frozen=True)
class Term:
    """A glossary entry. `labels` are the ways in which it is written on screen."""

    name: str
    text: str
    labels: tuple[str, ...]


@cache
def terms() -> list[Term]:
    """The file's entries, then the choices of the model and of validation with their own summaries."""
    entries = [
        Term(name, text, (name, *filter(None, others.split(" | "))))
        for name, text, others in ENTRY.findall(page("glossary"))
    ]
    pickers: dict[str, Sequence[Option | Choice]] = {
        "Distance": Metric.all(),
        "Scaling": Scaling.all(),
        "Weights": Weighting.all(),
        "Vote ties": Vote.all(),
        "Scheme": list(Scheme),
    }
    return entries + [
        Term(f"{picker}: {choice.label}", choice.summary, (choice.label, f"{choice.label} @{picker}"))
        for picker, choices in pickers.items()
        for choice in choices
    ]


def explanation(label: str, place: str = "") -> str:
    """What a label means, or "" if it is no term. `place` is the lab, plot or column that shows it."""
    spellings = f"{label} @{place}", label
    exact = (_texts()[each] for each in spellings if each in _texts())
    return next(exact, "") or next(
        (text for each in spellings for pattern, text in _patterns() if pattern.fullmatch(each)), ""
    )


@cache
def _texts() -> dict[str, str]:
    return {label: term.text for term in reversed(terms()) for label in term.labels}  # the first wins


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile(re.escape(label).replace(r"\{number\}", NUMBER).replace(r"\{name\}", ".+")), term.text)
        for term in terms()
        for label in term.labels
        if "{" in label
    ]
