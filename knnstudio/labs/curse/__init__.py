"""The lab on the curse of dimensionality. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.engine.options import Choice
from knnstudio.labs.ranges import RangeChecked, ranged

MOST_FEATURES = 1000


class CurseView(Choice):
    CUBE = "cube", "The cube", "A neighbourhood inside the unit cube, in 1, 2 and 3 dimensions."
    EDGES = "edges", "Neighbourhoods", "How wide a cube must be to hold a share of the data."
    DISTANCES = "distances", "Distances", "All points become about equally far away."
    MANIFOLD = "manifold", "The manifold", "What added features look like, and what they do to neighbours."
    ERRORS = "errors", "Test error", "Irrelevant features, and features that stay on a manifold."


@dataclass(frozen=True)
class CurseSettings(RangeChecked):
    """The lab's settings. The manifold is drawn with `p` features in all, and turned by `turn` degrees."""

    view: CurseView = CurseView.CUBE
    share: float = ranged(0.01, 0.001, 1)
    largest_p: int = ranged(MOST_FEATURES, 10, MOST_FEATURES)
    repeats: int = ranged(12, 2, 100)
    p: int = ranged(3, 3, MOST_FEATURES)
    turn: float = ranged(30.0, -180, 180)
