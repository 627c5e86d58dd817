"""How the errors against k look."""

import math
from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.params import Params
from knnstudio.gui.plotting.axis import count_scale, error_scale
from knnstudio.gui.plotting.sketch import DASHED, DOTTED, Figure, Sketch
from knnstudio.gui.theme import faded
from knnstudio.gui.views.error_range import error_range
from knnstudio.study.analyses.curves import Curves
from knnstudio.study.hidden import Hidden, id_of


def n_over_k_title(model: Params) -> str:
    return "n / k (degrees of freedom)" if model.weights.is_uniform else "n / k"


@dataclass(frozen=True)
class ErrorFigure:
    """The plot of training, test and CV error against k, or against n / k if `by_freedom`."""

    curves: Curves
    k: int
    by_freedom: bool
    steady: bool = False  # the errors at every k are in view, so that the axis stays still as k moves

    def figure(self) -> Figure:
        return Figure(self.draw, self.curves.numbers)

    def x_of(self, k: Array | int) -> Array:
        return np.asarray(self.curves.training_rows / k if self.by_freedom else k)

    def k_at(self, x: float) -> int:
        rows = self.curves.training_rows
        return min(max(round(rows / x if self.by_freedom else x), 1), rows)

    def draw(self, sketch: Sketch) -> None:
        curves, theme, hidden = self.curves, sketch.theme, sketch.hidden
        errors, x, rows = curves.knn, self.x_of(curves.ks), curves.training_rows
        reach = max(int(curves.ks[-1]), min(self.k, rows))
        model, dataset = curves.setup.model, curves.setup.split.dataset
        ratio = "degrees of freedom" if model.weights.is_uniform else "n / k"
        sketch.title = f"Error against {ratio if self.by_freedom else 'k'}"
        sampled = "Scored on a sample." if curves.sample_note else ""
        sketch.caption = f"{'' if 'train' in hidden else curves.zero_training_error} {sampled}".strip()
        freedom = count_scale(rows, n_over_k_title(model), rows / reach)
        sketch.x = freedom if self.by_freedom else count_scale(reach)
        # The baseline is shown on the same rows as the curve that best shows what new data would give.
        _, test, cv, _ = curves.linear.at(0)
        on_test = math.isnan(cv) or dataset.recipe is not None or "cv" in hidden.concealed
        baseline = test if on_test else cv
        sketch.y = error_scale(curves.error_name, bool(dataset.classes), self._range(baseline, hidden))

        if errors.cv:
            cv_x, band = x[: len(errors.cv.error)], np.nan_to_num(errors.cv.band)
            with sketch.part("cv"):
                sketch.band(cv_x, errors.cv.error - band, errors.cv.error + band, faded(theme.cv, 0.16))
        if errors.train is not None:
            sketch.line(x, errors.train, sketch.pen(theme.train, 1.7), "Train")
        if errors.test is not None:
            with sketch.part("test"):
                sketch.line(x, errors.test, sketch.pen(theme.test, 1.7), curves.setup.test_name)
        if errors.cv:
            name = "CV ± sd" if curves.setup.split.splitting.scheme == "subsample" else "CV ± SE"
            with sketch.part("cv"):
                sketch.line(cv_x, errors.cv.error, sketch.pen(theme.cv, 1.7), name)
        if curves.floor is not None:
            name = "Bayes error" if dataset.classes else "Noise σ²"
            with sketch.part("bayes"):
                sketch.level(curves.floor, sketch.pen(theme.ink, 1.3, DASHED), name)
        name = f"Linear ({'test' if on_test else 'CV'})"
        sketch.level(baseline, sketch.pen(theme.linear, 2.4, DOTTED), name)
        # The smaller on top, so that both show where they coincide.
        for k, name, symbol, size, colour in (
            (curves.best_k, "Best k", "o", 13, theme.cv),
            (curves.one_se_k, "One-SE k", "d", 10, theme.ink),
        ):
            if k is not None and errors.cv:
                point = self.x_of(k), errors.cv.error[curves.index_of(k)]
                with sketch.part("cv"), sketch.part(id_of(name)):
                    sketch.dots(point, colour, name, size=size, symbol=symbol)
        sketch.current(float(self.x_of(self.k)), f"k = {self.k:,}")

    def _range(self, baseline: float, hidden: Hidden) -> tuple[float, float]:
        """Of what is shown. The errors at the current k are always in view."""
        errors, floor, at = self.curves.knn, self.curves.floor, self.curves.index_of(self.k)
        named = {"train": errors.train, "test": errors.test, "cv": errors.cv.error if errors.cv else None}
        shown = {name: curve for name, curve in named.items() if curve is not None and name not in hidden}
        needed = [curve[-1 if at is None else min(at, len(curve) - 1)] for curve in shown.values()]
        if errors.cv and "cv" in shown:
            needed.append((errors.cv.error - np.nan_to_num(errors.cv.band)).min())
        if self.steady:
            needed += [end for curve in shown.values() for end in (curve.min(), curve.max())]
        if floor is not None and "bayes" not in hidden:
            needed.append(floor)
        train = shown.pop("train", None)
        return error_range([*shown.values()], train, needed, math.nan if "linear" in hidden else baseline)
