"""A summed-area table of rows, which counts those in a rectangle with four look-ups."""

import numpy as np

from knnstudio.engine.arrays import Array

# The cells of all the classes together, and the most along one side.
CELLS, LONGEST_SIDE = 200_000, 300


class SummedAreaTable:
    """For each class, the running counts of all the other classes' rows over a grid of cells."""

    def __init__(self, points: Array, labels: Array, counts: Array | None, class_count: int) -> None:
        """`points` (n, 2 or more), of which only two coordinates count; that can only bring them nearer."""
        self._side = side = min(LONGEST_SIDE, int((CELLS / class_count) ** 0.5))
        some = np.sort(points[:: max(1, len(points) // 1000), :2], axis=0)
        self._low, span = some[0], some[-1] - some[0]
        self._scale = side / np.where(span > 1e-100, span, 1)
        across, up = (self._cell(points[:, axis], axis) + 1 for axis in range(2))
        cells = (labels.astype(np.intp) * (side + 1) + up) * (side + 1) + across
        own = np.bincount(cells, counts, class_count * (side + 1) ** 2).astype(np.int32)
        own = own.reshape(class_count, side + 1, side + 1)
        # For each class and cell, the rows of the other classes below it and to its left.
        self._others = (own.sum(axis=0, dtype=np.int32) - own).cumsum(1, np.int32).cumsum(2, np.int32)

    def others_within(self, places: Array, reach: Array, label: Array) -> Array:
        """An upper bound on the rows of other classes than `label` within `reach`, under any norm."""
        left, bottom = (self._cell(places[:, axis] - reach, axis) for axis in range(2))
        right, top = (self._cell(places[:, axis] + reach, axis) + 1 for axis in range(2))
        below = self._others
        return (
            below[label, top, right]
            - below[label, top, left]
            - below[label, bottom, right]
            + below[label, bottom, left]
        )

    def _cell(self, values: Array, axis: int) -> Array:
        """The cell of each value. It is monotone and clamped, so that no rounding can lose a row."""
        return np.fmin(np.fmax((values - self._low[axis]) * self._scale[axis], 0), self._side - 1).astype(
            np.intp
        )
