"""The pixels of a map, and where they lie among the features."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array


@dataclass(frozen=True)
class Grid:
    """`columns` × `rows` cells that fill a rectangle; row 0 is at the bottom."""

    left: float
    right: float
    bottom: float
    top: float
    columns: int
    rows: int

    @property
    def cell(self) -> tuple[float, float]:
        return (self.right - self.left) / self.columns, (self.top - self.bottom) / self.rows

    def places(self, column: Array, row: Array) -> Array:
        """(m, 2): the centres of these cells, which may be fractional."""
        width, height = self.cell
        return np.stack([self.left + (column + 0.5) * width, self.bottom + (row + 0.5) * height], axis=-1)

    def centres(self) -> Array:
        """(rows × columns, 2), row by row."""
        row, column = np.divmod(np.arange(self.rows * self.columns), self.columns)
        return self.places(column, row)

    def coarser(self, factor: float) -> "Grid":
        return replace(
            self, columns=int(np.ceil(self.columns / factor)), rows=int(np.ceil(self.rows / factor))
        )


@dataclass(frozen=True, eq=False)
class Plane:
    """A plane among the features: the place (a, b) stands for the row origin + a·axes[0] + b·axes[1].

    origin: (p,). axes: (2, p).
    levels: (column, number of levels) for each categorical axis, where a place means the nearest level.
    """

    origin: Array
    axes: Array
    levels: tuple[tuple[int, int], ...] = ()

    @classmethod
    def along(cls, features: tuple[int, ...], anchor: Array) -> "Plane":
        """The plane (or line) of these features, with the others held at `anchor`."""
        axes = np.zeros((2, len(anchor)))
        axes[np.arange(len(features)), features] = 1
        return cls(np.where(axes.any(axis=0), 0.0, anchor), axes)

    def rows_at(self, places: Array) -> Array:
        # Summed in the same way for any number of places, which a matrix product doesn't promise.
        rows = (
            self.origin[:, None] + self.axes[0, :, None] * places[:, 0] + self.axes[1, :, None] * places[:, 1]
        ).T
        for column, count in self.levels:
            rows[:, column] = np.clip(np.round(rows[:, column]), 0, count - 1)
        return rows
