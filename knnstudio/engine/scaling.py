"""Scalings, which put the numeric features on a common footing."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.options import Option


@dataclass(frozen=True, eq=False)
class Warp:
    """An increasing function of each column: straight between its knots (from, to), and level beyond them.

    A column whose knots are None stays as it is.
    """

    knots: list[tuple[Array, Array] | None]

    def __call__(self, x: Array) -> Array:
        columns = zip(x.T, self.knots, strict=True)
        return np.column_stack([np.interp(values, *knots) if knots else values for values, knots in columns])

    def inverse(self) -> "Warp":
        return Warp([knots and knots[::-1] for knots in self.knots])


@dataclass(frozen=True, eq=False)
class Scaler:
    """A scaling as learnt from training rows: (warp(x) − origin) × factor, column by column.

    The parts are kept apart so that a distance can subtract rows before it scales them.
    """

    origin: Array
    factor: Array
    warp: Warp | None = None

    @classmethod
    def dividing(cls, origin: Array, spread: Array, warp: Warp | None = None) -> "Scaler":
        """A constant column gets the factor 0, and so adds nothing to any distance."""
        return cls(origin, np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 0), warp)

    def __call__(self, x: Array) -> Array:
        offsets = (self.warp(x) if self.warp else x) - self.origin
        # A mean is rounded, but a value that equals it must still scale to 0.
        return np.where(np.abs(offsets) > 1e-14 * np.abs(self.origin), offsets * self.factor, 0.0)


class Scaling(Option):
    """A way to scale the numeric features. It uses no targets.

    is_linear: it only shifts and stretches each feature.
    evens_spreads: afterwards no feature dominates a distance by its spread.
    """

    is_linear, evens_spreads = True, False

    def fit(self, x: Array) -> Scaler:
        """Learn from training rows (n, p) that have no missing values."""
        raise NotImplementedError

    @property
    def description(self) -> str:
        return f"{self.label.lower()} scaling"


class Unscaled(Scaling):
    name, label, summary = "none", "None", "Features count in their own units."
    description = "unscaled"

    def fit(self, x: Array) -> Scaler:
        return Scaler(np.zeros(x.shape[1]), np.ones(x.shape[1]))


class Standard(Scaling):
    name, label, summary = "standard", "Standard", "Each feature is divided by its standard deviation."
    evens_spreads = True

    def fit(self, x: Array) -> Scaler:
        # Measured from one row, a constant column is exactly 0, whatever its mean would round to.
        offsets = np.subtract(x, x[0], order="F")
        mean = offsets.mean(axis=0, keepdims=True)
        return Scaler.dividing(x[0] + mean[0], offsets.std(axis=0, mean=mean))


class MinMax(Scaling):
    name, label, summary = "minmax", "Min–max", "Each feature is divided by its range."

    def fit(self, x: Array) -> Scaler:
        columns = np.asfortranarray(x)  # NumPy reduces a few long columns far faster in this order
        return Scaler.dividing(columns.min(axis=0), np.ptp(columns, axis=0))


class Rank(Scaling):
    name, label = "rank", "Rank"
    summary = "Each value becomes its rank among the training rows, from 0 to 1, which tames outliers."
    is_linear, evens_spreads = False, True

    def fit(self, x: Array) -> Scaler:
        # Equal values share the mean of their ranks. Ranks are divided last, so equal gaps stay equal.
        distinct = (np.unique(column, return_counts=True) for column in x.T)
        warp = Warp([(values, np.cumsum(counts) - (counts + 1) / 2) for values, counts in distinct])
        return Scaler.dividing(np.zeros(x.shape[1]), np.where(np.ptp(x, axis=0), len(x) - 1.0, 0.0), warp)
