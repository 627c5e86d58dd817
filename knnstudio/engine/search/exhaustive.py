"""The plain search, which measures every pair. Faster ones only shortlist, and leave the measuring to it.

That is why all searches give identical answers.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knnstudio.engine.arrays import BLOCK_CELLS, Array, blocks
from knnstudio.engine.metrics.fitted import FittedMetric
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.parallel import locked_cached_property

# Blocks of (queries' indices, their neighbours), in no particular order.
Found = Iterator[tuple[Array, Neighbours]]

# With few columns, NumPy is far quicker column by column than row by row.
FEW_COLUMNS = 6


class Search:
    """The nearest of distinct `points` (u, p), which stand for `counts` rows each (None: one)."""

    def __init__(self, metric: FittedMetric, points: Array, counts: Array | None) -> None:
        self.metric, self.points, self.counts = metric, points, counts
        self.rows = len(points) if counts is None else int(counts.sum())

    def neighbours(self, queries: Array, k: int, *, next_row: bool = False) -> Found:
        """With `next_row`, each list goes on to the nearest row that is further than the k-th, if any is."""
        pending = {min(k + next_row, self.rows): [np.arange(len(queries))]}
        while pending:
            asked = np.sort(np.concatenate(pending.pop(depth := min(pending))))
            for rows, found in self.nearest(queries if len(asked) == len(queries) else queries[asked], depth):
                rows = rows if len(asked) == len(queries) else asked[rows]
                found = replace(found, distance=self.metric.reported(found.distance))
                if next_row and depth < self.rows and (tied := found.has_ties(k)).any():
                    within = np.full(len(found), k)
                    within[tied] = found.take(tied).rows_within(k)
                    # Depths double, so that one long tie doesn't lengthen every other list.
                    deeper = np.minimum(2 ** np.ceil(np.log2(within + 1)), self.rows).astype(int)
                    for each in np.unique(deeper[within >= depth]).tolist():
                        pending.setdefault(each, []).append(rows[(within >= depth) & (deeper == each)])
                    rows, found = rows[within < depth], found.take(within < depth)
                if len(rows):
                    yield rows, found

    def nearest(self, queries: Array, k: int) -> Found:
        """Lists that reach the k-th row and its ties, with distances as the metric measures them."""
        return self._among_all(queries, np.arange(len(queries)))

    def gather(self, points: Array) -> Array:
        """(m, width, p): a fresh copy of these points."""
        if self.points.shape[1] > FEW_COLUMNS:
            return self.points.take(points, axis=0, mode="clip")
        return np.moveaxis(self._columns.take(points, axis=1, mode="clip"), 0, -1)

    def _among_all(self, queries: Array, rows: Array) -> Found:
        everything = np.arange(len(self.points))
        for part in blocks(len(rows), len(everything)):
            points = np.broadcast_to(everything, (part.stop - part.start, len(everything)))
            yield rows[part], self._sorted(queries[rows[part]], points)

    def _sorted(self, queries: Array, points: Array) -> Neighbours:
        """Measure shortlists (m, width) exactly, and sort them. A short one is padded with len(points)."""
        distance = self._measure(queries, points)
        count = None if self.counts is None else self.counts.take(points, mode="clip")
        if (points[:, -1] == len(self.points)).any():
            padding = points == len(self.points)
            distance[padding] = np.inf
            points = np.where(padding, -1, points)
            count = None if count is None else count * ~padding
        return Neighbours(distance, points, count).sorted()

    def _measure(self, queries: Array, points: Array) -> Array:
        distance = np.empty(points.shape)
        for part in blocks(len(points), points.shape[1] * queries.shape[1], 2 * BLOCK_CELLS):
            distance[part] = self.metric.between(queries[part, None, :], self.gather(points[part]))
        return distance

    @locked_cached_property
    def _columns(self) -> Array:
        return np.ascontiguousarray(self.points.T)
