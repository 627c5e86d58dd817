"""Errors against k: on given rows, and by cross-validation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from knnstudio.engine.arrays import Array, freeze
from knnstudio.engine.estimator import Knn, Predicted
from knnstudio.engine.metrics.fitted import norm
from knnstudio.engine.parallel import in_turns, threads_for
from knnstudio.engine.params import Choice, Params, Weighting
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation import baselines
from knnstudio.engine.validation.splits import Folds

T = TypeVar("T")

SIDE_BY_SIDE_BYTES = 300 << 20
SECONDS_PER_ROW = 4e-7


class Score(Choice):
    ERROR = "error", "Error", "The share of rows misclassified, or the mean squared error."
    BALANCED = "balanced", "Balanced error", "The mean of the classes' error rates, whatever their sizes."


@dataclass(frozen=True)
class Predictor:
    """Something to validate, as functions of the training sample. Each yields (indices, (m, width))."""

    width: int
    on_rows: Callable[[Sample, Array], Predicted]
    left_out: Callable[[Sample, Array], Predicted]


def knn_predictor(model: Params, ks: Array, weightings: tuple[Weighting, ...] = ()) -> Predictor:
    return Predictor(
        len(ks) * max(1, len(weightings)),
        lambda sample, queries: Knn(sample, model, weightings=weightings).over_k(queries, ks),
        lambda sample, rows: Knn(sample, model, weightings=weightings).left_out(rows, ks),
    )


def _at_once(predicted: Array) -> Predicted:
    yield np.arange(len(predicted)), predicted[:, None]


def _linear_left_out(sample: Sample, rows: Array) -> Predicted:
    steps = baselines.Linear(sample).left_out(rows)
    try:
        while next(steps):
            yield rows[:0], np.empty((0, 1))  # nothing yet, but a chance to cancel
    except StopIteration as stop:
        yield from _at_once(stop.value)


LINEAR = Predictor(
    1, lambda sample, queries: _at_once(baselines.Linear(sample).predict(queries)), _linear_left_out
)
CONSTANT = Predictor(
    1,
    lambda sample, queries: _at_once(baselines.constant_prediction(sample).repeat(len(queries))),
    lambda sample, rows: _at_once(baselines.constant_left_out(sample, rows)),
)


@dataclass(frozen=True, eq=False)
class Estimate:
    """An error and its band, for each of a predictor's columns. The band is NaN where it has one value."""

    error: Array
    band: Array

    def __post_init__(self) -> None:
        freeze(self.error, self.band)


def _trials(
    predictor: Predictor,
    sample: Sample,
    folds: Folds,
    scored: Array,
    judge: Callable[[Array, Predicted], Steps[T]],
) -> Steps[list[tuple[int, T]]]:
    """The repeat, and `judge(rows, their predictions)`, of every fit that `folds` call for.

    Only rows under the mask `scored` are predicted, but all train.
    """
    if folds.of_row is None:
        rows = np.flatnonzero(scored)
        return [(0, (yield from judge(rows, predictor.left_out(sample, rows))))]
    of_row = folds.of_row
    fits = [
        (repeat, fold) for repeat, each in enumerate(of_row) for fold in np.unique(each[scored & (each >= 0)])
    ]
    verdicts: dict[int, T] = {}

    def trial(index: int) -> Iterator[tuple[int, float]]:
        repeat, fold = fits[index]
        inside = of_row[repeat] == fold
        rows = np.flatnonzero(inside & scored)
        steps = judge(rows, predictor.on_rows(sample.take(~inside), sample.x[rows]))
        try:
            while True:
                yield index, next(steps).fraction
        except StopIteration as stop:
            verdicts[index] = stop.value

    fractions = np.zeros(len(fits))
    # Each fit copies its training rows, so large ones take turns and share out their queries instead.
    affordable = SIDE_BY_SIDE_BYTES // (2 * sample.x.nbytes)
    threads = min(threads_for(len(fits) * len(sample) * SECONDS_PER_ROW), affordable)
    for index, fraction in in_turns(map(trial, range(len(fits))), threads):
        fractions[index] = fraction
        yield Progress(float(fractions.mean()))
    return [(repeat, verdicts[index]) for index, (repeat, _) in enumerate(fits)]


def largest_k(sample: Sample, folds: Folds) -> int:
    """The size of the smallest training fold."""
    if folds.of_row is None:
        return len(sample) - 1
    return len(sample) - max(int(np.bincount(fold_of[fold_of >= 0]).max()) for fold_of in folds.of_row)


def gathered(predicted: Predicted, count: int) -> Steps[Array]:
    """(count,): the first column of predictions, in the order they were asked for."""
    values, done = np.empty(count), 0
    for rows, block in predicted:
        values[rows] = block[:, 0]
        done += len(rows)
        yield Progress(done / count)
    return values


def out_of_fold(
    predictor: Predictor, sample: Sample, folds: Folds, scored: Array
) -> Steps[tuple[Array, Array]]:
    """Rows and their cross-validated predictions. A row comes once for each time it is validated."""

    def judge(rows: Array, predicted: Predicted) -> Steps[tuple[Array, Array]]:
        return rows, (yield from gathered(predicted, len(rows)))

    verdicts = yield from _trials(predictor, sample, folds, scored, judge)
    rows, values = zip(*(verdict for _, verdict in verdicts), strict=True)
    return np.concatenate(rows), np.concatenate(values)


def error_of(
    predicted: Predicted,
    asked: Sample,
    score: Score,
    width: int,
    *,
    with_band: bool = False,
    shares: Array | None = None,
) -> Steps[Estimate]:
    """The error of predictions for `asked`; `with_band`, its standard error over rows too.

    `shares` are the classes' parts in a balanced error, by default equal among those present.
    """
    count, weight = len(asked), np.ones(len(asked))
    if asked.classes and score is Score.BALANCED:
        sizes = np.bincount(asked.y)
        weight = count / sizes[asked.y] * (1 / np.count_nonzero(sizes) if shares is None else shares[asked.y])
    sums, length, done = np.zeros(width), np.zeros(width), 0
    for rows, values in predicted:
        actual = asked.y[rows, None]
        loss = values != actual.astype(values.dtype) if asked.classes else (values - actual) ** 2
        sums += weight[rows] @ loss
        if with_band and len(rows):
            length = np.hypot(
                length, norm((loss * weight[rows, None]).T / (unit := loss.max() or 1), 2) * unit
            )
        done += len(rows)
        yield Progress(done / count)
    error = sums / count
    if not with_band or count < 2:
        return Estimate(error, error * np.nan)
    # Written without the square of any loss, which could overflow.
    unexplained = 1 - count * np.divide(error, length, out=np.zeros(width), where=length > 0) ** 2
    return Estimate(error, length * np.sqrt(np.maximum(unexplained, 0) / (count - 1) / count))


def cross_validate(
    predictor: Predictor, sample: Sample, folds: Folds, score: Score, scored: Array | None = None
) -> Steps[Estimate]:
    scored = np.ones(len(sample), bool) if scored is None else scored
    shares = _class_shares(sample, folds, scored) if sample.classes and score is Score.BALANCED else None

    def judge(rows: Array, predicted: Predicted) -> Steps[Estimate]:
        return error_of(
            predicted,
            sample.take(rows),
            score,
            predictor.width,
            with_band=folds.of_row is None,
            shares=shares,
        )

    by_repeat: dict[int, list[Array]] = {}
    for repeat, estimate in (yield from _trials(predictor, sample, folds, scored, judge)):
        if folds.of_row is None:
            return estimate
        by_repeat.setdefault(0 if folds.subsampled else repeat, []).append(estimate.error)
    errors = [np.array(fold_errors) for fold_errors in by_repeat.values()]
    bands = [_sd(e) if folds.subsampled else _sd(e) / np.sqrt(len(e)) for e in errors]
    return Estimate(np.mean([e.mean(axis=0) for e in errors], axis=0), np.mean(bands, axis=0))


def _class_shares(sample: Sample, folds: Folds, scored: Array) -> Array | None:
    """A class that only some folds have counts the more in those, so that all count alike in the mean."""
    if folds.of_row is None:
        return None
    fits, having = 0, np.zeros(len(sample.classes))
    for each in folds.of_row:
        validated = scored & (each >= 0)
        fold, label = np.divmod(
            np.unique(each[validated].astype(np.intp) * len(having) + sample.y[validated]), len(having)
        )
        fits += len(np.unique(fold))
        having += np.bincount(label, minlength=len(having))
    return fits / np.maximum(having, 1) / np.count_nonzero(having)


def chosen_ks(ks: Array, estimate: Estimate) -> tuple[int, int]:
    """The largest k with the least error, and the largest within that one's band."""
    # Equal errors may be summed in different orders.
    errors = estimate.error[: len(ks)]
    best = np.flatnonzero(errors <= errors.min() * (1 + 1e-12))[-1]
    ceiling = errors[best] + np.nan_to_num(estimate.band[best])
    return int(ks[best]), int(ks[np.flatnonzero(errors <= ceiling * (1 + 1e-12))[-1]])


def _sd(errors: Array) -> Array:
    unit = errors.max() or 1  # so that the squares can't overflow
    return (errors / unit).std(axis=0, ddof=1) * unit if len(errors) > 1 else errors[0] * np.nan
