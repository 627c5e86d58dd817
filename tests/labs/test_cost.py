import numpy as np
import pytest

from knnstudio.engine.metrics.fitted import Norm
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.search.exhaustive import Search
from knnstudio.engine.search.indexed import IndexedSearch, Method
from knnstudio.engine.search.kdtree import LEAF_SIZE
from knnstudio.labs.cost import simulation as cost


class Meter:
    """A clock that moves only while a search runs, by a known price for each query."""

    def __init__(self, monkeypatch, price):
        self.now, search = 0.0, Search.neighbours

        def charged(searching, queries, k):
            self.now += len(queries) * price(searching.method_for(k), *searching.points.shape)
            return search(searching, queries, k)

        monkeypatch.setattr(Search, "neighbours", charged)
        monkeypatch.setattr(cost, "ROUNDS", 1)

    def __call__(self):
        return self.now


def price(method, n, p):
    return 1e-5 * p**2 if method is Method.TREE else 1e-7 * n


def test_times_are_per_query_and_cross_where_the_prices_do(monkeypatch):
    clock = Meter(monkeypatch, price)
    by_p, by_n = (
        drain(cost.against_p(2500, Params(), 5, 0, clock)),
        drain(cost.against_n(2, Params(), 5, 0, clock)),
    )
    np.testing.assert_allclose(by_p.seconds, [[1e-5 * p**2, 2.5e-4] for p in cost.PS])
    assert by_p.crossing == pytest.approx(5) and not by_p.tree_wins[-1]
    assert by_n.crossing == pytest.approx(400) and by_n.tree_wins[-1]


def test_sizes_below_k_are_left_out(monkeypatch):
    found = drain(cost.against_n(1, Params(), 400, 0, Meter(monkeypatch, price)))
    assert np.array_equal(np.isnan(found.seconds[:, 0]), found.ns < 400)
    assert found.crossing is None and found.tree_wins.all()


def test_on_a_line_the_tree_visits_the_neighbours_and_the_rest_of_two_leaves():
    points, queries = np.random.default_rng(0).standard_normal((2, 2000, 1))
    search = IndexedSearch(Norm.euclidean(points), points, None, Method.TREE)
    assert 100 < 2000 * cost.visited_share(search, queries[:20], 100) < 100 + 2 * LEAF_SIZE
