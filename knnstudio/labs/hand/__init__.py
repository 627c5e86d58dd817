"""The lab that works one prediction out by hand. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.engine.options import Choice
from knnstudio.labs.ranges import RangeChecked


class Stage(Choice):
    """How far the work has come."""

    QUERY = "query", "Query", "The training rows, and the query to predict for."
    DISTANCES = "distances", "Distances", "Measure from the query to every row."
    SORT = "sort", "Sort", "Put the nearest rows first."
    NEAREST = "nearest", "Take k", "Keep the k nearest rows."
    VOTE = "vote", "Predict", "Count their votes, or average their targets."

    def reaches(self, other: "Stage") -> bool:
        return list(Stage).index(self) >= list(Stage).index(other)


@dataclass(frozen=True)
class HandSettings(RangeChecked):
    """`query` has a value for each of the dataset's features. With any other length, it is a central one."""

    stage: Stage = Stage.VOTE
    query: tuple[float | None, ...] = ()
