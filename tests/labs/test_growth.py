import numpy as np
import pytest

from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.labs.growth.simulation import GROWING, LEAST_SQUARES, ONE, Sizes, fixed_k, reference_curves
from tests.labs.common import ERRORS, mean_and_error, plain_test_errors, recipe_of

LARGE = Sizes(5000, 12)


def at_largest_n(curves, learner):
    return curves.test.error[-1, learner], ERRORS * curves.test.band[-1, learner]


@pytest.mark.parametrize("generator", ["mixture", "blobs", "checkerboard"])
def test_1nn_ends_between_the_bayes_error_and_twice_it(generator):
    curves = drain(
        reference_curves(
            recipe_of(generator, noise=0.3 if generator == "checkerboard" else 1.0), Params(), LARGE, 0
        )
    )
    error, margin = at_largest_n(curves, ONE)
    assert curves.floor + margin < error < 2 * curves.floor - margin
    assert at_largest_n(curves, GROWING)[0] - curves.floor < (error - curves.floor) / 2


def test_regression_tends_to_noise_times_one_plus_one_over_k():
    recipe = recipe_of("sine", noise=0.7)
    curves, fixed = (
        drain(reference_curves(recipe, Params(), LARGE, 0)),
        drain(fixed_k(recipe, Params(), LARGE, 0, 15)),
    )
    # The best line through 2 sin x leaves 2 − 12 / π² of its variance.
    limits = [
        (curves, ONE, 2 * 0.49),
        (fixed, 0, 0.49 * 16 / 15),
        (curves, LEAST_SQUARES, 2.49 - 12 / np.pi**2),
    ]
    for found, learner, expected in limits:
        error, margin = at_largest_n(found, learner)
        assert abs(error - expected) < margin < 0.05 * expected
    assert np.array_equal(np.isnan(fixed.test.error[:, 0]), fixed.x < 15)


@pytest.mark.parametrize("generator", ["moons", "step"])
def test_scoring_by_the_truth_agrees_with_fresh_targets(generator):
    recipe = recipe_of(generator, n=100)
    error, margin = at_largest_n(drain(fixed_k(recipe, Params(), Sizes(100, 60), 0, 3)), 0)
    expected, its_error = mean_and_error(plain_test_errors(recipe, Params(), 3, 60))
    assert abs(error - expected) < np.hypot(margin, ERRORS * its_error) < 0.2 * expected
