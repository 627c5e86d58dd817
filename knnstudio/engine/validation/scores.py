"""How good a set of predictions is."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array, freeze
from knnstudio.engine.estimator import Predicted
from knnstudio.engine.metrics.fitted import norm
from knnstudio.engine.options import Choice
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.tally import Prediction


class Score(Choice):
    """The measure of error that chooses k."""

    ERROR = "error", "Error", "The share of rows misclassified, or the mean squared error."
    BALANCED = "balanced", "Balanced error", "The mean of the classes' error rates, whatever their sizes."


@dataclass(frozen=True, eq=False)
class Estimate:
    """An error and its band, for each of a predictor's columns. The band is NaN where it has one value."""

    error: Array
    band: Array

    def __post_init__(self) -> None:
        freeze(self.error, self.band)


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
    for rows, block in predicted:
        values, actual = block.value, asked.y[rows, None]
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
    return Estimate(
        error, length * np.sqrt(np.where(unexplained > 1e-13, unexplained, 0) / (count - 1) / count)
    )


def _ratio(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion matrix, counts[actual, predicted]. An absent class has NaN for its recall or precision."""

    counts: Array

    @classmethod
    def of(cls, actual: Array, predicted: Array, class_count: int) -> "Confusion":
        cells = actual * class_count + predicted.astype(np.intp)
        return cls(np.bincount(cells, minlength=class_count**2).reshape(class_count, class_count))

    @property
    def recall(self) -> Array:
        return _ratio(self.counts.diagonal(), self.counts.sum(axis=1))

    @property
    def precision(self) -> Array:
        return _ratio(self.counts.diagonal(), self.counts.sum(axis=0))


def measures(actual: Array, prediction: Prediction, class_count: int) -> dict[str, float]:
    """The usual summaries of one prediction for each row, by their names on screen."""
    predicted, shares = prediction.value, prediction.probabilities
    if class_count:
        recall, brier = Confusion.of(actual, predicted, class_count).recall, np.nan
        if shares is not None:  # halved for two classes, where the second's error repeats the first's
            squares = np.vdot(shares, shares) - 2 * shares[np.arange(len(actual)), actual].sum()
            brier = max(0.0, squares / len(actual) + 1) / (2 if class_count == 2 else 1)
        error = float(np.mean(actual != predicted))
        return {"Error": error, "Balanced error": float(1 - np.nanmean(recall)), "Brier": brier}
    squared, variance = float(np.mean((predicted - actual) ** 2)), float(np.var(actual - actual[0]))
    return {
        "RMSE": squared**0.5,
        "MAE": float(np.mean(np.abs(predicted - actual))),
        "R²": 1 - squared / variance if variance else np.nan,
    }
