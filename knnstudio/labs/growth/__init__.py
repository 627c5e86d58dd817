"""The lab on more data. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.engine.options import Choice
from knnstudio.labs.ranges import RangeChecked, ranged


class GrowthView(Choice):
    CURVES = "curves", "Against n", "The test errors as the training set grows."
    BOUND = "bound", "The 1-NN bound", "Why 1-NN ends between the Bayes error and twice it."
    LINEAR = "linear", "Linear or kNN", "Both models on a linear truth, and on this one."


@dataclass(frozen=True)
class GrowthSettings(RangeChecked):
    """The lab's settings. `p` is the probability that is marked on the plot of the bound."""

    view: GrowthView = GrowthView.CURVES
    largest_n: int = ranged(5000, 100, 100_000)
    repeats: int = ranged(20, 2, 200)
    p: float = ranged(0.2, 0, 1)
