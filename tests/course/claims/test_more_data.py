import numpy as np
import pytest

from tests.course.claims.shown import Shown


def test_one_neighbour_levels_off_above_the_bayes_error():
    shown = Shown("more-data", 1)
    assert shown.value("growth.one_nn_error") > 1.25 * shown.value("growth.least_error")


def test_one_neighbour_errs_as_often_as_two_draws_differ():
    shown = Shown("more-data", 2)
    found = shown.lab("by_p")
    assert len(found.p) == 20 and found.errors == pytest.approx(2 * found.p * (1 - found.p), abs=0.06)
    assert shown.value("growth.one_nn_at_p") == pytest.approx(0.32)


def test_the_limit_is_within_the_bound_and_is_where_the_curve_ends():
    shown = Shown("more-data", 3)
    limit, least = shown.value("growth.limit_error"), shown.value("growth.least_error")
    assert least < limit < 2 * least and shown.value("growth.one_nn_error") == pytest.approx(limit, abs=0.01)


def test_only_a_growing_k_keeps_closing_in():
    shown = Shown("more-data", 4)
    curves, fixed = shown.lab("reference"), shown.lab("fixed")
    from_1000 = np.column_stack([curves.test.error, fixed.test.error])[curves.x >= 1000] - curves.floor
    one, growing, linear, fifteen = from_1000.T
    assert growing[-1] < fifteen[-1] < one[-1] < linear[-1]
    assert growing[-1] < 0.5 * growing[0] and all(e[-1] > 0.85 * e[0] for e in (one, linear, fifteen))
