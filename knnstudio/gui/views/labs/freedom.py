"""The degrees of freedom lab."""

from collections.abc import Hashable

import numpy as np

from knnstudio.data.tables.wording import counted
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.axis import Scale, count_scale
from knnstudio.gui.plotting.sketch import DASHED, DOTTED, Sketch
from knnstudio.gui.theme import faded
from knnstudio.gui.views.labs.lab import LabContent, LabPage
from knnstudio.gui.views.labs.marks import error_columns, figure
from knnstudio.labs.freedom import simulation
from knnstudio.labs.freedom.simulation import Freedom
from knnstudio.labs.monte_carlo import nearest
from knnstudio.study.numbers import Numbers, padded
from knnstudio.study.study import Study
from knnstudio.study.view_state import data_key


class FreedomPage(LabPage):
    """The measured degrees of freedom, beside the theory."""

    key, lab, work = "freedom", simulation, "Measuring degrees of freedom"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.add_number("Sets", "sets", "How many times new targets are drawn at the same x.", step=100)
        self.drag_k("against_k", lambda k: min(k, self.result("freedom").rows))

    def subject(self, study: Study) -> Hashable:
        return data_key(study)

    def content(self, study: Study) -> LabContent:
        found = self.result("freedom")
        at = nearest(found.ks, study.k) if found else 0
        figures = {
            "against_k": figure(_draw_curve, _curve_numbers, found, at),
            "one_row": figure(_draw_row, _row_numbers, found, at),
        }
        return LabContent(figures, _sentence(found, at) if found else "")


def _theory_name(found: Freedom) -> str:
    weights = found.model.weights
    if found.repeats_rows or not (weights.is_uniform or weights.interpolates):
        return "Σ own weights"
    return "n / k" if weights.is_uniform else "n"


def _sentence(found: Freedom, at: int) -> str:
    text = (
        f"Σ Cov(ŷᵢ, yᵢ) / σ² over {len(found.targets):,} sets of targets at k = {found.ks[at]:,}: "
        f"{found.knn.error[at]:,.2f} ± {found.knn.band[at]:,.2f}, against {_theory_name(found)} = "
        f"{found.theory[at]:,.2f}."
    )
    if found.linear is None or found.coefficients is None:
        return f"{text} There are too many columns or levels for a linear model."
    return (
        f"{text} Least squares: {found.linear.error[0]:,.2f} ± {found.linear.band[0]:,.2f}, "
        f"against its {counted(found.coefficients, 'coefficient')}."
    )


def _draw_curve(found: Freedom, at: int, sketch: Sketch) -> None:
    theme, ks, measured = sketch.theme, found.ks, found.knn
    least = 0.6 * min(found.rows / ks[-1], found.coefficients or np.inf)
    sketch.title = "Degrees of freedom against k"
    sketch.x = count_scale(int(ks[-1]))
    sketch.y = Scale("Degrees of freedom", log=True, span=(least, 1.8 * found.rows))
    low, high = (np.maximum(measured.error + side * measured.band, least / 2) for side in (-2, 2))
    with sketch.part("knn"):
        sketch.band(ks, low, high, faded(theme.accent, 0.2))
        sketch.line(ks, measured.error, sketch.pen(faded(theme.accent, 0.6), 6), "kNN, measured")
    sketch.line(ks, found.theory, sketch.pen(theme.ink, 1.5, DASHED), _theory_name(found))
    if found.linear and found.coefficients:
        sketch.level(found.linear.error[0], sketch.pen(faded(theme.linear, 0.5), 6), "Linear, measured")
        sketch.level(found.coefficients, sketch.pen(theme.ink, 2.2, DOTTED), "Its coefficients")
    sketch.current(ks[at], f"k = {ks[at]:,}")
    if found.repeats_rows:
        sketch.caption = "Rows at distance 0 share their weight, which leaves fewer degrees of freedom."
    elif found.model.weights.interpolates:
        sketch.caption = f"Under {found.model.weights.label} each row decides its own fit, whatever k is."
    elif not found.model.weights.is_uniform:
        sketch.caption = "A row has the most weight in its own fit, so beyond k = 1 the sum exceeds n / k."


def _curve_numbers(found: Freedom, _: int) -> Numbers:
    count = len(found.ks)
    return [
        ("k", found.ks),
        *error_columns("measured", found.knn),
        ("theory", found.theory),
        ("linear_measured", padded(float(found.linear.error[0]) if found.linear else None, count)),
        ("linear_coefficients", padded(found.coefficients, count)),
    ]


def _draw_row(found: Freedom, at: int, sketch: Sketch) -> None:
    theme, targets = sketch.theme, found.targets
    ends = [targets.argmin(), targets.argmax()]
    sketch.title = f"One row's fit against its own target, k = {found.ks[at]:,}"
    sketch.x, sketch.y = Scale("Its target yᵢ"), Scale("Its fit ŷᵢ")
    sketch.line(targets[ends], targets[ends], sketch.pen(faded(theme.muted, 0.6), 1.2), "ŷᵢ = yᵢ")
    sketch.dots(np.column_stack([targets, found.fits[:, at]]), faded(theme.accent, 0.55), "One set each")
    slope = {"n / k": "Slope 1 / k", "n": "Slope 1"}.get(_theory_name(found), "Slope: its own weight")
    sketch.line(targets[ends], found.theory_fits(at)[ends], sketch.pen(theme.ink, 2, DASHED), slope)
    sketch.caption = "The n rows' slopes add up to the degrees of freedom."
    if found.pure_noise:
        sketch.caption += " They depend only on x, so the targets here are pure noise."


def _row_numbers(found: Freedom, at: int) -> Numbers:
    return [("target", found.targets), ("fit", found.fits[:, at]), ("theory", found.theory_fits(at))]
