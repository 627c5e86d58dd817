import numpy as np
import pytest

from tests.course.claims.shown import Shown


def test_each_row_is_held_out_once():
    held = Shown("folds", 1).lab("split").diagram.held
    assert held.shape == (10, 200) and (held.sum(axis=0) == 1).all() and (held.sum(axis=1) == 20).all()


def test_the_written_sum_gives_the_cv_error():
    shown = Shown("folds", 2)
    terms = [float(term) for term in shown.value("folds.terms").split(" + ")]
    assert len(terms) == 10 and np.mean(terms) == pytest.approx(shown.value("cv_error"))
    assert shown.solution.accepts(np.mean(terms))


def test_cross_validation_finds_the_dip():
    curves = Shown("folds", 4).curves
    test = curves.knn.test
    assert test[0] - test[curves.best_k - 1] > 0.8 * (test[0] - test.min())


def test_the_standard_error_is_that_of_the_folds_errors():
    errors, shown = Shown("folds", 2).lab("errors").errors, Shown("folds", 5)
    assert shown.value("cv_se") == pytest.approx(errors.std(ddof=1) / np.sqrt(10))
    assert shown.value("one_se_k") > shown.value("best_k")


def test_shuffles_choose_widely_different_ks():
    shown = Shown("folds", 6)
    assert shown.value("folds.largest_k") > shown.value("folds.least_k") + 10


def test_repeats_steady_the_curve_and_leaving_one_out_has_only_one():
    shown = Shown("folds", 7)
    assert shown.value("folds.movement") < 0.6 * shown.value("folds.movement splitting.repeats=1")
    assert shown.value("folds.movement splitting.scheme=loo") == 0
