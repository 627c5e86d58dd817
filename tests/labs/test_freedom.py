import numpy as np
import pytest

from knnstudio.data.generators import generate, truth_of
from knnstudio.engine.metrics.definitions import Hamming, Metric
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling
from knnstudio.engine.weights import InverseDistance, Weighting
from knnstudio.labs.freedom import simulation as freedom
from knnstudio.labs.freedom.simulation import degrees_of_freedom
from tests.labs.common import ERRORS, recipe_of


def measured(generator, model, largest_k=100, **changes):
    recipe = recipe_of(generator, **changes)
    data = generate(recipe)
    return drain(
        degrees_of_freedom(Sample.numeric(data.x, data.y), truth_of(recipe), model, largest_k, 300, 0)
    )


def assert_near(estimate, expected):
    assert (np.abs(estimate.error - expected) < ERRORS * estimate.band).all()
    assert (estimate.band < 0.12 * np.asarray(expected)).all()


@pytest.mark.parametrize(
    ("generator", "n", "noise", "coefficients"),
    [("sine", 200, 3.0, 2), ("sine", 100, 0.0, 2), ("hills", 1500, 0.2, 3)],
)
def test_knn_has_n_over_k_and_least_squares_its_coefficients(generator, n, noise, coefficients):
    found = measured(generator, Params(), n=n, noise=noise)
    assert_near(found.knn, n / found.ks)
    assert_near(found.linear, coefficients)
    assert found.coefficients == coefficients and found.theory == pytest.approx(n / found.ks)


def test_inverse_distance_has_n_at_every_k():
    found = measured("sine", Params(weights=InverseDistance()))
    assert_near(found.knn, 200)
    assert (found.theory == 200).all()


def test_a_rows_fit_follows_its_own_target_by_one_over_k():
    found = measured("sine", Params(), 4)
    (slope, _), covariance = np.polyfit(found.targets, found.fits[:, 3], 1, cov=True)
    assert abs(slope - 1 / 4) < ERRORS * covariance[0, 0] ** 0.5 < 0.12


def test_lists_as_long_as_the_data_are_kept_for_fewer_rows(monkeypatch):
    monkeypatch.setattr(freedom, "MOST_NEIGHBOURS", 100 * 200)
    found = measured("sine", Params(Hamming()), 5)  # all other rows tie
    assert_near(found.knn, 200 / found.ks)


def test_equal_rows_share_their_freedom():
    levels = Sample(np.arange(60.0)[:, None] % 6, np.arange(60) % 2, np.array([True]), ("a", "b"))
    found = drain(degrees_of_freedom(levels, None, Params(), 10, 300, 0))
    assert found.repeats_rows and found.pure_noise
    assert_near(found.knn, 6)
    assert_near(found.linear, 6)


@pytest.mark.parametrize("weights", Weighting.all())
def test_only_equal_weights_have_as_few_as_n_over_k(weights):
    found = measured("sine", Params(weights=weights), 30)
    assert_near(found.knn, found.theory)
    assert ((found.theory > 1.001 * 200 / found.ks)[1:] != weights.is_uniform).all()


@pytest.mark.parametrize("scaling", Scaling.all())
@pytest.mark.parametrize("metric", [each for each in Metric.all() if not each.needs_images])
def test_n_over_k_holds_unless_rows_are_at_distance_0(metric, scaling):
    found = measured("sine", Params(metric, scaling=scaling), 5, n=100)
    assert (np.abs(found.knn.error - found.theory) < ERRORS * found.knn.band).all()
    assert found.repeats_rows != np.allclose(found.theory, 100 / found.ks)
