"""The lab on cross-validation. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.engine.options import Choice
from knnstudio.labs.ranges import RangeChecked, ranged


class FoldsView(Choice):
    SPLITS = "splits", "The splits", "Which rows each split holds out, and its fit."
    SHUFFLES = "shuffles", "Other shuffles", "How far the curve and the chosen k move under each scheme."


@dataclass(frozen=True)
class FoldsSettings(RangeChecked):
    view: FoldsView = FoldsView.SPLITS
    split: int = ranged(1, 1, 10_000_000)
    shuffles: int = ranged(20, 2, 100)
