"""The search under a norm, which shortlists by a kd-tree or by brute force, whichever is quicker."""

from enum import Enum

import numpy as np

from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.metrics.fitted import Norm, norm
from knnstudio.engine.neighbours import TIE, Neighbours
from knnstudio.engine.parallel import locked_cached_property
from knnstudio.engine.search.brute import Brute
from knnstudio.engine.search.exhaustive import Found, Search
from knnstudio.engine.search.kdtree import TREE_LEVELS, Tree, fast_power

# Up to this many columns, each pair's difference is whitened. Beyond, only that of a pair which is nearer
# than this share of its way from the centre.
FEW_WHITENED, NEAR = 32, 0.125


class Method(Enum):
    """A way to shortlist neighbours."""

    TREE = "kd-tree"
    BRUTE = "brute force"


def query_nanoseconds(points: int, nominal: Array, power: float, k: int) -> dict[Method, float]:
    """A rough cost of one query by each method, fitted to timings on Gaussian data."""
    products, plain = power == 2, power == fast_power(power)
    per_point = 0.55 + (0.025 if products else 0.2 if plain else 0.5) * len(nominal)
    widening = 1 if plain else 4  # the tree measures by another power, and has to search again
    dimensions = min(len(nominal) + int(nominal.sum()) * (TREE_LEVELS - 1), 60)
    visits = (1.85 if products else 2.2) ** (dimensions - 2) * k**0.35 * widening
    growth = max(1, points / 8000) ** (0.055 * min(dimensions, 10))
    return {Method.TREE: 300 * visits * growth + 80 * k, Method.BRUTE: points * per_point + 60 * k}


class IndexedSearch(Search):
    """A search that measures only a shortlist for each query. A given `method` overrides the choice."""

    metric: Norm

    def __init__(
        self, metric: Norm, points: Array, counts: Array | None, method: Method | None = None
    ) -> None:
        super().__init__(metric, points, counts)
        self._method = method

    def method_for(self, k: int) -> Method:
        if self._method:
            return self._method
        costs = query_nanoseconds(len(self.points), self.metric.nominal, self.metric.power, k)
        return min(costs, key=lambda method: costs[method])

    def nearest(self, queries: Array, k: int) -> Found:
        if self._method is None and 2 * self.points_for(k) > len(self.points):
            return super().nearest(queries, k)
        if self.method_for(self.points_for(k)) is Method.TREE:
            plain = self.metric.power == fast_power(self.metric.power)
            return self._by_tree(queries, k, self.points_for(k) + 1 + (0 if plain else 4 + k // 3))
        return self._by_brute_force(queries, k)

    def uncounted(self) -> "IndexedSearch":
        """The same search, on the same tree, with each distinct point taken as one row."""
        return self if self.counts is None else _Uncounted(self)

    def points_for(self, k: int) -> int:
        """About how many points hold k rows."""
        return k if self.counts is None else min(k, 1 + int(k / self._typical_count))

    def _by_brute_force(self, queries: Array, k: int) -> Found:
        for rows, points in self._brute.shortlists(queries, k):
            for part in blocks(*points.shape):
                yield rows[part], self._sorted(queries[rows[part]], points[part])

    def _by_tree(self, queries: Array, k: int, width: int) -> Found:
        """Widen the search only for the queries whose last place may be tied with an unseen point."""
        rows = np.arange(len(queries))
        while len(rows) and width < len(self.points):
            unfinished = []
            for part in blocks(len(rows), width * max(1, self.points.shape[1] // 2)):
                asked = queries[rows[part]]
                points, horizon = self.tree.nearest(asked, width)
                found = self._sorted(asked, points)
                complete = _kth_distance(found, k) * (1 + TIE) < horizon
                if complete.all():
                    yield rows[part], found
                    continue
                unfinished.append(rows[part][~complete])
                if complete.any():
                    yield rows[part][complete], found.take(complete)
            rows = np.concatenate([rows[:0], *unfinished])
            width = 2 * width + 4
        yield from self._among_all(queries, rows)

    def _measure(self, queries: Array, points: Array) -> Array:
        if self.metric.whitening is None or queries.shape[1] <= FEW_WHITENED:
            return super()._measure(queries, points)
        # Whiten each row, not each pair. Only near pairs lose digits that way, and are measured again.
        distance = self._whitened._measure(self.metric.coordinates(queries), points)
        reach = norm((queries - self.metric.centre) * self.metric.scale, 2)
        query, column = np.nonzero(distance < NEAR * reach[:, None])
        for part in blocks(len(query), queries.shape[1]):
            pairs = query[part], column[part]
            distance[pairs] = super()._measure(queries[query[part]], points[pairs][:, None])[:, 0]
        return distance

    @locked_cached_property
    def _typical_count(self) -> float:
        return 1.0 if self.counts is None else float(np.median(self.counts))

    @locked_cached_property
    def _whitened(self) -> Search:
        coordinates = self.metric.coordinates(self.points)
        return Search(Norm.euclidean(coordinates), coordinates, None)

    @locked_cached_property
    def tree(self) -> Tree:
        return Tree(self.metric, self.points)

    @locked_cached_property
    def _brute(self) -> Brute:
        return Brute(self.metric, self.points)


class _Uncounted(IndexedSearch):
    def __init__(self, counted: IndexedSearch) -> None:
        super().__init__(counted.metric, counted.points, None)
        self._counted = counted

    @locked_cached_property
    def tree(self) -> Tree:
        return self._counted.tree


def _kth_distance(found: Neighbours, k: int) -> Array:
    """Infinite where the list holds fewer than k rows."""
    if found.count is None:
        return found.distance[:, k - 1]
    return np.where(np.cumsum(found.count, axis=1) >= k, found.distance, np.inf).min(axis=1)
