import numpy as np
import pytest

from tests.course.claims.shown import Shown
from tests.labs.common import ERRORS


def test_one_neighbour_scatters_widely_about_the_truth():
    fits = Shown("bias", 1).lab("spread")
    assert fits.k == 1 and fits.bias_squared.mean() < 0.02 * fits.variance.mean()


def test_a_tenth_is_the_answer_for_ten_neighbours():
    solution = Shown("bias", 2).solution
    assert solution.accepts(0.1) and not solution.accepts(0.2)


def test_the_variance_is_the_noise_over_k():
    parts = Shown("bias", 3).lab("tradeoff")
    np.testing.assert_allclose(parts.variance, 1 / parts.ks, rtol=ERRORS * np.sqrt(2 / parts.sets))


def test_the_bias_is_the_gap_to_the_neighbours_true_mean():
    shown = Shown("bias", 4)
    x, places = shown.study.dataset.x[:, 0], np.linspace(0, 2 * np.pi, 500)
    neighbours = x[np.argsort(np.abs(places[:, None] - x))[:, : shown.study.k]]
    bias = 2 * np.sin(neighbours).mean(axis=1) - 2 * np.sin(places)
    assert shown.value("bias.bias_squared") == pytest.approx(np.mean(bias**2), rel=0.05)
    assert (np.diff(shown.lab("tradeoff").bias_squared[[0, 19, 49, 99, 199]]) > 0).all()


def test_the_parts_add_up_to_the_test_error_which_is_a_u():
    shown = Shown("bias", 5)
    parts = shown.lab("tradeoff")
    np.testing.assert_allclose(parts.total, parts.measured, rtol=0.03)
    assert 5 < shown.value("bias.best_k") < 50


def test_the_bias_sits_at_the_ends():
    shown = Shown("bias", 6)
    bias = shown.lab("spread").bias_squared
    assert shown.study.k == 20 and min(bias[0], bias[-1]) > 4 * bias[30:-30].max()
    assert shown.value("bias.mean_at_x0") > shown.value("bias.truth_at_x0") + 0.2
