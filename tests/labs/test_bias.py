from dataclasses import replace

import numpy as np
import pytest

from knnstudio.data.generators import GENERATORS
from knnstudio.engine.estimator import Knn
from knnstudio.engine.metrics.definitions import Manhattan, Metric, Tangent
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.scaling import Standard
from knnstudio.engine.weights import InverseDistance, Weighting
from knnstudio.labs import monte_carlo
from knnstudio.labs.bias.simulation import Experiment, spread, tradeoff
from tests.labs.common import ERRORS, mean_and_error, plain_test_errors, recipe_of

BY_DISTANCE = Params(weights=InverseDistance())


def experiment(generator, model=None, sets=100, fixed_x=False, seed=0, **recipe):
    return Experiment(recipe_of(generator, **recipe), model or Params(), sets, fixed_x, seed)


@pytest.mark.parametrize(
    ("generator", "model", "k"),
    [
        ("sine", Params(), 1),
        ("chirp", Params(), 30),
        ("hills", BY_DISTANCE, 10),
        ("mixture", Params(Manhattan()), 5),
        ("blobs", Params(), 40),
    ],
)
def test_the_parts_sum_to_an_independently_simulated_test_error(generator, model, k):
    runs = [drain(tradeoff(experiment(generator, model, 15, seed=seed), k)) for seed in range(10)]
    expected, its_error = mean_and_error(plain_test_errors(recipe_of(generator), model, k, 100, brier=True))
    for values in ([run.total[-1] for run in runs], [run.measured[-1] for run in runs]):
        found, error = mean_and_error(values)
        assert abs(found - expected) < ERRORS * np.hypot(error, its_error) < 0.12 * expected


def test_the_variance_is_noise_over_k_with_fixed_x_and_more_with_random_x():
    sets = 400
    fixed, random = (
        drain(tradeoff(experiment("sine", None, sets, fix, noise=0.5), 100)) for fix in (True, False)
    )
    # A variance has a relative error of √(2 / sets), and about n / 2k stretches of x are independent.
    error = np.sqrt(2 / sets / np.maximum(1, 200 / (2 * fixed.ks)))
    assert (np.abs(fixed.variance / (0.25 / fixed.ks) - 1) < ERRORS * error).all()
    assert random.variance[-1] / random.noise_over_k[-1] > 1 + ERRORS * error[-1]


def test_unequal_weights_leave_more_variance():
    found = drain(tradeoff(experiment("sine", BY_DISTANCE, fixed_x=True), 20))
    assert found.variance[-1] > 3 * found.noise_over_k[-1]


def test_at_k_equal_n_the_bias_is_the_whole_signal():
    found = drain(spread(experiment("sine", sets=200), 200))
    signal, sd = found.truth[:, 0], np.sqrt(3 / 200)  # y has variance 2 + 1
    assert np.abs(found.mean).max() < ERRORS * sd / np.sqrt(200)
    assert found.bias_squared == pytest.approx(signal**2, abs=4 * ERRORS * sd / np.sqrt(200))
    assert found.variance == pytest.approx(sd**2, rel=ERRORS * np.sqrt(2 / 200))


@pytest.mark.parametrize("metric", [metric for metric in Metric.all() if metric != Tangent()])
@pytest.mark.parametrize("weights", Weighting.all())
def test_the_fits_are_the_engines(metric, weights):
    setup = experiment("blobs", Params(metric, scaling=Standard(), weights=weights), 3, n=30)
    found, winners = drain(spread(setup, 4)), []
    for (sample, _), fits in zip(setup.training_sets(), found.fits, strict=True):
        expected = drain(Knn(sample, setup.model).predict(found.grid.centres(), 4, probabilities=True))
        np.testing.assert_allclose(fits, expected.probabilities, atol=1e-6)
        winners.append(expected.value)
    agreeing = np.eye(3)[winners].mean(axis=0).max(axis=1)
    np.testing.assert_allclose(found.instability, 1 - agreeing, atol=1e-12)
    np.testing.assert_allclose(found.variance, found.fits.var(axis=0, ddof=1).sum(axis=1), atol=1e-6)


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize(("n", "k"), [(1, 1), (70, 47)])
def test_the_histogram_counts_every_set(generator, n, k):
    found = drain(spread(experiment(generator, sets=4, n=n, noise=GENERATORS[generator].noise[0]), k))
    for shares in (0, 0.37, 1):
        assert found.point(shares, shares).counts.sum() == 4


def test_the_seed_alone_decides_the_result(monkeypatch):
    setup = experiment("sine", sets=10)
    first = drain(tradeoff(setup, 10))
    monkeypatch.setattr(monte_carlo, "FIRST_PICTURE_SECONDS", 0)
    monkeypatch.setattr(monte_carlo, "PICTURE_SECONDS", 0)
    steps = []
    again = drain(tradeoff(setup, 10), steps.append)
    assert [step.partial.sets for step in steps if step.partial] == list(range(2, 10))
    assert np.array_equal(first.total, again.total)
    assert not np.array_equal(first.total, drain(tradeoff(replace(setup, seed=1), 10)).total)


@pytest.mark.parametrize("weights", Weighting.all())
@pytest.mark.parametrize("metric", [each for each in Metric.all() if not each.needs_images])
def test_only_ties_take_the_variance_below_noise_over_k(metric, weights):
    experiment = Experiment(recipe_of("sine", n=60), Params(metric, weights=weights), 100, True, 0)
    found = drain(tradeoff(experiment, 5))
    assert found.often_tied == (found.variance < 0.8 * found.noise_over_k).any()
