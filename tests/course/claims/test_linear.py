import numpy as np
import pytest

from knnstudio.study.study import Overlay
from tests.course.claims.shown import Shown


def test_the_line_wins_where_the_bayes_boundary_is_straight():
    shown = Shown("linear", 1)
    assert shown.solution.text == "The linear model"
    for name, straight in (("straight", True), ("own", False)):
        boundary = shown.lab(name).lines[Overlay.TRUTH].vertices
        thin, long = np.linalg.eigvalsh(np.cov(boundary[~np.isnan(boundary[:, 0])].T))
        assert (thin < 1e-3 * long) == straight


@pytest.mark.parametrize("number", [2, 3])
def test_each_model_wins_on_its_side_as_shown_and_over_other_samples(number):
    samples = [Shown("linear", number, labs={"seed": seed}) for seed in range(4)]
    for name, sign in (("straight", 1), ("own", -1)):
        leads = [sign * (each.lab(name).knn_error - each.lab(name).linear_error) for each in samples]
        assert min(leads[0], np.mean(leads)) > 0.01
