"""What the simulations share: pacing, averaging, and scoring predictions against a known truth."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from knnstudio.data.dataset import class_name
from knnstudio.data.truths import Surface, Truth
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Predicted
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation.scores import Estimate

T = TypeVar("T")
# By the name of each result: the analysis that gives it, and the least that it depends on as arguments.
Requests = dict[str, tuple[Any, ...]]

# The first picture must come before the worker gives up on a job that a drag has overtaken.
FIRST_PICTURE_SECONDS = 0.03
PICTURE_SECONDS = 0.2
EVERY_K_UP_TO = 200
USUAL_LARGEST_K = 1000
LARGEST_K = 10_000


def paced(work: Steps[None], summary: Callable[[], T | None]) -> Steps[T]:
    """Run `work`, content its `summary` now and then. The clock never changes the final result."""
    wait, resumed = FIRST_PICTURE_SECONDS, time.perf_counter()
    for progress in work:
        wait -= time.perf_counter() - resumed  # time spent waiting for a turn brings nothing new to show
        partial = summary() if wait <= 0 else None
        if partial is not None:
            wait = PICTURE_SECONDS
        yield Progress(progress.fraction, partial)
        resumed = time.perf_counter()
    result = summary()
    assert result is not None
    return result


def repeated(count: int, trial: Callable[[int], Steps[None]], summary: Callable[[], T | None]) -> Steps[T]:
    """Run trials 0 to `count` − 1, `paced`."""

    def work() -> Steps[None]:
        for repeat in range(count):
            yield from portion(trial(repeat), repeat / count, repeat / count)
            yield Progress((repeat + 1) / count)

    return paced(work(), summary)


def averaged(trials: Array) -> Estimate:
    """The mean over the first axis and its standard error. NaN is a trial that hasn't run."""
    count = np.count_nonzero(~np.isnan(trials), axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(trials, axis=0) / count
        return Estimate(mean, np.sqrt(np.nansum((trials - mean) ** 2, axis=0) / (count - 1) / count))


def round_numbers(least: int, most: int) -> Array:
    """Both ends, and the numbers 1, 2, 5, 10, 20, … between them."""
    steps = np.outer(10 ** np.arange(7), (1, 2, 5)).ravel()
    return np.unique([least, *steps[(least < steps) & (steps < most)], most])


def largest_k(rows: int, k: int) -> int:
    """Where a lab's curves end. It seldom depends on k, so that moving k reruns nothing."""
    return min(rows, USUAL_LARGEST_K if k <= USUAL_LARGEST_K else LARGEST_K)


def ks_up_to(largest: int) -> Array:
    """Every k at first, and then steps of a few percent."""
    first = min(largest, EVERY_K_UP_TO)
    return np.union1d(np.arange(1, first + 1), np.geomspace(first, largest, 60).round().astype(int))


def nearest(values: Array, wanted: float) -> int:
    return int(np.abs(values - wanted).argmin())


def plain_norm(model: Params) -> Params:
    """The model's distance where it is a plain norm, and otherwise the Euclidean."""
    return Params(model.metric, model.p) if model.metric.is_norm else Params()


def sample_of(truth: Truth, x: Array, y: Array) -> Sample:
    return Sample.numeric(x, y, tuple(map(class_name, range(truth.class_count))))


class TruthScorer:
    """Fresh test points, scored by the expected error at each, so that their own noise blurs nothing."""

    def __init__(self, truth: Truth, x: Array) -> None:
        self.x, self._truth = x, truth
        self._best = truth.mean(x) if isinstance(truth, Surface) else truth.posterior(x)

    def errors(self, predicted: Predicted) -> Steps[Array]:
        """The test error of each column of predictions: the least possible, plus what they lose on it."""
        lost, done = np.zeros(()), 0
        for rows, block in predicted:
            best, values = self._best[rows], block.value
            if self._truth.class_count:
                chosen = np.take_along_axis(best, values.astype(int), axis=1)
                losses = best.max(axis=1, keepdims=True) - chosen
            else:
                losses = (values - best[:, None]) ** 2
            lost, done = lost + losses.sum(axis=0), done + len(rows)
            yield Progress(done / len(self.x))
        return self._truth.least_error + lost / done


@dataclass(frozen=True, eq=False)
class ErrorCurves:
    """Test errors (len(x), learners) against `x`. `floor` is the least possible, and k is kNN's, if fixed."""

    x: Array
    test: Estimate
    floor: float
    classes: bool
    repeats: int
    k: int | None

    @classmethod
    def of(cls, truth: Truth, x: Array, trials: Array, k: int | None) -> "ErrorCurves | None":
        """`trials` is (repeats, len(x), learners). None until one has run."""
        begun = int((~np.isnan(trials)).any(axis=(1, 2)).sum())
        classes = bool(truth.class_count)
        return cls(x, averaged(trials), truth.least_error, classes, begun, k) if begun else None

    def column(self, learner: int) -> Estimate:
        return Estimate(self.test.error[:, learner], self.test.band[:, learner])
