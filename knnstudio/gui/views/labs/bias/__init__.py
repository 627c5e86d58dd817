"""The bias and variance lab."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from knnstudio.data.tables.wording import shortened
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.dragging import Pointing
from knnstudio.gui.views.labs.bias.figures import Fits, draw_tradeoff, tradeoff_numbers
from knnstudio.gui.views.labs.lab import LabContent, LabPage, generator_of
from knnstudio.gui.views.labs.marks import figure
from knnstudio.gui.widgets.basic import PickerItem, figure_text
from knnstudio.labs.bias import BiasView, simulation
from knnstudio.labs.bias.simulation import Tradeoff
from knnstudio.labs.monte_carlo import nearest
from knnstudio.study.study import Study

PLACES: list[PickerItem] = [
    ("Random", False, "Each set has new x."),
    ("Fixed", True, "Each set has the x of the current sample."),
]
MAPS: list[PickerItem] = [
    ("Instability", False, "How much the predicted class varies."),
    ("Variance", True, "How much the predicted probability varies."),
]


class BiasPage(LabPage):
    """Fits to many training sets, and the parts of their error."""

    key, lab, work = "bias", simulation, "Fitting many training sets"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.add_views(BiasView)
        self.add_number("Sets", "sets", "The number of training sets.", step=50)
        self.add_choice("x", "labs.bias.fixed_x", PLACES, "Whether each training set has its own x.")
        self.control().choice(
            "Map", "labs.bias.maps_variance", MAPS, "What the first map shows.", _maps_classes
        )
        self.drag_k("tradeoff", lambda k: min(k, len(context.study.dataset)))
        for name in ("fits", "along_x", "bias_map", "variance_map", "instability_map"):
            self.named(name).pointer = Pointing(self.named(name), self._move_x0)

    def subject(self, study: Study) -> Hashable:
        return generator_of(study)

    def content(self, study: Study) -> LabContent:
        own, dataset, classes = study.labs.bias, study.dataset, bool(study.dataset.classes)
        fits = self.result("spread") and Fits(self.result("spread"), dataset, own)
        figures = {"fits": figure(Fits.draw_fan, Fits.fan_numbers, fits)}
        if own.view is BiasView.TRADEOFF:
            found = self.result("tradeoff")
            if classes:
                figures = {"boundaries": figure(Fits.draw_boundaries, Fits.cell_numbers, fits)}
            figures["tradeoff"] = figure(draw_tradeoff, tradeoff_numbers, found, study.k, classes)
            told = found and "sum" not in self.named("tradeoff").hidden
            return LabContent(figures, _parts_sentence(found, study.k) if told else "")
        if len(dataset.features) == 1:
            figures["along_x"] = figure(Fits.draw_along_x, Fits.cell_numbers, fits)
        else:
            figures = {
                f"{kind}_map": figure(partial(Fits.draw_map, kind=kind), Fits.cell_numbers, fits)
                for kind in ("instability" if classes and not own.maps_variance else "variance", "bias")
            }
        figures["at_x0"] = figure(Fits.draw_histogram, Fits.histogram_numbers, fits)
        return LabContent(figures, _point_sentence(fits) if fits else "")

    def _move_x0(self, across: float, up: float, gesture: Hashable) -> None:
        study = self.context.study
        own = study.labs.bias
        if own.view is BiasView.PLACES:
            moved = replace(own, across=across, up=up if len(study.dataset.features) > 1 else own.up)
            self.context.document.set("labs.bias", moved, "Move x₀", gesture)


def _maps_classes(study: Study) -> bool:
    return study.labs.bias.view is BiasView.PLACES and bool(study.dataset.classes)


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
    what = "truth"
    if point.label is not None:
        what = f"true probability of {shortened(fits.dataset.classes[point.label])}"
    return (
        f"At x₀ the {what} is {figure_text(point.truth)}. The {len(fits.spread.fits)} fits have mean "
        f"{figure_text(point.mean)} and variance {figure_text(point.variance)}"
        f"{'' if theory is None else f' (σ²/k = {figure_text(theory)})'}. Drag on a plot to move x₀."
    )
