"""Distances, with the medians, scales and covariance that they learn from training rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtrtri

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.metrics.tangent import require_square
from knnstudio.engine.params import Metric, Params, Scaling

MAHALANOBIS_RIDGE = 1e-6
# Its cost grows with the cube of the features.
MOST_WHITENED = 1024
FEW_QUERIES = 256


def medians(x: Array) -> Array:
    """Each column's median without its missing values, or 0 where it has no other."""
    known = (column[~np.isnan(column)] for column in x.T)
    return np.array([np.median(column) if len(column) else 0.0 for column in known])


def filled(x: Array, training: Array) -> Array:
    """`x` with the training medians in place of missing values."""
    if not np.isnan(x.sum()):
        return x
    gaps = np.flatnonzero(np.isnan(x).any(axis=0))
    x = x.copy()
    x[:, gaps] = np.where(np.isnan(x[:, gaps]), medians(training[:, gaps]), x[:, gaps])
    return x


def inverse_spread(x: Array, scaling: Scaling) -> Array:
    """What each column is multiplied by; 0 for a constant one."""
    if scaling is Scaling.NONE:
        return np.ones(x.shape[1])
    # Measured from one row, a constant column is exactly 0, whatever its mean would round to.
    offsets = np.subtract(x, x[0], order="F")
    spread = offsets.std(axis=0) if scaling is Scaling.STANDARD else np.ptp(offsets, axis=0)
    return np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 0)


def norm(differences: Array, power: float) -> Array:
    """The Minkowski length along the last axis."""
    if power == 2:
        return np.sqrt(np.einsum("...i,...i->...", differences, differences))
    sizes = np.abs(differences)
    if power == 1:
        return sizes.sum(axis=-1)
    largest = sizes.max(axis=-1, initial=0.0)
    if power == math.inf:
        return largest
    sizes /= np.where(largest > 0, largest, 1.0)[..., None]  # so that no power overflows
    return largest * (sizes**power).sum(axis=-1) ** (1 / power)


@dataclass(frozen=True, eq=False)
class FittedMetric:
    """The distance between two rows is the `power`-norm of their `differences`.

    training: (n, p) the rows that it learnt from, gaps filled.
    nominal: (p,) the columns that only match or don't.
    scale: (p,) 1 for nominal columns.
    whitening: (p, p) applied after scaling, for Mahalanobis.
    """

    training: Array
    power: float
    nominal: Array
    scale: Array
    whitening: Array | None = None

    @classmethod
    def learn(cls, x: Array, categorical: Array, model: Params) -> "FittedMetric":
        if model.metric.needs_numbers and categorical.any():
            raise InputError(
                f"The {model.metric.label} distance needs numeric features. "
                "Switch off the categorical ones, or choose another distance."
            )
        x = filled(x, x)
        if model.metric is Metric.TANGENT:  # the plain space of pixels, from which its search starts
            require_square(x.shape[1])
            return cls(x, 2.0, categorical, np.ones(len(categorical)))
        if model.metric is Metric.HAMMING:
            return cls(x, 1.0, np.ones_like(categorical), np.ones(len(categorical)))
        if model.metric is Metric.MAHALANOBIS:
            if x.shape[1] > MOST_WHITENED:
                raise InputError(
                    f"The Mahalanobis distance takes at most {MOST_WHITENED:,} features, not {x.shape[1]:,}."
                )
            scale = inverse_spread(x, Scaling.STANDARD)
            return cls(x, 2.0, categorical, scale, _whitening((x - x.mean(axis=0)) * scale))
        return cls(x, model.power, categorical, np.where(categorical, 1.0, inverse_spread(x, model.scaling)))

    def prepare(self, queries: Array) -> Array:
        """Fill the gaps, and make unseen nominal values equal so that they are searched once."""
        # Filling a column with its median leaves its median as it was.
        queries = filled(queries, self.training)
        if self.nominal.any() and len(queries) > FEW_QUERIES:
            queries = queries.copy()
            for column in np.flatnonzero(self.nominal):
                seen = self.training[:, column]
                unseen = ~np.isin(queries[:, column], seen)
                queries[unseen, column] = _unlike(seen)
        return queries

    def as_seen_by(self, queries: Array) -> "FittedMetric":
        """The same distances from `queries`, with all values that they lack made equal. For nominal data."""
        x = np.full_like(self.training, _unlike(queries))
        for column, asked in enumerate(queries.T):
            values = self.training[:, column]
            np.copyto(x[:, column], values, where=np.isin(values, asked))
        return replace(self, training=x)

    def differences(self, raw: Array) -> Array:
        """Scale raw differences (..., p), in place. Subtracting first keeps ties beside huge values."""
        if self._rescales:
            raw *= self.scale
        if self.nominal.any():
            raw[..., self.nominal] = raw[..., self.nominal] != 0
        return raw if self.whitening is None else raw @ self.whitening

    def lengths(self, raw: Array) -> Array:
        """The distances that raw differences (..., p) amount to. Overwrites them."""
        if self.counts_mismatches:
            return np.count_nonzero(raw, axis=-1).astype(float)
        return norm(self.differences(raw), self.power)

    def coordinates(self, x: Array) -> Array:
        """The numeric columns, placed so that plain distances are this space's, up to `rounding`."""
        placed = x - self.centre
        if self._rescales:
            placed *= self.scale
        if self.whitening is not None:
            return placed @ self.whitening
        return placed[:, ~self.nominal] if self.nominal.any() else placed

    def rounding(self, queries: Array) -> Array:
        """A bound on the absolute error of a distance that is measured between `coordinates`."""
        gain = 1.0 if self.whitening is None else len(self.scale) / math.sqrt(MAHALANOBIS_RIDGE)
        return (1e-14 * gain) * (np.abs(queries - self.centre) @ self.scale)

    @cached_property
    def counts_mismatches(self) -> bool:
        return self.power == 1 and bool(self.nominal.all())

    @cached_property
    def rarely_matches(self) -> bool:
        """Whether this is the Hamming distance on many measurements, which seldom repeat."""
        if not self.counts_mismatches or len(self.training) < 2 * FEW_QUERIES:
            return False
        some = np.sort(self.training[:: len(self.training) // FEW_QUERIES], axis=0)
        return bool(np.mean(some[1:] == some[:-1]) < 0.25)

    @cached_property
    def _rescales(self) -> bool:
        return bool((self.scale != 1).any())

    @cached_property
    def centre(self) -> Array:
        """A rough median: unlike the mean, it stays among the rows when one value is huge."""
        some = np.sort(self.training[:: max(1, len(self.training) // 31)], axis=0)
        return some[len(some) // 2]


def _unlike(values: Array) -> float:
    """A number that equals none of these."""
    return float(-1 - 2 * np.abs(values).max())


def _whitening(standardised: Array) -> Array:
    """A root of (correlation + ridge)⁻¹."""
    correlation = standardised.T @ standardised / len(standardised)
    correlation[np.diag_indices_from(correlation)] += MAHALANOBIS_RIDGE
    if len(correlation) > 2:
        return dtrtri(np.linalg.cholesky(correlation).T)[0]
    # The symmetric root costs more, but keeps each coordinate with its feature where the kd-tree is drawn.
    variances, directions = np.linalg.eigh(correlation)
    return directions / np.sqrt(variances) @ directions.T
