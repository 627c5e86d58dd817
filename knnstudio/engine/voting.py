"""Votes, which turn the classes' total weights into a predicted class."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.neighbours import TIE
from knnstudio.engine.options import Option
from knnstudio.engine.sample import Sample


class Vote(Option):
    """A rule for choosing the class. The most weight wins, and a tie goes to the first class in sorted order.

    uses_nearest: a tie goes to the class with the nearest member, and only then to the first.
    """

    uses_nearest = False

    def class_factors(self, sizes: Array) -> Array | None:
        """Positive numbers that multiply the classes' weights, from their numbers of training rows."""
        return None

    def fit(self, sample: Sample, left_out: int | None = None) -> "FittedVote":
        """Learn from the sample, less one row of the class `left_out`."""
        sizes = np.bincount(sample.y, minlength=len(sample.classes))
        factors = self.class_factors(sizes - (np.arange(len(sizes)) == left_out))
        return FittedVote(sample.precedence, factors, self.uses_nearest)


class FirstClass(Vote):
    name, label = "first", "First class"
    summary = "A tied vote goes to the first class in sorted order, as in scikit-learn."


class NearestMember(Vote):
    name, label = "nearest", "Nearest member"
    summary = "A tied vote goes to the tied class with the nearest member."
    uses_nearest = True


@dataclass(frozen=True, eq=False)
class FittedVote:
    """A vote among known classes. `precedence` (classes,) is each one's place in sorted order.

    The methods take `totals` (len(classes), ...), the weight of each of these `classes`.
    """

    precedence: Array
    factors: Array | None = None
    uses_nearest: bool = False

    @property
    def is_plurality(self) -> bool:
        """Whether more than half the weight always wins, which the shortcuts rely on."""
        return self.factors is None

    def leading(self, totals: Array, classes: Array, tolerance: float = TIE) -> Array:
        """Which classes are level for the lead, in the shape of `totals`."""
        scores = totals if self.factors is None else (totals.T * self.factors[classes]).T
        return scores >= scores.max(axis=0) * (1 - tolerance)

    def winners(self, leading: Array, classes: Array, nearest: Array | None = None) -> Array:
        """The one of the `leading` classes that wins. `nearest` is each one's least distance, if used."""
        if nearest is not None:
            contest = np.where(leading, nearest, np.inf)
            leading = contest * (1 - TIE) <= contest.min(axis=0)
        last, *others = np.argsort(-self.precedence[classes])
        winner = np.full(leading.shape[1:], classes[last])
        for slot in others:
            winner += leading[slot] * (classes[slot] - winner)  # several times quicker than a masked copy
        return winner


def probabilities(totals: Array) -> Array:
    """The shares of `totals` (classes, ...). Tied leaders get equal ones, and none is rounded past 1."""
    most = totals.max(axis=0)
    totals = np.where(totals >= most * (1 - TIE), most, totals)
    return totals / totals.sum(axis=0)
