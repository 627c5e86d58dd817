"""How good a set of predictions is."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array


def _ratio(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)


@dataclass(frozen=True, eq=False)
class Confusion:
    """counts[actual, predicted]. A class that never occurs has NaN for its recall or precision."""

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


def measures(actual: Array, predicted: Array, class_count: int) -> dict[str, float]:
    if class_count:
        recall = Confusion.of(actual, predicted, class_count).recall
        return {"Error": float(np.mean(actual != predicted)), "Balanced error": float(1 - np.nanmean(recall))}
    squared, variance = float(np.mean((predicted - actual) ** 2)), float(np.var(actual - actual[0]))
    return {
        "RMSE": squared**0.5,
        "MAE": float(np.mean(np.abs(predicted - actual))),
        "R²": 1 - squared / variance if variance else np.nan,
    }
