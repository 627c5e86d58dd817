"""The window's pages, in tabs. A page's module is imported when it is first shown."""

from dataclasses import dataclass
from importlib import import_module

from knnstudio.gui.views.page import Page
from knnstudio.labs.registry import LABS


@dataclass(frozen=True)
class PageInfo:
    """A page's tab, title and place. `path` is "module:class" within `knnstudio.gui.views`."""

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
    **{key: PageInfo("Labs", *texts, f"labs.{key}:{key.capitalize()}Page") for key, texts in LABS.items()},
    "pins": PageInfo("Side by side", "Side by side", "Pinned fits on the same data.", "pins:PinsPage"),
}


def page_type(key: str) -> type[Page]:
    module, name = PAGES[key].path.split(":")
    found: type[Page] = getattr(import_module(f"knnstudio.gui.views.{module}"), name)
    return found
