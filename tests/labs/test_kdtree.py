from dataclasses import replace

import numpy as np
import pytest

from knnstudio.data.generators import generate
from knnstudio.engine.explanation import explain
from knnstudio.engine.metrics.definitions import Metric
from knnstudio.engine.params import Params
from knnstudio.engine.scaling import Scaling
from knnstudio.labs.kdtree import KdtreeSettings, simulation
from knnstudio.study.data_split import DataSplit, fitted
from knnstudio.study.study import Study
from tests.awkward import AWKWARD
from tests.labs.common import recipe_of, results

CLOUD = generate(recipe_of("scales", n=90))
LATTICE = replace(CLOUD, x=np.random.default_rng(0).integers(7, size=(90, 2)).astype(float))
PLACES = [(0.5, 0.5), (0, 1), (0.31, 0.77)]


def checked(study, leaf_size, place):
    """The search, once it has found the engine's neighbours and accounted for every point."""
    settings = KdtreeSettings(leaf_size=leaf_size, across=place[0], up=place[1])
    search = results(simulation.requests(study.with_setting("labs.kdtree", settings)))["search"]
    why = explain(fitted(DataSplit.of(study), study.model), search.query, study.k)
    assert sorted(search.best) == sorted(why.rows)
    assert search.radius == pytest.approx(why.distance[-1], rel=1e-8, abs=0)
    rows = np.append(search.rows(pruned=False), search.rows(pruned=True))
    assert sorted(rows) == list(range(len(search.tree.points)))
    radii = [visit.radius for visit in search.visits]
    assert radii == sorted(radii, reverse=True)
    assert all((visit.gap > visit.radius) == visit.pruned for visit in search.visits)
    return search


@pytest.mark.parametrize("scaling", Scaling.all(), ids=str)
@pytest.mark.parametrize("metric", [metric for metric in Metric.all() if metric.is_norm], ids=str)
def test_the_search_finds_the_engines_neighbours_ties_included(metric, scaling):
    for dataset in (CLOUD, LATTICE):
        for k, leaf_size in ((1, 1), (7, 4), (90, 16)):
            for place in PLACES:
                study = replace(Study.of(dataset), k=k, model=Params(metric, scaling=scaling))
                assert bool(checked(study, leaf_size, place).cells(pruned=True)) == (k < 90)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_is_searched_or_has_an_obstacle_that_can_be_cleared(name):
    study = AWKWARD[name]
    for _ in range(2):
        study = obstacle.fix(study) if (obstacle := simulation.obstacle(study)) else study
    checked(study, 3, PLACES[2])


def test_each_split_halves_its_cell_and_each_cell_holds_its_points():
    tree = checked(Study.of(CLOUD), 4, PLACES[0]).tree
    for number, cell in enumerate(tree.splits):
        lesser, greater = tree.cells[2 * number + 1 : 2 * number + 3]
        assert abs(len(lesser.rows) - len(greater.rows)) <= 1 and len(cell.rows) > 4
        assert sorted([*lesser.rows, *greater.rows]) == sorted(cell.rows)
    for cell in tree.cells:
        assert ((cell.box[0] <= tree.points[cell.rows]) & (tree.points[cell.rows] <= cell.box[1])).all()
        assert cell.lesser or len(cell.rows) <= 4
