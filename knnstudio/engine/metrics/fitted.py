"""Metrics as learnt from training rows: with their medians, scales and correlations."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.imputing import filled
from knnstudio.engine.parallel import locked_cached_property
from knnstudio.engine.scaling import Scaler

MAHALANOBIS_RIDGE = 1e-6
FEW_QUERIES = 256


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
class Directions:
    """The embedding of scaled rows as unit vectors. A row of zeros gets an extra axis of its own."""

    scaler: Scaler

    def __call__(self, x: Array) -> Array:
        scaled = self.scaler(x)
        largest = np.abs(scaled).max(axis=1, keepdims=True)
        vectors = np.hstack([scaled / np.where(largest, largest, 1.0), largest == 0])
        return vectors / norm(vectors, 2)[:, None]


@dataclass(frozen=True, eq=False)
class FittedMetric:
    """A metric that has seen its training rows (n, p), whose missing values are filled.

    Distances are measured between points: the rows themselves, or what an `embedding` makes of them.
    """

    training: Array
    _: KW_ONLY
    embedding: Callable[[Array], Array] | None = None

    @locked_cached_property
    def points(self) -> Array:
        return self.embed(self.training)

    def embed(self, rows: Array) -> Array:
        return self.embedding(rows) if self.embedding else rows

    def prepare(self, queries: Array) -> Array:
        """The points of rows that may have missing values."""
        # Filling a column with its median leaves its median as it was.
        return self.embed(filled(queries, self.training))

    def between(self, queries: Array, points: Array) -> Array:
        """The distances from points (m, 1, p) to points (m, width, p), which it may overwrite."""
        raise NotImplementedError

    def reported(self, measured: Array) -> Array:
        """The distances that users see. They are in the same order as those that `between` measures."""
        return measured

    @cached_property
    def centre(self) -> Array:
        """A rough median of the points: unlike the mean, it stays among them when one value is huge."""
        some = np.sort(self.points[:: max(1, len(self.points) // 31)], axis=0)
        return some[len(some) // 2]


@dataclass(frozen=True, eq=False)
class Pairwise(FittedMetric):
    """A distance of which nothing more is known, so that no shortcut applies."""

    function: Callable[[Array, Array], Array]

    def between(self, queries: Array, points: Array) -> Array:
        return self.function(queries, points)


@dataclass(frozen=True, eq=False)
class Norm(FittedMetric):
    """The `power`-norm of two points' `differences`. It obeys the triangle inequality, and suits a tree.

    nominal: (p,) the columns that only match or don't.
    scale: (p,) what multiplies each column's difference; 1 for nominal columns.
    whitening: (p, p) a linear map that follows the scaling.
    resolution: shorter lengths are the embedding's rounding, and count as 0.
    half_squared: half the square of the length is reported.
    """

    power: float
    nominal: Array
    scale: Array
    whitening: Array | None = None
    resolution: float = 0.0
    half_squared: bool = False

    @classmethod
    def euclidean(cls, points: Array) -> "Norm":
        return cls(points, 2.0, np.zeros(points.shape[1], bool), np.ones(points.shape[1]))

    @classmethod
    def of_directions(cls, x: Array, scaler: Scaler) -> "Norm":
        """The cosine distance, as half the squared chord between directions, which a tree can search."""
        parts = x, 2.0, np.zeros(x.shape[1] + 1, bool), np.ones(x.shape[1] + 1)
        return cls(*parts, embedding=Directions(scaler), resolution=1e-12, half_squared=True)

    def prepare(self, queries: Array) -> Array:
        """Fill and embed the queries, and give all unseen categories one code, to be searched once."""
        queries = super().prepare(queries)
        if self.nominal.any() and len(queries) > FEW_QUERIES:
            queries = queries.copy()
            for column in np.flatnonzero(self.nominal):
                seen = self.points[:, column]
                queries[~np.isin(queries[:, column], seen), column] = _unlike(seen)
        return queries

    def between(self, queries: Array, points: Array) -> Array:
        points -= queries
        return self.lengths(points)

    def reported(self, measured: Array) -> Array:
        return measured**2 / 2 if self.half_squared else measured

    def differences(self, raw: Array) -> Array:
        """Scale raw differences (..., p), in place. Subtracting first keeps ties beside huge values."""
        if self._rescales:
            raw *= self.scale
        if self.nominal.any():
            raw[..., self.nominal] = raw[..., self.nominal] != 0
        return raw if self.whitening is None else raw @ self.whitening

    def lengths(self, raw: Array) -> Array:
        """The distances that raw differences (..., p) amount to. Overwrites them."""
        if self._counts_mismatches:
            return np.count_nonzero(raw, axis=-1).astype(float)
        lengths = norm(self.differences(raw), self.power)
        return lengths * (lengths > self.resolution) if self.resolution else lengths

    def coordinates(self, points: Array) -> Array:
        """The numeric columns, placed so that the plain norm is this one, up to `rounding`."""
        placed = points - self.centre
        if self._rescales:
            placed *= self.scale
        if self.whitening is not None:
            return placed @ self.whitening
        return placed[:, ~self.nominal] if self.nominal.any() else placed

    def rounding(self, queries: Array) -> Array:
        """A bound on the absolute error of a distance that is measured between `coordinates`."""
        gain = 1.0 if self.whitening is None else len(self.scale) / math.sqrt(MAHALANOBIS_RIDGE)
        return (1e-14 * gain) * (np.abs(queries - self.centre) @ self.scale) + self.resolution

    @cached_property
    def rarely_matches(self) -> bool:
        """Whether this is the Hamming distance on continuous columns, where almost no values are equal."""
        if not self._counts_mismatches or len(self.training) < 2 * FEW_QUERIES:
            return False
        some = np.sort(self.training[:: len(self.training) // FEW_QUERIES], axis=0)
        return bool(np.mean(some[1:] == some[:-1]) < 0.25)

    def as_seen_by(self, queries: Array) -> "Norm":
        """A copy in which training values found in no query become one placeholder, so that rows merge."""
        x = np.full_like(self.training, _unlike(queries))
        for column, asked in enumerate(queries.T):
            values = self.training[:, column]
            np.copyto(x[:, column], values, where=np.isin(values, asked))
        return replace(self, training=x)

    @cached_property
    def _counts_mismatches(self) -> bool:
        return self.power == 1 and bool(self.nominal.all())

    @cached_property
    def _rescales(self) -> bool:
        return bool((self.scale != 1).any())


def _unlike(values: Array) -> float:
    """A number that equals none of these."""
    return float(-1 - 2 * np.abs(values).max())
