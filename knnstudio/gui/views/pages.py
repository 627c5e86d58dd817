"""The window's pages, in tabs. A page's module is imported when it is first shown."""

from dataclasses import dataclass
from importlib import import_module

from knnstudio.gui.views.page import Page


@dataclass(frozen=True)
class PageInfo:
    """`path` is "module:class" within `knnstudio.gui.views`. Pages with one `tab` share it."""

    tab: str
    title: str
    summary: str
    path: str


PAGES = {
    "explore": PageInfo(
        "Explore", "Explore", "The map or fit, and the errors against k.", "explore:ExplorePage"
    ),
    "results": PageInfo(
        "Results", "Results", "The model at this k, beside the baselines.", "results:ResultsPage"
    ),
    "compare": PageInfo(
        "Compare", "Compare", "Rank distances, scalings and weights by CV.", "compare:ComparePage"
    ),
    "rows": PageInfo("Data", "Data", "Every row, with its fold and predictions.", "rows:RowsPage"),
    "bias": PageInfo("Labs", "Bias and variance", "Fits to many training sets.", "labs.bias:BiasPage"),
    "freedom": PageInfo("Labs", "Degrees of freedom", "How flexible the fit is.", "labs.freedom:FreedomPage"),
    "growth": PageInfo("Labs", "More data", "Test error as n grows.", "labs.growth:GrowthPage"),
    "folds": PageInfo("Labs", "Cross-validation", "The folds, and their luck.", "labs.folds:FoldsPage"),
    "curse": PageInfo("Labs", "Dimensions", "The curse of dimensionality.", "labs.curse:CursePage"),
    "cost": PageInfo("Labs", "Search cost", "The kd-tree against brute force.", "labs.cost:CostPage"),
    "descent": PageInfo(
        "Labs", "Double descent", "Least squares past n features.", "labs.descent:DescentPage"
    ),
    "digits": PageInfo("Labs", "Digits", "Images, and the tangent distance.", "labs.digits:DigitsPage"),
    "pins": PageInfo("Side by side", "Side by side", "Pinned fits on the same data.", "pins:PinsPage"),
}


def page_type(key: str) -> type[Page]:
    module, name = PAGES[key].path.split(":")
    found: type[Page] = getattr(import_module(f"knnstudio.gui.views.{module}"), name)
    return found
