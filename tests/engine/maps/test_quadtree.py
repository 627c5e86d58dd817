from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial import cKDTree

from knnstudio.engine.estimator import Knn
from knnstudio.engine.explanation import explain
from knnstudio.engine.maps import contours
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.quadtree import prediction_map
from knnstudio.engine.maps.slices import reduced
from knnstudio.engine.maps.step_function import fitted_line
from knnstudio.engine.metrics.definitions import Mahalanobis, Manhattan, Metric
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling, Standard
from knnstudio.engine.weights import InverseDistance
from tests import reference
from tests.samples import models, random_sample, seeds

FLAT = Plane.along((0, 1), np.zeros(2))
LINE = Plane.along((0,), np.zeros(1))


def assert_map_is_direct(knn, k, plane, grid, confidence):
    flat_knn, flat_plane = reduced(knn, plane)
    found = drain(prediction_map(flat_knn, k, flat_plane, grid, confidence=confidence))
    direct = drain(knn.predict(plane.rows_at(grid.centres()), k, probabilities=True))
    np.testing.assert_allclose(found.value.ravel(), direct.value, rtol=0, atol=1e-8)
    if confidence and knn.sample.classes:
        np.testing.assert_allclose(
            found.confidence.ravel(), direct.probabilities.max(axis=1), rtol=0, atol=1e-8
        )


@settings(max_examples=200)
@given(seeds, models)
def test_every_cell_equals_a_direct_prediction(seed, model):
    random = np.random.default_rng(seed)
    n, p, class_count = (
        random.choice([1, 2, 7, 60, 400]),
        random.choice([2, 2, 4]),
        random.choice([0, 2, 2, 6]),
    )
    categorical = 0 if model.metric.needs_numbers or p == 2 else random.choice([0, 1])
    sample = random_sample(random, n, p, class_count, random.choice([None, None, 12]), categorical)
    if class_count and random.random() < 0.7:  # regions, so that tiles are proven
        sample = replace(sample, y=(np.argsort(np.argsort(sample.x[:, -1])) * class_count // n))
    plane = Plane.along((p - 1, p - 2), sample.x[0])
    if p > 2 and random.random() < 0.4:
        plane = Plane(sample.x[0], random.standard_normal((2, p)) * ~sample.categorical)
    middle = sample.x[0, [p - 1, p - 2]] - plane.origin[[p - 1, p - 2]]
    reach = random.choice([0.01, 0.8, 3, 1e4]) * np.array([1, random.choice([1, 0.3])])
    grid = Grid(
        middle[0] - reach[0], middle[0] + reach[0], middle[1] - reach[1], middle[1] + reach[1], 75, 43
    )
    k = int(min(n, random.choice([1, 2, 4, 15, 50, 400])))
    assert_map_is_direct(Knn(sample, model), k, plane, grid, random.random() < 0.3)


@pytest.mark.parametrize(("n", "k"), [(200, 15), (200, 2), (10_000, 15)])
def test_a_full_size_map_is_exact(n, k):
    random = np.random.default_rng(n)
    x = random.standard_normal((n, 2))
    sample = Sample.numeric(x, 1 * (x[:, 0] + random.standard_normal(n) > np.sin(x[:, 1])), ("a", "b"))
    assert_map_is_direct(Knn(sample, Params()), k, FLAT, Grid(-3, 3, -3, 3, 512, 512), False)


@settings(max_examples=40)
@given(seeds, models)
def test_a_map_of_thousands_of_points_is_exact(seed, model):
    random = np.random.default_rng(seed)
    sample = random_sample(random, 4000, 2, random.choice([0, 2, 6]), random.choice([None, 90]))
    if sample.classes and random.random() < 0.7:  # regions with strays, so that tiles are proven
        regions = np.argsort(np.argsort(sample.x[:, 0])) * len(sample.classes) // len(sample)
        sample = replace(sample, y=np.where(random.random(len(sample)) < 0.1, sample.y, regions))
    (left, bottom), (right, top) = sample.x.min(axis=0), sample.x.max(axis=0)
    grid = Grid(left, right, bottom, top, 130, 100)
    assert_map_is_direct(Knn(sample, model), random.choice([1, 15]), FLAT, grid, random.random() < 0.3)


@settings(max_examples=60)
@given(seeds, models)
def test_a_map_of_a_lattice_is_exact_where_whole_areas_tie(seed, model):
    random = np.random.default_rng(seed)
    sample = random_sample(random, random.choice([40, 300]), 2, random.choice([0, 2, 8]), levels=5)
    shift = random.choice([0, 0, 1e3, 1e6])
    sample = replace(sample, x=sample.x + shift)
    grid = Grid(*(shift + np.array([4.595, 5.235, 4.595, 5.235])), 64, 64)  # some pixels fall on points
    assert_map_is_direct(Knn(sample, model), random.choice([1, 2, 6, 15]), FLAT, grid, random.random() < 0.3)


def test_a_map_is_exact_when_zoomed_in_far_from_the_origin():
    sample = random_sample(np.random.default_rng(0), 80, 2, 2)
    sample = replace(sample, x=1e9 + 1e-4 * sample.x)
    assert_map_is_direct(
        Knn(sample, Params()), 3, FLAT, Grid(1e9, 1e9 + 1e-4, 1e9, 1e9 + 1e-4, 96, 96), False
    )


@given(seeds)
def test_the_step_function_is_exact_between_its_jumps(seed):
    random = np.random.default_rng(seed)
    sample, k = random_sample(random, 40, 1, 0, random.choice([None, 15])), int(random.integers(1, 41))
    low, high = sample.x.min() - 0.2, sample.x.max() + 0.2
    x, y = drain(fitted_line(Knn(sample, Params()), k, LINE, Grid(low, high, 0, 1, 100, 100)))
    asked = random.uniform(low, high, 60)
    assert np.interp(asked, x, y) == pytest.approx(
        reference.predict(sample, asked[:, None], [k], Params())[:, 0]
    )


def test_a_weighted_line_passes_through_the_points():
    sample = random_sample(np.random.default_rng(0), 30, 1, 0)
    knn = Knn(sample, Params(weights=InverseDistance()))
    x, y = drain(fitted_line(knn, 5, LINE, Grid(-4, 4, 0, 1, 100, 100)))
    assert np.interp(sample.x[:, 0], x, y) == pytest.approx(sample.y)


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
