"""The nearest of many points in two dimensions, from a grid of cells. About three times a kd-tree's speed.

Points are sorted by cell, row after row, so a disc is one run of them in each row that it crosses.
"""

import math

import numpy as np

from knnstudio.engine.arrays import Array

# For each point, were they spread evenly. Narrow columns cost nothing when searching, and fit a disc better.
CELLS_PER_POINT, COLUMNS_PER_ROW = 4, 2
MOST_ROWS_CROSSED, LONGEST_SIDE = 48, 4096
# Far more than the rounding of a place within the grid, in rows.
MARGIN = 1e-6


class Cells:
    def __init__(self, points: Array, power: float) -> None:
        """`points` (n, 2) are measured by the power 1, 2 or ∞."""
        self._power, self._size = power, len(points)
        some = np.sort(points[:: max(1, len(points) // 1000)], axis=0)
        self._low, span = some[1], some[-2] - some[1]
        even = math.sqrt(span[0]) * math.sqrt(span[1] * COLUMNS_PER_ROW / (CELLS_PER_POINT * len(points)))
        self._side = max(even, span.max() / LONGEST_SIDE) or 1.0
        across, self._rows = (span / self._side).astype(int) + 3
        self._columns = across * COLUMNS_PER_ROW
        # Outliers go to the outermost cells, which no search enters.
        x, y = self._placed(points)
        cell = self._row_of(y) * self._columns + self._column_of(x)
        bits = len(points).bit_length()
        self._order = np.sort(cell << bits | np.arange(len(points))) & (1 << bits) - 1
        self._starts = np.zeros(self._rows * self._columns + 1, np.int32)
        np.cumsum(np.bincount(cell, minlength=len(self._starts) - 1), out=self._starts[1:])
        self._below = self._starts[:-1].reshape(self._rows, -1).cumsum(axis=0, dtype=np.int32).ravel()
        self._x, self._y = (np.append(column.take(self._order), np.inf) for column in points.T)

    def nearest(self, queries: Array, width: int) -> tuple[Array, Array, Array]:
        """The queries that the grid can answer, and (those, width) distances and points, nearest first."""
        x, y = self._placed(queries)
        wanted = width + 1.4 * math.sqrt(width)
        radius = np.full(len(queries), math.sqrt(wanted / math.pi))
        for _ in range(2):
            radius = np.sqrt(
                wanted / {1: 2, 2: math.pi, math.inf: 4}[self._power] / self._density(x, y, radius)
            )
        clearance = np.minimum(
            np.minimum(x, self._columns / COLUMNS_PER_ROW - x), np.minimum(y, self._rows - y)
        )
        asked = np.flatnonzero((radius < clearance - 1.1) & (radius < MOST_ROWS_CROSSED / 2))
        starts, lengths = self._runs(x[asked], y[asked], radius[asked] + MARGIN)
        sizes = lengths.sum(axis=1)
        usual = (sizes >= width) & (sizes <= 1.75 * wanted)
        asked = asked[usual]
        listed = _expanded(starts[usual], lengths[usual], max(width, sizes[usual].max(initial=0)), self._size)
        distance, place = self._least(queries[asked], listed, width)
        complete = distance[:, -1] < radius[asked] * self._side
        return asked[complete], distance[complete], self._order.take(place[complete])

    def _least(self, queries: Array, listed: Array, width: int) -> tuple[Array, Array]:
        across, up = self._x.take(listed, mode="clip"), self._y.take(listed, mode="clip")
        across -= queries[:, :1]
        up -= queries[:, 1:]
        size = np.square if self._power == 2 else np.abs
        combine = np.maximum if self._power == math.inf else np.add
        measured, column = least_first(combine(size(across, out=across), size(up, out=up), out=across), width)
        column += listed.shape[1] * np.arange(len(listed))[:, None]
        return np.sqrt(measured) if self._power == 2 else measured, listed.take(column)

    def _density(self, x: Array, y: Array, radius: Array) -> Array:
        """Points to the square row, in the boxes that reach this far."""
        left, right = self._column_of(x - radius), self._column_of(x + radius + 1 / COLUMNS_PER_ROW)
        bottom, top = self._row_of(y - radius - 0.5), self._row_of(y + radius - 0.5)
        low, high = (
            self._below.take(row * self._columns + right) - self._below.take(row * self._columns + left)
            for row in (bottom, top)
        )
        return (high - low + 1) * COLUMNS_PER_ROW / np.maximum((right - left) * (top - bottom), 1)

    def _runs(self, x: Array, y: Array, radius: Array) -> tuple[Array, Array]:
        """(m, rows): where the points of each disc start in each row, and how many there are."""
        x, y, radius = x[:, None], y[:, None], radius[:, None]
        row = self._row_of(y - radius) + np.arange(int(2 * radius.max(initial=0)) + 2)
        gap = np.maximum(np.abs(row + 0.5 - y) - 0.5, 0)
        if self._power == math.inf:
            half = radius
        else:
            half = np.maximum(radius**self._power - gap**self._power, 0) ** (1 / self._power)
        first, last = (row * self._columns + self._column_of(x + reach) for reach in (-half, half))
        starts = self._starts.take(first, mode="clip")
        return starts, (self._starts.take(last + 1, mode="clip") - starts) * (gap <= radius)

    def _placed(self, points: Array) -> tuple[Array, Array]:
        """In units of a row's height."""
        return (points[:, 0] - self._low[0]) / self._side + 1, (points[:, 1] - self._low[1]) / self._side + 1

    def _row_of(self, y: Array) -> Array:
        return np.minimum(np.maximum(y, 0), self._rows - 1).astype(np.intp)

    def _column_of(self, x: Array) -> Array:
        return np.minimum(np.maximum(x * COLUMNS_PER_ROW, 0), self._columns - 1).astype(np.intp)


def least_first(measured: Array, width: int) -> tuple[Array, Array]:
    """The least `width` of each row's non-negative float64s, and their columns. Overwrites `measured`.

    Each column's index rides in the lowest bits of its value, so that one sort orders both.
    """
    low = (1 << measured.shape[1].bit_length()) - 1
    keys = measured.view(np.int64)
    keys &= ~low
    keys |= np.arange(measured.shape[1])
    keys.sort(axis=1)
    return (keys[:, :width] & ~low).view(np.float64), keys[:, :width] & low


def _expanded(starts: Array, lengths: Array, width: int, padding: int) -> Array:
    """(m, width): each row's runs one after another, and then numbers from `padding` up."""
    starts = np.column_stack([starts, np.full(len(starts), padding)]).ravel()
    lengths = np.column_stack([lengths, width - lengths.sum(axis=1)]).ravel()
    listed = np.repeat(starts + lengths - np.cumsum(lengths), lengths)
    listed += np.arange(len(listed))
    return listed.reshape(-1, width)
