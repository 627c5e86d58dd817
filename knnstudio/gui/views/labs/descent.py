"""The double descent lab."""

import math
from functools import partial

import numpy as np

from knnstudio.gui.context import AppContext
from knnstudio.gui.panels.model import FEATURES
from knnstudio.gui.plotting.axis import Scale, count_scale
from knnstudio.gui.plotting.sketch import DASHED, DOTTED, Sketch
from knnstudio.gui.views.error_figure import n_over_k_title
from knnstudio.gui.views.labs.lab import LabContent, LabPage
from knnstudio.gui.views.labs.marks import figure, from_zero
from knnstudio.gui.views.labs.slider import add_slider
from knnstudio.gui.widgets.basic import figure_text
from knnstudio.labs.descent import simulation
from knnstudio.labs.descent.simulation import RIDGES, DescentCurves
from knnstudio.labs.monte_carlo import nearest
from knnstudio.study.numbers import Numbers
from knnstudio.study.study import Study

# The id that hides the curves past n features, so that a lesson can ask about them first.
BEYOND = "beyond_n"


class DescentPage(LabPage):
    """The errors of least squares on random features, beside kNN's."""

    key, lab, work = "descent", simulation, "Fitting random features"
    unused_controls = (*FEATURES, "model.vote_ties")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.add_number("n", "n", "The number of training points in this lab's own data.", step=20)
        self.add_number("Inputs", "inputs", "The number of inputs that each point has.")
        self.add_number("σ", "noise", "The standard deviation of their noise.", step=0.1, decimals=2)
        self.add_number(
            "Repeats", "repeats", "The number of training sets. Curves are their medians.", step=5
        )
        hint = "The penalty λ on the squared coefficients."
        add_slider(context, self.control(), "Ridge", "labs.descent.ridge", RIDGES, _penalty, hint)
        self.drag_k("knn", lambda ratio: min(self.result("knn").data.n / ratio, self._most_k()))

    def content(self, study: Study) -> LabContent:
        features, knn = self.result("features"), self.result("knn")
        notch = nearest(RIDGES, study.labs.descent.ridge)
        whole = BEYOND not in self.context.document.view_state.hidden_in("descent_features")
        figures = {
            "features": figure(partial(_draw_features, whole), _feature_numbers, features, notch),
            "knn": figure(_draw_knn, _knn_numbers, knn, study.k),
        }
        return LabContent(figures, _sentence(features, knn, notch) if features and knn and whole else "")

    def _most_k(self) -> int:
        """The other tabs share k, and it should still suit their data."""
        return min(self.result("knn").data.n, max(len(self.context.study.dataset), 1))


def _penalty(ridge: float) -> str:
    """That of the nearest notch, which is the one that is computed."""
    return f"λ = {np.format_float_positional(RIDGES[nearest(RIDGES, ridge)], 2, fractional=False, trim='-')}"


def _sentence(features: DescentCurves, knn: DescentCurves, notch: int) -> str:
    test, n = features.test[:, notch], features.data.n
    return (
        f"On this lab's own data, the test error is at best {figure_text(features.first_minimum(notch))} "
        f"with under {n} features, {figure_text(test[nearest(features.x, n)])} with {n}, and "
        f"{figure_text(test[-1])} with {features.x[-1]:,}. "
        f"kNN's is least at k = {knn.x[knn.test.argmin()]}: {figure_text(knn.test.min())}."
    )


def _frame(found: DescentCurves, sketch: Sketch, x: Scale) -> None:
    """The same height for both plots, whatever the peak's."""
    sketch.x, sketch.y = x, Scale("Mean squared error", span=from_zero(2 * (0.8 + found.data.noise**2)))
    sketch.level(found.data.noise**2, sketch.pen(sketch.theme.ink, 1.4, DASHED), "Noise σ²")


def _draw_features(whole: bool, found: DescentCurves, notch: int, sketch: Sketch) -> None:
    theme, n, test = sketch.theme, found.data.n, found.test[:, notch]
    x = np.where(whole | (found.x <= n), found.x, np.nan)
    sketch.title = f"Least squares on random features, {_penalty(RIDGES[notch])}"
    sketch.caption = (
        f"The fit of least norm where several are exact. Medians of {found.repeats} training sets."
    )
    _frame(found, sketch, count_scale(int(found.x[-1]), "Random features", int(found.x[0])))
    sketch.level(found.first_minimum(notch), sketch.pen(theme.test, 1.2, DASHED), "Best below n")
    sketch.upright(n, sketch.pen(theme.muted, 1.2))
    sketch.line(x, found.train[:, notch], sketch.pen(theme.train, 2.2), "Train")
    sketch.line(x, test, sketch.pen(theme.test, 2.8), "Test")
    if notch:
        sketch.line(x, found.test[:, 0], sketch.pen(theme.test, 2.2, DOTTED), "Test without ridge")
    off_scale = sketch.y.span and test.max() > sketch.y.span[1]
    peak = f"Peak of {test.max():,.1f} at {found.x[test.argmax()]}"
    sketch.tag(n, math.nan, peak if off_scale else f"n = {n}")


def _feature_numbers(found: DescentCurves, notch: int) -> Numbers:
    return [
        ("features", found.x),
        ("ridge", np.full(len(found.x), RIDGES[notch])),
        ("train_error", found.train[:, notch]),
        ("test_error", found.test[:, notch]),
        ("test_error_without_ridge", found.test[:, 0]),
    ]


def _draw_knn(found: DescentCurves, k: int, sketch: Sketch) -> None:
    assert found.model
    theme, n = sketch.theme, found.data.n
    sketch.title = "kNN on the same data"
    sketch.caption = "At k = 1 it fits every point, and can grow no more flexible."
    _frame(found, sketch, count_scale(n, n_over_k_title(found.model)))
    sketch.line(n / found.x, found.train, sketch.pen(theme.train, 2.2), "Train")
    sketch.line(n / found.x, found.test, sketch.pen(theme.test, 2.8), "Test")
    if k <= n:
        sketch.current(n / k, f"k = {k}")


def _knn_numbers(found: DescentCurves, _: int) -> Numbers:
    return [
        ("k", found.x),
        ("n_over_k", found.data.n / found.x),
        ("train_error", found.train),
        ("test_error", found.test),
    ]
