"""Exact neighbour search. A method only shortlists; one piece of code then measures and sorts.

That is why the methods give identical answers.
"""

from collections.abc import Iterator
from enum import Enum

import numpy as np

from knnstudio.engine.arrays import BLOCK_CELLS, Array, blocks
from knnstudio.engine.metrics.fitted import FittedMetric, norm
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.parallel import once
from knnstudio.engine.params import TIE
from knnstudio.engine.search.brute import Brute
from knnstudio.engine.search.kdtree import TREE_LEVELS, Tree, fast_power
from knnstudio.engine.search.projected import Projected

Found = Iterator[tuple[Array, Neighbours]]

# With few columns, NumPy is far quicker column by column than row by row.
FEW_COLUMNS = 6
# Up to this many columns, each pair's difference is whitened. Beyond, only that of a pair which is nearer
# than this share of its way from the centre.
FEW_WHITENED, NEAR = 32, 0.125


class Method(Enum):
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
    return {
        Method.TREE: 300 * visits * growth + 80 * k,
        Method.BRUTE: points * per_point + 60 * k,
    }


class Search:
    def __init__(
        self, space: FittedMetric, points: Array, counts: Array | None, method: Method | None = None
    ) -> None:
        """`points` (u, p) are distinct rows, with `counts` rows at each (None: one)."""
        self.space = space
        self.points = points
        self._counts = counts
        self._method = method

    def method_for(self, k: int) -> Method:
        if self._method:
            return self._method
        costs = query_nanoseconds(len(self.points), self.space.nominal, self.space.power, k)
        return min(costs, key=lambda method: costs[method])

    def neighbours(self, queries: Array, k: int) -> Found:
        """Yield (queries' indices, their neighbours) in blocks, in no particular order."""
        rows = np.arange(len(queries))
        if self._method is None and 2 * self.points_for(k) > len(self.points):
            return self._among_all(queries, rows)
        if self.method_for(self.points_for(k)) is Method.TREE:
            plain = self.space.power == fast_power(self.space.power)
            return self._by_tree(queries, rows, k, self.points_for(k) + 1 + (0 if plain else 4 + k // 3))
        return self._by_brute_force(queries, k)

    def uncounted(self) -> "Search":
        """The same search, on the same tree, with each distinct point taken as one row."""
        return self if self._counts is None else _Uncounted(self)

    def points_for(self, k: int) -> int:
        """About how many points hold k rows."""
        return k if self._counts is None else min(k, 1 + int(k / self._typical_count))

    def _among_all(self, queries: Array, rows: Array) -> Found:
        everything = np.arange(len(self.points))
        for part in blocks(len(rows), len(everything)):
            points = np.broadcast_to(everything, (part.stop - part.start, len(everything)))
            yield rows[part], self._settle(queries[rows[part]], points)

    def _by_brute_force(self, queries: Array, k: int) -> Found:
        brute = (
            self._projected if Projected.suits(self.space, len(self.points), len(queries), k) else self._brute
        )
        for rows, points in brute.shortlists(queries, k):
            for part in blocks(*points.shape):
                yield rows[part], self._settle(queries[rows[part]], points[part])

    def _by_tree(self, queries: Array, rows: Array, k: int, width: int) -> Found:
        """Widen the search only for the queries whose last place may be tied with an unseen point."""
        while len(rows) and width < len(self.points):
            unfinished = []
            for part in blocks(len(rows), width * max(1, self.points.shape[1] // 2)):
                asked = queries[rows[part]]
                points, horizon = self.tree.nearest(asked, width)
                found = self._settle(asked, points)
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

    def _settle(self, queries: Array, points: Array) -> Neighbours:
        """Measure the shortlisted points exactly, and sort them."""
        many_whitened = self.space.whitening is not None and queries.shape[1] > FEW_WHITENED
        distance = (self._measure_whitened if many_whitened else self._measure)(queries, points)
        count = None if self._counts is None else self._counts.take(points, mode="clip")
        if (points[:, -1] == len(self.points)).any():
            padding = points == len(self.points)
            distance[padding] = np.inf
            points = np.where(padding, -1, points)
            count = None if count is None else count * ~padding
        return in_order(Neighbours(distance, points, count))

    def _measure(self, queries: Array, points: Array) -> Array:
        distance = np.empty(points.shape)
        for part in blocks(len(points), points.shape[1] * queries.shape[1], 2 * BLOCK_CELLS):
            raw = self.gather(points[part])
            raw -= queries[part, None, :]
            distance[part] = self.space.lengths(raw)
        return distance

    def _measure_whitened(self, queries: Array, points: Array) -> Array:
        """Whiten each row, not each pair. Only near pairs lose digits that way, and are measured again."""
        distance = self._whitened._measure(self.space.coordinates(queries), points)
        reach = norm((queries - self.space.centre) * self.space.scale, 2)
        query, column = np.nonzero(distance < NEAR * reach[:, None])
        for part in blocks(len(query), queries.shape[1]):
            pairs = query[part], column[part]
            distance[pairs] = self._measure(queries[query[part]], points[pairs][:, None])[:, 0]
        return distance

    def gather(self, points: Array) -> Array:
        """(m, width, p): a fresh copy of these points' features."""
        if self.points.shape[1] > FEW_COLUMNS:
            return self.points.take(points, axis=0, mode="clip")
        return np.moveaxis(self._columns.take(points, axis=1, mode="clip"), 0, -1)

    @once
    def _typical_count(self) -> float:
        return 1.0 if self._counts is None else float(np.median(self._counts))

    @once
    def _columns(self) -> Array:
        return np.ascontiguousarray(self.points.T)

    @once
    def _whitened(self) -> "Search":
        coordinates = self.space.coordinates(self.points)
        return Search(
            FittedMetric(coordinates, 2.0, self.space.nominal, np.ones(len(coordinates.T))), coordinates, None
        )

    @once
    def tree(self) -> Tree:
        return Tree(self.space, self.points, gridded=self._method is None)

    @once
    def _brute(self) -> Brute:
        return Brute(self.space, self.points)

    @once
    def _projected(self) -> Projected:
        return Projected(self.space, self.points)


class _Uncounted(Search):
    def __init__(self, counted: Search) -> None:
        super().__init__(counted.space, counted.points, None)
        self._counted = counted

    @once
    def tree(self) -> Tree:
        return self._counted.tree


def in_order(found: Neighbours) -> Neighbours:
    distance, count = found.distance, found.count
    if not (distance[:, 1:] < distance[:, :-1]).any():
        return found
    order = np.argsort(distance, axis=1) + distance.shape[1] * np.arange(len(found))[:, None]
    return Neighbours(
        distance.take(order), found.point.take(order), None if count is None else count.take(order)
    )


def _kth_distance(found: Neighbours, k: int) -> Array:
    """Infinite where the list holds fewer than k rows."""
    if found.count is None:
        return found.distance[:, k - 1]
    return np.where(np.cumsum(found.count, axis=1) >= k, found.distance, np.inf).min(axis=1)
