from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import cKDTree

from knnstudio.engine.estimator import Knn
from knnstudio.engine.explanation import explain
from knnstudio.engine.maps import contours
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.metrics.definitions import Mahalanobis, Manhattan, Metric
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling, Standard
from tests import reference
from tests.samples import random_sample

FLAT = Plane.along((0, 1), np.zeros(2))


@pytest.mark.parametrize("model", [Params(), Params(Manhattan(), scaling=Standard()), Params(Mahalanobis())])
def test_voronoi_borders_are_equally_far_from_two_points(model):
    x = np.random.default_rng(2).standard_normal((30, 2)) @ [[1, 0.4], [0, 0.5]]
    knn, grid = Knn(Sample.numeric(x, x[:, 0]), model), Grid(-2, 2, -2, 2, 300, 300)
    vertices = drain(contours.voronoi(knn, FLAT, grid))
    vertices = vertices[~np.isnan(vertices[:, 0])][::20]
    nearest = np.sort([reference.distances(x, knn.sample.categorical, v, model) for v in vertices], axis=1)
    assert len(vertices) > 200
    assert (nearest[:, 1] - nearest[:, 0]).max() < 3 * knn.metric.lengths(np.array([grid.cell]) * [1, -1])[0]


@pytest.mark.parametrize(
    ("points", "walls"),
    [([0], []), ([0, 0], []), ([0, 1], [0.5]), ([-1, 0, 0, 1], [-0.5, 0.5])],
)
def test_voronoi_cells_of_few_collinear_and_duplicate_points(points, walls):
    x = np.column_stack([points, np.zeros(len(points))])
    vertices = drain(
        contours.voronoi(Knn(Sample.numeric(x, x[:, 0]), Params()), FLAT, Grid(-2, 2, -2, 2, 80, 80))
    )
    vertices = vertices[~np.isnan(vertices[:, 0])]
    assert np.unique(vertices[:, 0].round(9)).tolist() == walls
    assert not walls or (vertices[:, 1].min() <= -2 and vertices[:, 1].max() >= 2)


@pytest.mark.parametrize("scaling", Scaling.all(), ids=str)
@pytest.mark.parametrize(
    "metric", [m for m in Metric.all() if not (m.only_matches or m.needs_images)], ids=str
)
def test_the_neighbourhoods_outline_is_at_the_kth_distance(metric, scaling):
    sample = random_sample(np.random.default_rng(0), 50, 2, 0)
    model = Params(metric, scaling=scaling)
    knn, place = Knn(sample, model), np.array([0.2, -0.1])
    radius = explain(knn, place, 7).distance[-1]
    outline = contours.neighbourhood(knn.metric, FLAT, place, radius)
    assert radius == pytest.approx(
        np.sort(reference.distances(sample.x, sample.categorical, place, model))[6]
    )
    closed = outline[np.abs(outline).max(axis=1) < 50]  # a wedge has no end
    points = knn.metric.embed(np.vstack([place, closed]))
    measured = knn.metric.reported(knn.metric.between(points[:1, None], points[None, 1:]))
    assert measured.max() <= radius * (1 + 1e-9) and np.isclose(measured, radius, rtol=1e-4).sum() > 270


def test_the_trees_splits_leave_no_crowded_cell():
    sample = random_sample(np.random.default_rng(0), 200, 2, 0)
    knn = Knn(replace(sample, x=sample.x * [1, 500] + 7), Params(scaling=Standard()))
    cuts = contours.tree_splits(knn, FLAT, Grid(0, 14, -3000, 3000, 9, 9)).reshape(-1, 3, 2)
    assert len(cuts) >= 200 // 16
    assert np.isclose(cuts[:, 0], cuts[:, 1]).sum(axis=1).tolist() == [1] * len(cuts)
    # The first cut halves the widest side of the points' box, in scaled units.
    axis = np.argmax(np.ptp(sample.x, axis=0) / sample.x.std(axis=0))
    assert cuts[0, 0, axis] == pytest.approx((knn.sample.x.min(axis=0) + knn.sample.x.max(axis=0))[axis] / 2)


def test_chaining_keeps_every_segment_of_a_border():
    labels = np.random.default_rng(0).integers(3, size=(6, 6)).repeat(5, axis=0).repeat(5, axis=1)
    loose = contours.borders(labels, Grid(0, 1, 0, 1, 30, 30))

    def segments(vertices):
        pairs = np.stack([vertices[:-1], vertices[1:]], axis=1)
        return sorted(sorted(pair) for pair in pairs[~np.isnan(pairs).any(axis=(1, 2))].tolist())

    joined = contours.chained(loose)
    assert segments(joined) == segments(loose)
    assert np.isnan(joined).sum() < np.isnan(loose).sum() / 5


def test_smooth_boundaries_are_drawn_once_between_three_classes():
    grid, centres = Grid(-2, 2, -2, 2, 100, 100), np.array([[0, 1], [1, -1], [-1, -1.0]])
    vertices = contours.decision_boundary(-((grid.centres()[:, None] - centres) ** 2).sum(axis=2), grid)
    steps = np.linalg.norm(np.diff(vertices, axis=0), axis=1)
    nearest = cKDTree(centres).query(vertices[~np.isnan(vertices[:, 0])], 2)[0]
    assert np.abs(nearest[:, 0] - nearest[:, 1]).max() < 0.05
    assert np.nansum(steps) == pytest.approx(1.75 + 2 * 5**0.5, abs=0.3)


@pytest.mark.parametrize("scaling", Scaling.all(), ids=str)
def test_the_drawn_splits_divide_the_points_as_the_tree_does(scaling):
    x = np.exp(np.random.default_rng(0).standard_normal((200, 2))) * [1, 50]
    knn = Knn(Sample.numeric(x, x[:, 0]), Params(scaling=scaling))
    swapped, root = Plane.along((1, 0), np.zeros(2)), knn.search.tree.root
    first, last = contours.tree_splits(knn, swapped, Grid(0, 2000, 0, 40, 9, 9))[:2]
    assert [first[root.split_dim], last[root.split_dim]] == pytest.approx(
        [0, (2000, 40)[root.split_dim]], abs=1e-9
    )
    assert (x[:, root.split_dim] < first[1 - root.split_dim]).sum() == root.lesser.children
