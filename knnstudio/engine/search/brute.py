"""Shortlists by brute force: from every pair's distance in float32."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from knnstudio.engine.arrays import Array, blocks, places_in_runs
from knnstudio.engine.metrics.fitted import Norm, norm
from knnstudio.engine.parallel import MOST_THREADS, in_parallel, strides
from knnstudio.engine.search.float32 import (
    gamma_of,
    limit_beside,
    overflowing,
    products,
    with_squares,
    within,
)

BRUTE_CELLS = 1 << 22
# Where no matrix product helps, a step takes at most this many differences, and a pass this many.
BRUTE_DIFFERENCES, CACHED_CELLS = 1 << 26, 1 << 16
# Higher powers underflow in float32, and are close enough to Chebyshev for it to shortlist them.
LARGEST_SUMMED_POWER = 20
LIKE_LENGTHS = 2


class Brute:
    """Measures every pair in float32, and keeps all that rounding could have kept from the first k."""

    def __init__(self, metric: Norm, points: Array) -> None:
        self._metric = metric
        self._size = len(points)
        self._power = metric.power if metric.power <= LARGEST_SUMMED_POWER else math.inf
        self._levels = np.ascontiguousarray(points[:, metric.nominal].T)
        self._stretch = points.shape[1] ** (1 / metric.power - 1 / self._power)
        parts = list(blocks(*points.shape))
        # Other threads wait for this set-up, so it is shared out even from one of them.
        threads = min(MOST_THREADS, 1 + len(parts) // 4)

        def for_each(work: Callable[[slice], Any]) -> list[Any]:
            return list(in_parallel(partial(map, work), strides(parts, threads), threads))

        corners = np.vstack(for_each(lambda part: [points[part].min(axis=0), points[part].max(axis=0)]))
        # Scaled near 1, so that float32 neither overflows nor underflows. Whitened rows already are.
        extent = np.abs(metric.coordinates(corners)).max(initial=0) if metric.whitening is None else 1.0
        self._unit = max(extent, 1.0 if len(self._levels) else 0.0) or 1.0
        columns = points.shape[1] - len(self._levels)
        if self._power == 2:
            self._coordinates = np.empty((self._size, columns + 1), np.float32)
            self._cells = max(BRUTE_CELLS, 8 * self._size)
        else:
            self._coordinates = np.empty((columns, self._size), np.float32)
            self._cells = min(BRUTE_CELLS, BRUTE_DIFFERENCES // points.shape[1])

        def place(part: slice) -> None:
            coordinates = metric.coordinates(points[part])
            if self._power == 2:
                self._coordinates[part] = with_squares(coordinates, self._unit)
            else:
                self._coordinates[:, part] = self._by_column(coordinates)

        for_each(place)

    def shortlists(self, queries: Array, k: int) -> Iterator[tuple[Array, Array]]:
        """Yield (queries' indices, their candidate points); a short list is padded with len(points)."""
        for part in blocks(len(queries), self._size, self._cells):
            flat = self._candidates(queries[part], min(k, self._size))
            widths = np.diff(np.searchsorted(flat, self._size * np.arange(part.stop - part.start + 1)))
            starts = np.cumsum(widths) - widths
            # Lists of like length go together, or a few long ones would pad all the others.
            octave = np.log2(widths / (widths.min() + LIKE_LENGTHS) + 0.5).clip(0).astype(int)
            for rows in (np.flatnonzero(octave == each) for each in np.unique(octave)):
                owner, place = np.repeat(np.arange(len(rows)), widths[rows]), places_in_runs(widths[rows])
                points = np.full((len(rows), widths[rows].max()), self._size)
                points[owner, place] = flat[starts[rows][owner] + place] - self._size * rows[owner]
                yield part.start + rows, points

    @overflowing
    def _candidates(self, queries: Array, k: int) -> Array:
        """Flat indices into (queries, points)."""
        measure = self._by_products if self._power == 2 else self._by_differences
        measured, limit = measure(queries, k, self._rounding(queries))
        return within(measured, limit[:, None])

    def _rounding(self, queries: Array) -> Array:
        return 2 * self._metric.rounding(queries) / self._unit

    def _by_products(self, queries: Array, k: int, rounding: Array) -> tuple[Array, Array]:
        """(m, points) distance² − |query|², and (m,) the most that a neighbour's can be."""
        left = with_squares(self._metric.coordinates(queries), self._unit)
        measured, squares = products(left, self._coordinates)
        self._add_mismatches(measured, queries)
        return measured, limit_beside(
            _kth_at_most(measured, k), squares, rounding, gamma_of(queries.shape[1])
        )

    def _by_differences(self, queries: Array, k: int, rounding: Array) -> tuple[Array, Array]:
        """(m, points) distances before their root is taken, and (m,) the most that a neighbour's can be."""
        coordinates = self._metric.coordinates(queries)
        measured = _summed_powers(self._by_column(coordinates), self._coordinates, self._power)
        self._add_mismatches(measured, queries)
        # float32 moves a distance by 2⁻²⁴(|query| + |point|); γ covers the sum, and exp and log.
        error = 2.0**-22 * norm(coordinates, self._power) / self._unit + rounding + 1e-37
        gamma, underflow = 2 * gamma_of(queries.shape[1]) + 2e-4, 1e-33
        power = 1 if self._power == math.inf else self._power
        kth = (_kth_at_most(measured, k).astype(float) + underflow) ** (1 / power) * (1 + gamma) + error
        return measured, ((kth * self._stretch + error) * (1 + gamma)) ** power + underflow

    def _by_column(self, coordinates: Array) -> Array:
        return (coordinates / self._unit).T.astype(np.float32, order="C")

    def _add_mismatches(self, measured: Array, queries: Array) -> None:
        if not len(self._levels):
            return
        mismatches = np.zeros(measured.shape, np.min_scalar_type(len(self._levels)))
        for asked, levels in zip(queries[:, self._metric.nominal].T, self._levels, strict=True):
            mismatches += (asked[:, None] != levels).view(np.uint8)
        if self._power == math.inf:
            np.maximum(measured, (mismatches > 0) * np.float32(1 / self._unit), out=measured)
        else:
            measured += mismatches * measured.dtype.type(self._unit**-self._power)


def _summed_powers(queries: Array, points: Array, power: float) -> Array:
    """(m, n): Σ|difference|^power, or the largest, between (p, m) and (p, n). It works within the cache."""
    measured = np.zeros((queries.shape[1], points.shape[1]), np.float32)
    combine = np.maximum if power == math.inf else np.add
    for some in blocks(points.shape[1], 1, CACHED_CELLS):
        for few in blocks(len(measured), some.stop - some.start, CACHED_CELLS):
            total = measured[few, some]
            sizes, spare = np.empty((2, *total.shape), np.float32)
            for asked, column in zip(queries[:, few, None], points[:, some], strict=True):
                np.abs(np.subtract(column, asked, out=sizes), out=sizes)
                combine(total, _raised(sizes, power, spare), out=total)
    return measured


def _raised(sizes: Array, power: float, spare: Array) -> Array:
    """In place, and without pow(), which few processors have in vector form."""
    if power == 1.5:
        sizes *= np.sqrt(sizes, out=spare)
    elif power == 3:
        sizes *= np.square(sizes, out=spare)
    elif power not in (1, math.inf):
        np.exp(np.multiply(np.log(sizes, out=sizes), power, out=sizes), out=sizes)
    return sizes


def _kth_at_most(measured: Array, k: int) -> Array:
    """A close upper bound on each row's k-th least value: the k-th least of many groups' minima."""
    if k == 1:
        return measured.min(axis=1)
    groups = max(256, 6 * k, min(measured.shape[1] // 8, 2048))
    depth = measured.shape[1] // groups
    if depth > 1:
        measured = measured[:, : depth * groups].reshape(-1, depth, groups).min(axis=1)
    return np.partition(measured, k - 1, axis=1)[:, k - 1]
