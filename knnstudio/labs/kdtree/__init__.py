"""The lab on how a kd-tree is built and searched. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.engine.options import Choice
from knnstudio.labs.ranges import RangeChecked, ranged

# More steps than any tree or search has.
ALL_STEPS = 10_000


class KdtreeView(Choice):
    BUILD = "build", "Building", "The points are split, one cell at a time."
    SEARCH = "search", "Searching", "One query visits some cells, and prunes the others."


@dataclass(frozen=True)
class KdtreeSettings(RangeChecked):
    """`splits` and `visits` are the steps shown. `across` and `up` place the query in the root cell."""

    view: KdtreeView = KdtreeView.SEARCH
    leaf_size: int = ranged(5, 1, 64)
    splits: int = ranged(ALL_STEPS, 0, ALL_STEPS)
    visits: int = ranged(ALL_STEPS, 0, ALL_STEPS)
    across: float = ranged(0.45, 0, 1)
    up: float = ranged(0.55, 0, 1)
