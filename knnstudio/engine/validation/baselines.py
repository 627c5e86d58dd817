"""The baselines: minimum-norm least squares, and the mean or the majority."""

import numpy as np

from knnstudio.engine.arrays import BLOCK_CELLS, Array, blocks
from knnstudio.engine.imputing import filled
from knnstudio.engine.neighbours import TIE
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Standard
from knnstudio.engine.tally import Prediction
from knnstudio.engine.voting import FittedVote

# One-hot coding of thousands of levels would cost far more than the kNN it is compared with.
MAX_COEFFICIENTS = 3000
NEGLIGIBLE_VARIANCE = 1e-13


def affordable(sample: Sample) -> bool:
    levels = sum(len(np.unique(column)) for column in sample.x[:, sample.categorical].T)
    width = levels + int((~sample.categorical).sum())
    return min(len(sample), width) <= MAX_COEFFICIENTS and levels <= MAX_COEFFICIENTS


def responses(sample: Sample) -> Array:
    """(n, 1) targets, or (n, classes) 0/1 indicators."""
    if sample.classes:
        return sample.y[:, None] == np.arange(len(sample.classes))
    return sample.y[:, None]


def decide(fits: Array, sample: Sample) -> Array:
    """Predictions from fitted responses: the largest fit wins, and the first class takes a tie."""
    if not sample.classes:
        return fits[:, 0]
    leading = fits >= fits.max(axis=1, keepdims=True) - TIE
    return FittedVote(sample.precedence).winners(leading.T, np.arange(len(sample.classes)))


def constant_prediction(sample: Sample, count: int) -> Prediction:
    """The mean, or the majority class with the classes' shares, `count` times."""
    return _from_means(responses(sample).mean(axis=0, keepdims=True), sample)[np.zeros(count, np.intp)]


def constant_left_out(sample: Sample, rows: Array) -> Prediction:
    totals = responses(sample).sum(axis=0)
    return _from_means((totals - responses(sample.take(rows))) / (len(sample) - 1), sample)


def _from_means(means: Array, sample: Sample) -> Prediction:
    return Prediction(decide(means, sample), means if sample.classes else None)


class Linear:
    """Least squares with an intercept, on standardised numbers and one-hot categories."""

    def __init__(self, sample: Sample, training: Array | None = None) -> None:
        """Medians and scales come from `training` where given, and else from the sample."""
        self._sample = sample
        self._training = filled(sample.x, sample.x) if training is None else training
        self._numeric = ~sample.categorical
        numbers = self._training[:, self._numeric]
        self._origin, self._scale = numbers[0], Standard().fit(numbers).factor
        self._levels = {c: np.unique(sample.x[:, c]) for c in np.flatnonzero(sample.categorical)}
        self._width = len(self._scale) + sum(map(len, self._levels.values()))

        parts = self._parts(len(sample))
        self._mean = sum(self._design(sample.x[part]).sum(axis=0) for part in parts) / len(sample)
        self._intercept = responses(sample).mean(axis=0)
        gram = cross = np.zeros(())
        for part in parts:
            design = self._design(sample.x[part]) - self._mean
            cross = cross + design.T @ (responses(sample.take(part)) - self._intercept)
            if self._width <= len(sample):
                gram = gram + design.T @ design
        if self._width <= len(sample):
            variances, directions = np.linalg.eigh(gram)
        else:
            _, singular, transposed = np.linalg.svd(self._design(sample.x) - self._mean, full_matrices=False)
            variances, directions = singular**2, transposed.T
        kept = variances > NEGLIGIBLE_VARIANCE * max(variances.max(), 1.0)
        self._root = directions[:, kept] / np.sqrt(variances[kept])  # of the Gram matrix's pseudo-inverse
        self._slopes = self._root @ (self._root.T @ cross)
        self.coefficient_count = int(kept.sum()) + 1

    def fits(self, queries: Array) -> Array:
        """(m, responses)."""
        fits = np.empty((len(queries), len(self._intercept)))
        for part in self._parts(len(queries)):
            fits[part] = (self._design(queries[part]) - self._mean) @ self._slopes + self._intercept
        return fits

    def predict(self, queries: Array) -> Array:
        return decide(self.fits(queries), self._sample)

    def left_out(self, rows: Array) -> Steps[Array]:
        """These training rows, each predicted without itself, from its leverage where that is possible."""
        asked = self._sample.take(rows)
        free = np.empty(len(rows))
        for part in self._parts(len(rows)):
            spread = (self._design(asked.x[part]) - self._mean) @ self._root
            free[part] = 1 - 1 / len(self._sample) - (spread**2).sum(axis=1)
        actual = responses(asked)
        fits = actual - (actual - self.fits(asked.x)) / np.maximum(free, 1e-6)[:, None]
        interpolated = np.flatnonzero(free < 1e-6)
        for done, place in enumerate(interpolated):
            others = self._sample.take(np.arange(len(self._sample)) != rows[place])
            fits[place] = Linear(others, self._training).fits(asked.x[[place]])[0]
            yield Progress(done / len(interpolated))
        return decide(fits, self._sample)

    def _parts(self, rows: int) -> list[slice]:
        return list(blocks(rows, self._width, 16 * BLOCK_CELLS))

    def _design(self, x: Array) -> Array:
        x = filled(x, self._training)
        if not self._levels:
            return np.subtract(x, self._origin, order="F") * self._scale
        numbers = (x[:, self._numeric] - self._origin) * self._scale
        return np.hstack([numbers, *(x[:, [column]] == levels for column, levels in self._levels.items())])
