"""Shortlists from a kd-tree."""

import math
from functools import partial
from operator import call
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from knnstudio.engine.arrays import Array
from knnstudio.engine.metrics.fitted import FittedMetric
from knnstudio.engine.parallel import is_helper, shared_out
from knnstudio.engine.params import SLACK
from knnstudio.engine.search.grid import Cells

LEAF_SIZE = 16
# The tree sees a nominal value as one of this many, which can only bring points nearer.
TREE_LEVELS = 4
# Below this many results, starting threads costs more than it saves.
THREADED_CELLS = 12_000
# With fewer points, or fewer results to find, a grid doesn't repay its set-up.
GRIDDED_POINTS, GRIDDED_CELLS = 1000, 4000
SECONDS_PER_POINT = 1e-7


def fast_power(power: float) -> float:
    """The nearest power that needs no pow(), and never measures more than `power` does."""
    return power if power == 1 else 2.0 if power <= 2 else math.inf


class Tree:
    def __init__(self, space: FittedMetric, points: Array, *, gridded: bool) -> None:
        """If `gridded`, a grid of cells answers the queries that it can, where there are two dimensions."""
        self._space = space
        self._power = fast_power(space.power)
        placed = self._embed(points)
        make_tree = partial(cKDTree, placed, LEAF_SIZE, balanced_tree=False, compact_nodes=False)
        self._tree: Any
        self._cells: Cells | None = None
        if gridded and placed.shape[1] == 2 and len(placed) >= GRIDDED_POINTS:
            makers = [make_tree, partial(Cells, placed, self._power)]
            self._tree, self._cells = shared_out(partial(map, call), makers, len(placed) * SECONDS_PER_POINT)
        else:
            self._tree = make_tree()

    @property
    def root(self) -> Any:
        return self._tree.tree

    def nearest(self, queries: Array, width: int) -> tuple[Array, Array]:
        """(m, width) points, and for each query a distance that no other point is within."""
        distance, point = self.query(queries, width)
        return point, distance[:, -1] / SLACK - self._space.rounding(queries)

    def query(self, queries: Array, width: int) -> tuple[Array, Array]:
        """(m, width) distances by the `fast_power`, up to rounding, and their points."""
        placed = self._embed(queries)
        if self._cells is None or len(queries) * width < GRIDDED_CELLS:
            return self._walk(placed, width)
        distance, point = np.empty((len(queries), width)), np.empty((len(queries), width), np.intp)
        answered, *found = self._cells.nearest(placed, width)
        distance[answered], point[answered] = found
        left = np.delete(np.arange(len(queries)), answered)
        distance[left], point[left] = self._walk(placed[left], width)
        return distance, point

    def _walk(self, placed: Array, width: int) -> tuple[Array, Array]:
        workers = -1 if len(placed) * width > THREADED_CELLS and not is_helper() else 1
        distance, point = self._tree.query(placed, width, p=self._power, workers=workers)
        return distance.reshape(-1, width), point.reshape(-1, width)

    def _embed(self, x: Array) -> Array:
        coordinates = self._space.coordinates(x)
        if not self._space.nominal.any():
            return coordinates
        buckets = np.floor(x[:, self._space.nominal]) % TREE_LEVELS
        one_hot = (buckets[:, :, None] == np.arange(TREE_LEVELS)).reshape(len(x), -1)
        return np.hstack([coordinates, one_hot * 0.5 ** (1 / self._power)])
