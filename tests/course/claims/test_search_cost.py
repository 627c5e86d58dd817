"""Times depend on the computer, so these tests count points instead."""

from dataclasses import replace

import numpy as np
import pytest

from knnstudio.engine.estimator import fit_metric
from knnstudio.engine.params import Params
from knnstudio.engine.sample import Sample
from knnstudio.engine.search.indexed import IndexedSearch, Method
from knnstudio.labs.cost import simulation as cost
from knnstudio.labs.cost.wording import winner
from tests.course.claims.shown import Shown


@pytest.fixture(autouse=True)
def one_timing(monkeypatch):
    monkeypatch.setattr(cost, "ROUNDS", 0)


def search_of(n, p, method):
    points = np.random.default_rng(0).standard_normal((n, p))
    return IndexedSearch(fit_metric(Sample.numeric(points, points[:, 0]), Params()), points, None, method)


def test_in_few_dimensions_the_tree_measures_about_as_many_points_whatever_n_is():
    study = Shown("search-cost", 1).study
    queries = np.random.default_rng(1).standard_normal((30, study.labs.cost.p))
    few, many = (
        n * cost.visited_share(search_of(n, study.labs.cost.p, Method.TREE), queries, study.k)
        for n in (1000, 100_000)
    )
    assert few / 2 < many < 2 * few


def test_the_tree_rules_out_less_and_less():
    shown = Shown("search-cost", 2)
    assert 0.004 < shown.value("cost.visited_2") < 0.015 and shown.value("cost.visited_16") > 0.9
    assert shown.solution.accepts(100) and not shown.solution.accepts(50)


def test_the_quoted_winner_is_the_quicker_one():
    found = Shown("search-cost", 3).lab("by_p")
    seconds = np.column_stack([found.ps, np.full(len(found.ps), 7.0)])
    assert winner(replace(found, seconds=seconds)) == "brute force wins from p ≈ 7"
    assert winner(replace(found, seconds=seconds * (1, 10))) == "the tree wins throughout"


def test_both_searches_find_the_same_neighbours():
    queries, nearest = np.random.default_rng(1).standard_normal((20, 16)), np.empty((2, 20, 15))
    for index, method in enumerate(cost.METHODS):
        for rows, found in search_of(1000, 16, method).neighbours(queries, 15):
            nearest[index, rows] = found.point[:, :15]
    assert np.array_equal(*nearest)
