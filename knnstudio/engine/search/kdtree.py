"""Shortlists from a kd-tree."""

import math
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from knnstudio.engine.arrays import Array
from knnstudio.engine.metrics.fitted import Norm
from knnstudio.engine.neighbours import SLACK
from knnstudio.engine.parallel import in_pool

LEAF_SIZE = 16
# The tree sees a nominal value as one of this many, which can only bring points nearer.
TREE_LEVELS = 4
# Below this many results, starting threads costs more than it saves.
THREADED_CELLS = 12_000


def fast_power(power: float) -> float:
    """The nearest power that needs no pow(), and never measures more than `power` does."""
    return power if power == 1 else 2.0 if power <= 2 else math.inf


class Tree:
    """SciPy's kd-tree on a norm's coordinates. It never measures more than the norm does."""

    def __init__(self, metric: Norm, points: Array) -> None:
        self._metric, self._power = metric, fast_power(metric.power)
        self._tree: Any = cKDTree(self._placed(points), LEAF_SIZE, balanced_tree=False, compact_nodes=False)

    @property
    def root(self) -> Any:
        return self._tree.tree

    def nearest(self, queries: Array, width: int) -> tuple[Array, Array]:
        """(m, width) points, and for each query a distance that no other point is within."""
        distance, point = self.query(queries, width)
        return point, distance[:, -1] / SLACK - self._metric.rounding(queries)

    def query(self, queries: Array, width: int) -> tuple[Array, Array]:
        """(m, width) distances by the `fast_power`, up to rounding, and their points."""
        workers = -1 if len(queries) * width > THREADED_CELLS and not in_pool() else 1
        distance, point = self._tree.query(self._placed(queries), width, p=self._power, workers=workers)
        return distance.reshape(-1, width), point.reshape(-1, width)

    def _placed(self, x: Array) -> Array:
        coordinates = self._metric.coordinates(x)
        if not self._metric.nominal.any():
            return coordinates
        buckets = np.floor(x[:, self._metric.nominal]) % TREE_LEVELS
        one_hot = (buckets[:, :, None] == np.arange(TREE_LEVELS)).reshape(len(x), -1)
        return np.hstack([coordinates, one_hot * 0.5 ** (1 / self._power)])
