"""The lab on more data."""

from collections.abc import Hashable

from knnstudio.data.generators import GENERATORS
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.dragging import Dragging
from knnstudio.gui.views.labs.growth import bound, curves, linear
from knnstudio.gui.views.labs.lab import LabContent, LabPage, generator_of
from knnstudio.gui.views.labs.marks import figure
from knnstudio.labs.growth import GrowthView, simulation
from knnstudio.labs.obstacles import known_recipe
from knnstudio.study.study import Study


class GrowthPage(LabPage):
    """Test errors against the size of the training set, the bound on 1-NN's, and kNN beside a line."""

    key, lab, work = "growth", simulation, "Fitting ever larger training sets"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.add_views(GrowthView)
        self.add_number("Largest n", "largest_n", "Where the curves end.", _has_curves, step=5000)
        self.add_number(
            "Repeats", "repeats", "The number of training sets of each size.", _has_curves, step=10
        )
        self.named("bound").pointer = Dragging(self.named("bound"), self._move_p)

    @property
    def uses_k(self) -> bool:
        return self.context.study.labs.growth.view is not GrowthView.BOUND

    def subject(self, study: Study) -> Hashable:
        return generator_of(study), study.labs.growth.largest_n

    def content(self, study: Study) -> LabContent:
        own, results = study.labs.growth, (self.result("reference"), self.result("fixed"))
        if own.view is GrowthView.LINEAR:
            titles = {"straight": "A linear truth", "own": GENERATORS[known_recipe(study).generator].label}
            figures = {
                name: figure(linear.draw, linear.numbers, self.result(name), title)
                for name, title in titles.items()
            }
            return LabContent(figures, linear.sentence(study))
        errors = figure(curves.draw_errors, curves.numbers, *results)
        if own.view is GrowthView.BOUND:
            found = self.result("by_p")
            figures = {"bound": figure(bound.draw, bound.numbers, found, own.p), "limit": errors}
            return LabContent(figures, bound.sentence(found) if found else "")
        figures = {"error": errors, "excess": figure(curves.draw_excess, curves.excess_numbers, *results)}
        return LabContent(
            figures, curves.sentence(*results, self.named("error").hidden) if results[0] else ""
        )

    def _move_p(self, p: float, gesture: Hashable) -> None:
        self.context.document.set("labs.growth.p", round(min(max(p, 0.0), 1.0), 2), "Move p", gesture)


def _has_curves(study: Study) -> bool:
    return study.labs.growth.view is not GrowthView.LINEAR
