"""Neighbours under the tangent distance.

The rows nearest to a query, by the Euclidean distance between blurred images, are measured by their
tangent planes. The others keep that Euclidean distance, which is never the smaller, and so come after.
The shortlist doesn't depend on k, so one search still serves every k.
"""

from collections.abc import Iterator

import numpy as np

from knnstudio.engine.arrays import BLOCK_CELLS, Array, blocks
from knnstudio.engine.metrics.fitted import FittedMetric, Norm
from knnstudio.engine.metrics.tangent import Planes, blurred
from knnstudio.engine.neighbours import TIE, Neighbours
from knnstudio.engine.parallel import locked_cached_property
from knnstudio.engine.search.exhaustive import Found, Search
from knnstudio.engine.search.indexed import IndexedSearch, Method

# Ties extend it, and the query's exact copies take no place in it. So leaving a row out equals a fit without.
SHORTLIST = 150


class TangentSearch(Search):
    """The search under the tangent distance. `method` is that of its Euclidean shortlists."""

    def __init__(
        self, metric: FittedMetric, points: Array, counts: Array | None, method: Method | None
    ) -> None:
        super().__init__(metric, points, counts)
        self._method = method

    def nearest(self, queries: Array, k: int) -> Found:
        for part in blocks(len(queries), queries.shape[1], 8 * BLOCK_CELLS):
            images = self._blurred(queries[part])
            for rows, found, reach in self._shortlists(images, k):
                width = int((found.distance <= reach[:, None]).sum(axis=1).max())
                for few in blocks(len(rows), width * max(images.shape[1], 256), 12 * BLOCK_CELLS):
                    lists = self._measured(images[rows[few]], found.take(few), reach[few], width)
                    yield part.start + rows[few], lists

    def _shortlists(self, images: Array, k: int) -> Iterator[tuple[Array, Neighbours, Array]]:
        """Yield (queries' indices, their Euclidean neighbours, how far each one's shortlist reaches)."""
        asked, depth = np.arange(len(images)), max(k, SHORTLIST + 1)
        while len(asked):
            unfinished, deepest = [], depth
            for rows, found in self._euclidean.nearest(images[asked], min(depth, self.rows)):
                count = np.isfinite(found.distance) if found.count is None else found.count
                needed = np.minimum(SHORTLIST + (count * (found.distance == 0)).sum(axis=1), self.rows)
                complete = needed <= depth
                last = (np.cumsum(count, axis=1) >= needed[:, None]).argmax(axis=1)
                reach = found.at(found.distance, last[:, None])[:, 0] * (1 + TIE)
                if complete.any():
                    yield asked[rows[complete]], found.take(complete), reach[complete]
                unfinished.append(asked[rows[~complete]])
                deepest = max(deepest, int(needed.max()))
            asked, depth = np.concatenate(unfinished), deepest

    def _measured(self, images: Array, found: Neighbours, reach: Array, width: int) -> Neighbours:
        distance = found.distance.copy()
        nearest = distance[:, :width]
        listed = nearest <= reach[:, None]
        # Any point will do in the places that a shorter list leaves unused.
        points, gaps = found.point[:, :width] * listed, np.where(listed, nearest, 0)
        np.copyto(nearest, self._planes.distances(images, points, gaps), where=listed)
        return Neighbours(distance, found.point, found.count).sorted()

    def _blurred(self, x: Array) -> Array:
        return blurred(x - self._level)

    @locked_cached_property
    def _level(self) -> float:
        """A typical pixel. Measuring from it keeps the precision of pixels far from zero."""
        return float(np.median(self.metric.centre))

    @locked_cached_property
    def _euclidean(self) -> Search:
        images = self._blurred(self.points)
        return IndexedSearch(Norm.euclidean(images), images, self.counts, self._method)

    @locked_cached_property
    def _planes(self) -> Planes:
        return Planes(self._euclidean.points)
