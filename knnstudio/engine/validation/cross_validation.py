"""Cross-validation of any predictor, and the k that it chooses."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Predicted, gathered
from knnstudio.engine.parallel import in_parallel, threads_for
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.tally import Prediction
from knnstudio.engine.validation.predictors import Predictor
from knnstudio.engine.validation.scores import Estimate, Score, error_of
from knnstudio.engine.validation.splits import Folds

T = TypeVar("T")

SIDE_BY_SIDE_BYTES = 300 << 20
SECONDS_PER_ROW = 4e-7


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
    for index, fraction in in_parallel(trial, range(len(fits)), threads):
        fractions[index] = fraction
        yield Progress(float(fractions.mean()))
    return [(repeat, verdicts[index]) for index, (repeat, _) in enumerate(fits)]


def largest_k(sample: Sample, folds: Folds) -> int:
    """The size of the smallest training fold."""
    if folds.of_row is None:
        return len(sample) - 1
    return len(sample) - max(int(np.bincount(fold_of[fold_of >= 0]).max()) for fold_of in folds.of_row)


def out_of_fold(
    predictor: Predictor, sample: Sample, folds: Folds, scored: Array
) -> Steps[tuple[Array, Prediction]]:
    """Rows and their cross-validated predictions. A row comes once for each time it is validated."""

    def judge(rows: Array, predicted: Predicted) -> Steps[tuple[Array, Prediction]]:
        return rows, (yield from gathered(predicted, len(rows)))

    verdicts = yield from _trials(predictor, sample, folds, scored, judge)
    rows, values = zip(*(verdict for _, verdict in verdicts), strict=True)
    return np.concatenate(rows), Prediction.joined(list(values), axis=0)


def cross_validate(
    predictor: Predictor, sample: Sample, folds: Folds, score: Score, scored: Array | None = None
) -> Steps[Estimate]:
    scored = np.ones(len(sample), bool) if scored is None else scored
    shares = _class_shares(sample, folds, scored) if sample.classes and score is Score.BALANCED else None

    def judge(rows: Array, predicted: Predicted) -> Steps[Estimate]:
        asked, over_rows = sample.take(rows), folds.of_row is None
        return error_of(predicted, asked, score, predictor.width, with_band=over_rows, shares=shares)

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
