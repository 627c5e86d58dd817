import numpy as np
import pytest
from hypothesis import given

from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.step_function import fitted_line
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.weights import InverseDistance
from tests import reference
from tests.samples import models, random_sample, seeds

LINE = Plane.along((0,), np.zeros(1))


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


@given(seeds, models)
def test_the_line_follows_the_predictions_under_any_model(seed, model):
    random = np.random.default_rng(seed)
    sample, k = random_sample(random, 25, 1, 0), int(random.integers(1, 26))
    x, y = drain(fitted_line(Knn(sample, model), k, LINE, Grid(-2, 2, 0, 1, 60, 60)))
    single = np.flatnonzero((np.diff(x)[1:] > 0) & (np.diff(x)[:-1] > 0)) + 1  # a jump has two vertices
    assert y[single] == pytest.approx(
        reference.predict(sample, x[single, None], [k], model).ravel(), abs=1e-7
    )
