"""The figure of the 1-NN bound."""

import numpy as np

from knnstudio.gui.plotting.axis import Scale, error_scale
from knnstudio.gui.plotting.sketch import DASHED, DOTTED, Sketch
from knnstudio.gui.views.labs.growth.curves import style_of
from knnstudio.labs.growth.bound import ErrorsByP, bayes_error_at, one_nn_error_at
from knnstudio.study.numbers import Numbers


def sentence(found: ErrorsByP) -> str:
    return (
        f"The marks are the errors of 1-NN with {found.n:,} training points, on test points grouped by their "
        "true p. Drag on that plot to move p."
    )


def draw(found: ErrorsByP, marked: float, sketch: Sketch) -> None:
    theme, p = sketch.theme, np.linspace(0, 1, 101)
    colour, symbol = style_of("one_nn", theme)
    sketch.title = "The error at one place"
    sketch.x = Scale("p, the true probability of one class", span=(-0.02, 1.02))
    sketch.y = error_scale("Chance of a mistake", True, (-0.02, 1.02))
    with sketch.part("bayes"):
        sketch.line(p, bayes_error_at(p), sketch.pen(theme.ink, 1.4, DASHED), "Bayes: min(p, 1 − p)")
    with sketch.part("one_nn"):
        sketch.line(p, one_nn_error_at(p), sketch.pen(colour, 2.2), "2p(1 − p)")
        sketch.dots(
            np.column_stack([found.p, found.errors]), colour, "1-NN, measured", size=10, symbol=symbol
        )
    with sketch.part("twice"):
        sketch.line(p, 2 * bayes_error_at(p), sketch.pen(theme.ink, 2.2, DOTTED), "Twice Bayes")
    sketch.current(marked, f"p = {marked:g}")


def numbers(found: ErrorsByP, _: float) -> Numbers:
    return [
        ("p", found.p),
        ("one_nn_measured", found.errors),
        ("one_nn_theory", one_nn_error_at(found.p)),
        ("bayes_error", bayes_error_at(found.p)),
    ]
