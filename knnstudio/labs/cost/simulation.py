"""What a query costs by the kd-tree and by brute force, timed on Gaussian points."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import fit_metric
from knnstudio.engine.metrics.fitted import Norm, norm
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.search.indexed import IndexedSearch, Method
from knnstudio.engine.search.kdtree import THREADED_CELLS
from knnstudio.labs.monte_carlo import Requests, paced, plain_norm
from knnstudio.labs.obstacles import k_above
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.study import Study

NS = (100, 300, 1000, 3000, 10_000, 30_000, 100_000)
PS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
LARGEST_K = 500
METHODS = (Method.TREE, Method.BRUTE)
ROUNDS = 10
FEWEST_QUERIES, MOST_QUERIES = 12, 600
BATCH_SECONDS = 0.003

Clock = Callable[[], float]


def obstacle(study: Study) -> Advice | None:
    return k_above(study, LARGEST_K, f"this lab times searches for up to {LARGEST_K} neighbours")


def requests(study: Study) -> Requests:
    own, shared = study.labs.cost, (plain_norm(study.model), study.k, study.labs.seed)
    return {"by_n": (against_n, own.p, *shared), "by_p": (against_p, own.n, *shared)}


@dataclass(frozen=True, eq=False)
class Timings:
    """The cost of a query at each size of data.

    seconds: (sizes, METHODS), the best so far. NaN is not measured, or has n below k.
    visited: the share of the points that lie in the tree's cells within reach of a query.
    """

    model: Params
    k: int
    ns: Array
    ps: Array
    seconds: Array
    visited: Array

    @property
    def varied(self) -> Array:
        return self.ns if self.ns[0] != self.ns[-1] else self.ps

    @property
    def tree_wins(self) -> Array:
        """At each size that has been timed."""
        tree, brute = self.seconds[~np.isnan(self.seconds).any(axis=1)].T
        return tree < brute

    @property
    def crossing(self) -> float | None:
        """The n or p at which the lead changes hands for the last time."""
        timed = ~np.isnan(self.seconds).any(axis=1)
        changes = np.flatnonzero(np.diff(self.tree_wins))
        if not len(changes):
            return None
        pair = slice(changes[-1], changes[-1] + 2)
        before, after = np.abs(np.diff(np.log(self.seconds[timed][pair]), axis=1)[:, 0])
        low, high = self.varied[timed][pair]
        return float(low * (high / low) ** (before / (before + after)))


def against_n(p: int, model: Params, k: int, seed: int, clock: Clock = time.perf_counter) -> Steps[Timings]:
    return _timings(np.array(NS), np.full(len(NS), p), model, k, seed, clock)


def against_p(n: int, model: Params, k: int, seed: int, clock: Clock = time.perf_counter) -> Steps[Timings]:
    return _timings(np.full(len(PS), n), np.array(PS), model, k, seed, clock)


def _timings(ns: Array, ps: Array, model: Params, k: int, seed: int, clock: Clock) -> Steps[Timings]:
    seconds, visited = np.full((len(ns), len(METHODS)), np.nan), np.full(len(ns), np.nan)
    # Few enough that the tree stays on one thread.
    most = max(FEWEST_QUERIES, min(MOST_QUERIES, THREADED_CELLS // (k + 1)))

    def timed(search: IndexedSearch, queries: Array) -> float:
        started = clock()
        for _ in search.neighbours(queries, k):
            pass
        return (clock() - started) / len(queries)

    def work() -> Steps[None]:
        random, searches = np.random.default_rng([seed, 6]), []
        for size in np.flatnonzero(ns > k):
            points, queries = (random.standard_normal((count, ps[size])) for count in (ns[size], most))
            metric, done = fit_metric(Sample.numeric(points, points[:, 0]), model), 0.3 * size / len(ns)
            assert isinstance(metric, Norm)
            for column, method in enumerate(METHODS):
                search = IndexedSearch(metric, points, None, method)
                timed(search, queries[:1])  # builds the index
                seconds[size, column] = timed(search, queries[:FEWEST_QUERIES])
                searches.append((size, column, search, queries))
                yield Progress(done)
                if method is Method.TREE and ns[0] == ns[-1]:
                    visited[size] = visited_share(search, queries[:FEWEST_QUERIES], k)
                    yield Progress(done)
        # Sizes take turns, so that a busy moment spoils only one round of each.
        for index, (size, column, search, queries) in enumerate(searches * ROUNDS):
            batch = queries[: max(FEWEST_QUERIES, int(BATCH_SECONDS / seconds[size, column]))]
            seconds[size, column] = min(seconds[size, column], timed(search, batch))
            yield Progress(0.3 + 0.7 * index / (ROUNDS * len(searches)))

    return (yield from paced(work(), lambda: Timings(model, k, ns, ps, seconds.copy(), visited.copy())))


def visited_share(search: IndexedSearch, queries: Array, k: int) -> float:
    """The share of the points whose leaf comes as near to a query as its k-th neighbour."""
    reach = np.empty(len(queries))
    for rows, found in search.neighbours(queries, k):
        reach[rows] = found.distance[:, k - 1]
    p = queries.shape[1]
    leaves, pending = [], [(search.tree.root, [-np.inf] * p, [np.inf] * p)]
    while pending:
        node, low, high = pending.pop()
        if (axis := node.split_dim) < 0:
            leaves.append((node.children, low, high))
        else:
            pending.append((node.lesser, low, [*high[:axis], node.split, *high[axis + 1 :]]))
            pending.append((node.greater, [*low[:axis], node.split, *low[axis + 1 :]], high))
    counts, lows, highs = map(np.array, zip(*leaves, strict=True))
    places = search.metric.coordinates(queries)[:, None]
    gaps = norm(places - np.clip(places, lows, highs), search.metric.power)
    return float(((gaps <= reach[:, None]) * counts).sum(axis=1).mean() / counts.sum())
