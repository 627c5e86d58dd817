import pytest

from tests.course.claims.shown import Shown


def test_the_middle_k_has_the_least_test_error():
    assert Shown("mixture", 1).solution.text == "k = 15"


def test_the_vote_is_near_the_true_probability():
    shown = Shown("mixture", 2)
    assert 0.55 < shown.value("true_probability") < 0.95
    assert shown.value("probability") == pytest.approx(shown.value("true_probability"), abs=0.15)


def test_no_k_beats_the_bayes_error():
    shown = Shown("mixture", 3)
    assert round(shown.value("bayes_error"), 2) == 0.21 < shown.value("least_test_error")


def test_15_comes_nearest_to_bayes_and_the_line_is_worst():
    shown = Shown("mixture", 5)
    small, middle, large = (shown.curves.knn.test[pin.k - 1] for pin in shown.study.pins)
    assert middle < min(small, large) - 0.03 and max(small, large) < shown.value("linear_test_error")
