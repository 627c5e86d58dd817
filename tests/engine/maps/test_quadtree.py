from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.quadtree import prediction_map
from knnstudio.engine.maps.slices import reduced
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling
from knnstudio.engine.weights import Weighting
from tests.samples import models, random_sample, seeds

FLAT = Plane.along((0, 1), np.zeros(2))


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
        random.choice([2, 2, 4, 7]),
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


@pytest.mark.parametrize("scaling", Scaling.all(), ids=str)
@pytest.mark.parametrize("weights", Weighting.all(), ids=str)
def test_a_map_far_beyond_two_points_is_exact(scaling, weights):
    knn = Knn(
        Sample.numeric(np.eye(2).cumsum(axis=0), np.arange(2.0)), Params(scaling=scaling, weights=weights)
    )
    assert_map_is_direct(knn, 1, FLAT, Grid(-1e4, 1e4, -1e4, 1e4, 96, 96), False)
