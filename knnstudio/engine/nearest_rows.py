"""Exactly k nearest training rows for each query. Among tied rows, the earlier come first."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.search.duplicates import Duplicates


def nearest_rows(knn: Knn, queries: Array, k: int) -> tuple[Array, Array]:
    """(m, k) distances and rows."""
    require_rows(k, len(knn.sample))

    @lru_cache(maxsize=8)
    def earliest(groups: Duplicates) -> Duplicates:
        """The first k rows of each group, in order."""
        order = np.argsort(groups.group_of, kind="stable")
        return replace(groups, order=order, counts=np.minimum(groups.counts, k))

    def listed(model: Knn, asked: Array, owner: Array, found: Neighbours) -> Iterator[tuple[Array, ...]]:
        distance, row = _first(found, earliest(model.duplicates), k)
        yield asked, distance[owner], row[owner]

    distances, rows = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)
    for asked, distance, row in knn.searched(queries, k, listed):
        distances[asked], rows[asked] = distance, row
    return distances, rows


def nearest_other_rows(knn: Knn, k: int) -> tuple[Array, Array]:
    """`nearest_rows` of each training row, without that row itself."""
    require_rows(k, len(knn.sample) - 1)
    distances, rows = nearest_rows(knn, knn.metric.training, k + 1)
    others = rows != np.arange(len(rows))[:, None]
    others[others.all(axis=1), -1] = False  # its earlier duplicates filled the list
    return distances[others].reshape(-1, k), rows[others].reshape(-1, k)


def _first(found: Neighbours, groups: Duplicates, k: int) -> tuple[Array, Array]:
    if found.count is None and not found.has_ties(k).any():
        return found.distance[:, :k], found.point[:, :k]
    first, end = found.tie_spans
    query, column = np.nonzero(np.arange(end.shape[1]) < found.at(end, found.columns_of(np.array([k]))))
    row, owner = groups.members(found.point[query, column])
    query, column = query[owner], column[owner]
    order = np.lexsort((row, first[query, column], query))
    chosen = order[np.searchsorted(query, np.arange(len(found)))[:, None] + np.arange(k)]
    # Tied distances may differ by rounding, and should still ascend.
    return np.sort(found.distance[query[chosen], column[chosen]], axis=1), row[chosen]
