"""The figures of test error against n."""

from collections.abc import Iterator

import numpy as np

from knnstudio.engine.validation.scores import Estimate
from knnstudio.gui.plotting.axis import Scale, count_scale
from knnstudio.gui.plotting.sketch import DOTTED, Colour, Sketch
from knnstudio.gui.theme import Theme
from knnstudio.gui.views.labs import marks
from knnstudio.gui.widgets.basic import figure_text
from knnstudio.labs.growth.simulation import GROWING, LEAST_SQUARES, ONE
from knnstudio.labs.monte_carlo import ErrorCurves
from knnstudio.study.hidden import Hidden
from knnstudio.study.numbers import Numbers, padded

N_TITLE = "n (training points)"
# A model that is exactly right would stretch the logarithmic axis down to rounding errors.
EXCESS_RANGE = 1e5


def _learners(curves: ErrorCurves, fixed: ErrorCurves | None) -> Iterator[tuple[str, str, Estimate]]:
    """Each one's column name, label and errors."""
    yield "one_nn", "1-NN", curves.column(ONE)
    if fixed and fixed.k != 1:
        yield "current_k", f"k = {fixed.k:,}", fixed.column(0)
    yield "growing_k", "k = √n", curves.column(GROWING)
    yield "linear", "Linear", curves.column(LEAST_SQUARES)


def style_of(name: str, theme: Theme) -> tuple[Colour, str]:
    styles: dict[str, tuple[Colour, str]] = {
        "one_nn": (theme.class_colour(2), "t1"),
        "current_k": (theme.accent, "o"),
        "growing_k": (theme.class_colour(1), "s"),
        "linear": (theme.linear, "d"),
    }
    return styles[name]


def sentence(curves: ErrorCurves, fixed: ErrorCurves | None, hidden: Hidden) -> str:
    shown = ((label, found) for name, label, found in _learners(curves, fixed) if name not in hidden)
    errors = "; ".join(f"{label}: {figure_text(found.error[-1])}" for label, found in shown)
    return (
        f"Test error at n = {curves.x[-1]:,}, over {curves.repeats} training sets. {errors and f'{errors}. '}"
        f"The least possible is {figure_text(curves.floor)}."
    )


def draw_errors(curves: ErrorCurves, fixed: ErrorCurves | None, sketch: Sketch) -> None:
    sketch.title, sketch.caption = "Test error against n", "Bands are ± 2 standard errors."
    sketch.x = count_scale(int(curves.x[-1]), N_TITLE, int(curves.x[0]))
    top = 1.08 * max(np.nanmax(curves.test.error), 2 * curves.floor)
    sketch.y = marks.test_error_scale(curves, top)
    for name, label, found in _learners(curves, fixed):
        colour, symbol = style_of(name, sketch.theme)
        with sketch.part(name):
            marks.banded(sketch, curves.x, found, colour, label, symbol)
    marks.draw_floor(sketch, curves)
    twice = "Twice that" if curves.classes else "2σ²"
    with sketch.part("twice"):
        sketch.level(2 * curves.floor, sketch.pen(sketch.theme.ink, 2.2, DOTTED), twice)


def draw_excess(curves: ErrorCurves, fixed: ErrorCurves | None, sketch: Sketch) -> None:
    excess = curves.test.error - curves.floor
    top = max(np.nanmax(excess), 1e-9)
    least = max(np.nanmin(excess), top / EXCESS_RANGE)
    sketch.title = "The error that could be avoided"
    sketch.caption = "A curve that levels off never reaches the least possible error."
    sketch.x = count_scale(int(curves.x[-1]), N_TITLE, int(curves.x[0]))
    floor, whole = ("Bayes error", 1) if curves.classes else ("σ²", None)
    sketch.y = Scale(f"Test error − {floor}", log=True, span=(least / 1.5, 1.5 * top), whole=whole)
    for name, label, found in _learners(curves, fixed):
        colour, symbol = style_of(name, sketch.theme)
        with sketch.part(name):
            marks.curve(sketch, curves.x, found.error - curves.floor, colour, label, symbol)


def numbers(curves: ErrorCurves, fixed: ErrorCurves | None) -> Numbers:
    numbers: Numbers = [("n", curves.x)]
    for name, _, found in _learners(curves, fixed):
        numbers += marks.error_columns(name, found)
    return [*numbers, ("least_error", padded(curves.floor, len(curves.x)))]


def excess_numbers(curves: ErrorCurves, fixed: ErrorCurves | None) -> Numbers:
    excess = ((name, found.error - curves.floor) for name, _, found in _learners(curves, fixed))
    return [("n", curves.x), *excess]
