"""The lab on the curse of dimensionality. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.engine.options import Choice
from knnstudio.labs.ranges import RangeChecked, ranged


class CurseView(Choice):
    EDGES = "edges", "Neighbourhoods", "How wide a cube must be to hold a share of the data."
    DISTANCES = "distances", "Distances", "All points become about equally far away."
    ERRORS = "errors", "Test error", "Irrelevant features, and features that stay on a manifold."


@dataclass(frozen=True)
class CurseSettings(RangeChecked):
    view: CurseView = CurseView.EDGES
    share: float = ranged(0.01, 0.001, 1)
    largest_p: int = ranged(1000, 10, 1000)
    repeats: int = ranged(12, 2, 100)
