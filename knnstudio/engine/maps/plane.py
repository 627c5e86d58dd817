"""The pixels of a map, and where they lie among the features."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.metrics.fitted import FittedMetric, norm
from knnstudio.engine.params import Metric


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
    """The place (a, b) stands for the row origin + a·axes[0] + b·axes[1]. origin: (p,), axes: (2, p).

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


def folded(knn: Knn, plane: Plane) -> tuple[Knn, Plane]:
    """The same predictions on the plane, from at most three columns where that is possible.

    What lies off the plane is equally far from all of it, so it folds into one residual coordinate.
    """
    if knn.model.metric is Metric.TANGENT:
        raise InputError(
            "There is no map under the tangent distance: every pixel would need a slow search of its own. "
            "Click a point for its neighbours, or see them as pictures under Labs, Digits."
        )
    space, moving = knn.space, (plane.axes[0] != 0) | (plane.axes[1] != 0)
    if len(moving) <= 2 and not space.nominal[~moving].any():
        return knn, plane
    if space.whitening is None and moving.sum() <= 2:
        offsets = np.where(moving, 0.0, space.training - plane.origin)
        x = np.column_stack([space.training[:, moving], space.lengths(offsets)])
        small = FittedMetric(
            x, space.power, np.append(space.nominal[moving], False), np.append(space.scale[moving], 1)
        )
        levels = tuple((int(moving[:column].sum()), count) for column, count in plane.levels)
        flat = Plane(
            np.append(plane.origin[moving], 0), np.pad(plane.axes[:, moving], ((0, 0), (0, 1))), levels
        )
    elif space.power == 2:
        offsets = space.differences(space.training - plane.origin)
        basis, sheared = np.linalg.qr(space.differences(plane.axes.copy()).T)
        within = offsets @ basis
        x = np.column_stack([within, norm(offsets - within @ basis.T, 2)])
        small = FittedMetric(x, 2.0, np.zeros(3, bool), np.ones(3))
        flat = Plane(np.zeros(3), np.pad(sheared.T, ((0, 0), (0, 1))))
    else:
        return knn, plane
    return Knn(replace(knn.sample, x=x, categorical=small.nominal), knn.model, small), flat
