"""The bias and variance lab."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from knnstudio.data.tables.wording import shortened
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.dragging import Pointing
from knnstudio.gui.views.labs import bias_figures
from knnstudio.gui.views.labs.bias_figures import Fits
from knnstudio.gui.views.labs.lab import LabPage, Showing, generator_of
from knnstudio.gui.widgets.basic import Option, figure_text
from knnstudio.labs.bias import MOST_ROWS, Tradeoff
from knnstudio.labs.settings import BiasView
from knnstudio.labs.simulation import nearest
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.lab_obstacles import beyond_simulation, without_truth
from knnstudio.study.lab_requests import Requests, bias_requests
from knnstudio.study.study import Study

NEED = "Bias is the gap to the truth, and variance shows only across many training sets."
PLACES: list[Option] = [
    ("Random", False, "Each set has new x."),
    ("Fixed", True, "Each set has the x of the current sample."),
]


class BiasPage(LabPage):
    key, work = "bias", "Fitting many training sets"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.add_views(BiasView)
        self.add_number("Sets", "sets", "The number of training sets.", step=50)
        self.add_choice("x", "labs.bias.fixed_x", PLACES, "Whether each training set has its own x.")
        self.drag_k("tradeoff", lambda k: min(k, len(context.study.dataset)))
        for name in ("fits", "along_x", "bias_map", "variance_map", "instability_map"):
            self.named(name).pointer = Pointing(self.named(name), self._move_x0)

    def obstacle(self, study: Study) -> Advice | None:
        return without_truth(study, NEED) or beyond_simulation(study, MOST_ROWS)

    def subject(self, study: Study) -> Hashable:
        return generator_of(study)

    def requests(self, study: Study) -> Requests:
        return bias_requests(study)

    def showing(self, study: Study) -> Showing:
        own, spread, dataset = study.labs.bias, self.result("spread"), study.dataset
        fits: Any = spread and Fits(spread, dataset, own.across, own.up)
        if own.view is BiasView.TRADEOFF:
            found = self.result("tradeoff")
            name = "boundaries" if dataset.classes else "fits"
            figures = {
                name: fits and (fits.boundaries() if dataset.classes else fits.fan(marked=False)),
                "tradeoff": bias_figures.tradeoff(found, study.k, bool(dataset.classes)),
            }
            return Showing(figures, _parts_sentence(found, study.k) if found else "")
        if len(dataset.features) == 1:
            figures = {"fits": fits and fits.fan(marked=True), "along_x": fits and fits.along_x()}
        else:
            kinds = ("instability" if dataset.classes else "variance", "bias")
            figures = {f"{kind}_map": fits and fits.map(kind) for kind in kinds}
        return Showing(figures | {"at_x0": fits and fits.histogram()}, _point_sentence(fits) if fits else "")

    def _move_x0(self, across: float, up: float, gesture: Hashable) -> None:
        study = self.context.study
        own = study.labs.bias
        if own.view is BiasView.PLACES:
            moved = replace(own, across=across, up=up if len(study.dataset.features) > 1 else own.up)
            self.context.document.set("labs.bias", moved, "Move x₀", gesture)


def _parts_sentence(found: Tradeoff, k: int) -> str:
    at = nearest(found.ks, k)
    noise, bias, variance, total = map(
        figure_text, (found.noise, found.bias_squared[at], found.variance[at], found.total[at])
    )
    return (
        f"Over {found.sets} training sets of {found.experiment.recipe.n:,} points, at k = {found.ks[at]:,}: "
        f"noise {noise} + bias² {bias} + variance {variance} = {total}. "
        f"The sum is least at k = {found.ks[found.total.argmin()]:,}."
    )


def _point_sentence(fits: Fits) -> str:
    point, theory = fits.point, fits.spread.noise_over_k
    what = (
        "truth"
        if point.label is None
        else f"true probability of {shortened(fits.dataset.classes[point.label])}"
    )
    return (
        f"At x₀ the {what} is {figure_text(point.truth)}. The {len(fits.spread.fits)} fits have mean "
        f"{figure_text(point.mean)} and variance {figure_text(point.variance)}"
        f"{'' if theory is None else f' (σ²/k = {figure_text(theory)})'}. Drag on a plot to move x₀."
    )
