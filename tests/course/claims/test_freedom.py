import numpy as np
import pytest

from tests.course.claims.shown import Shown
from tests.labs.common import ERRORS


def test_a_fit_follows_its_own_target_with_a_slope_of_one_over_k():
    shown = Shown("freedom", 1)
    found = shown.lab("freedom")
    assert shown.value("freedom.slope") == pytest.approx(1 / 5)
    assert np.polyfit(found.targets, found.fits[:, 4], 1)[0] == pytest.approx(1 / 5, abs=0.05)


def test_the_slopes_add_up_to_n_over_k():
    found = Shown("freedom", 2).lab("freedom")
    assert (np.abs(found.knn.error - 200 / found.ks) < ERRORS * found.knn.band).all()


def test_100_neighbours_are_as_stiff_as_a_line():
    shown = Shown("freedom", 3)
    assert (shown.solution.text, shown.value("freedom.coefficients")) == ("100", 2)


def test_inverse_distance_has_all_n_at_any_k():
    found = Shown("freedom", 4).lab("freedom")
    assert (np.abs(found.knn.error - 200) < ERRORS * found.knn.band).all()


def test_the_sine_needs_more_freedom_than_a_line_and_far_less_than_n():
    shown = Shown("freedom", 5)
    assert 2 < 200 / shown.value("best_test_k") < 20
