"""How the errors against k look."""

import math
from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.params import Params
from knnstudio.gui.plotting.axis import count_scale, error_scale
from knnstudio.gui.plotting.sketch import DASHED, DOTTED, Figure, Sketch
from knnstudio.gui.theme import faded
from knnstudio.study.analyses.curves import Curves


def n_over_k_title(model: Params) -> str:
    return "n / k (degrees of freedom)" if model.weights.is_uniform else "n / k"


@dataclass(frozen=True)
class ErrorFigure:
    """The plot of training, test and CV error against k, or against n / k if `by_freedom`."""

    curves: Curves
    k: int
    by_freedom: bool

    def figure(self) -> Figure:
        return Figure(self.draw, self.curves.numbers)

    def x_of(self, k: Array | int) -> Array:
        return np.asarray(self.curves.training_rows / k if self.by_freedom else k)

    def k_at(self, x: float) -> int:
        rows = self.curves.training_rows
        return min(max(round(rows / x if self.by_freedom else x), 1), rows)

    def draw(self, sketch: Sketch) -> None:
        curves, theme = self.curves, sketch.theme
        errors, x, rows = curves.knn, self.x_of(curves.ks), curves.training_rows
        reach = max(int(curves.ks[-1]), min(self.k, rows))
        model, dataset = curves.setup.model, curves.setup.split.dataset
        ratio = "degrees of freedom" if model.weights.is_uniform else "n / k"
        sketch.title = f"Error against {ratio if self.by_freedom else 'k'}"
        sampled = "Scored on a sample." if curves.sample_note else ""
        sketch.caption = f"{curves.zero_training_error} {sampled}".strip()
        freedom = count_scale(rows, n_over_k_title(model), rows / reach)
        sketch.x = freedom if self.by_freedom else count_scale(reach)
        # The baseline is shown on the same rows as the curve that best shows what new data would give.
        _, test, cv, _ = curves.linear.at(0)
        on_test = math.isnan(cv) or dataset.recipe is not None
        baseline = test if on_test else cv
        sketch.y = error_scale(curves.error_name, bool(dataset.classes), self._height(baseline))

        if errors.cv:
            cv_x, band = x[: len(errors.cv.error)], np.nan_to_num(errors.cv.band)
            sketch.band(cv_x, errors.cv.error - band, errors.cv.error + band, faded(theme.cv, 0.16))
        if errors.train is not None:
            sketch.line(x, errors.train, sketch.pen(theme.train, 1.7), "Train")
        if errors.test is not None:
            sketch.line(x, errors.test, sketch.pen(theme.test, 1.7), curves.setup.test_name)
        if errors.cv:
            name = "CV ± sd" if curves.setup.split.splitting.scheme == "subsample" else "CV ± SE"
            sketch.line(cv_x, errors.cv.error, sketch.pen(theme.cv, 1.7), name)
        if curves.floor is not None:
            name = "Bayes error" if dataset.classes else "Noise σ²"
            sketch.level(curves.floor, sketch.pen(theme.ink, 1.3, DASHED), name)
        name = f"Linear ({'test' if on_test else 'CV'})"
        sketch.level(baseline, sketch.pen(theme.linear, 2.2, DOTTED), name)
        # The smaller on top, so that both show where they coincide.
        for k, name, symbol, size, colour in (
            (curves.best_k, "Best k", "o", 13, theme.cv),
            (curves.one_se_k, "One-SE k", "d", 10, theme.ink),
        ):
            if k is not None and errors.cv:
                point = self.x_of(k), errors.cv.error[curves.index_of(k)]
                sketch.dots(point, colour, name, size=size, symbol=symbol)
        sketch.current(float(self.x_of(self.k)), f"k = {self.k:,}")

    def _height(self, baseline: float) -> tuple[float, float]:
        """From zero to a round number, so that the axis seldom moves while points are drawn."""
        errors = self.curves.knn
        shown = [errors.train, errors.test, errors.cv.error if errors.cv else None]
        top = max(float(values.max()) for values in shown if values is not None)
        if baseline < 3 * top:  # a hopeless baseline would flatten the curves
            top = max(top, baseline)
        top = 1.12 * top if 0 < top < 1e300 else 1.0
        decade = 10.0 ** math.floor(math.log10(top))
        top = next(f * decade for f in (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 20) if f * decade >= top)
        return -0.02 * top, top
