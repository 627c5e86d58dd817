"""Votes, which turn the classes' total weights into a predicted class."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.neighbours import TIE
from knnstudio.engine.options import Option
from knnstudio.engine.sample import Sample


class Vote(Option):
    """A rule for choosing the class. Most weight wins, and at last the first class in sorted order.

    uses_nearest: before that, a tie goes to the class with the nearest member.
    """

    uses_nearest = False

    def class_factors(self, sample: Sample) -> Array | None:
        """(classes,) positive numbers, learnt from the training rows, that multiply the classes' weights."""
        return None

    def fit(self, sample: Sample) -> "FittedVote":
        return FittedVote(sample.precedence, self.class_factors(sample), self.uses_nearest)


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
