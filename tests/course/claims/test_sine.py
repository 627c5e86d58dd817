from dataclasses import replace

import numpy as np
import pytest

from knnstudio.data.generators import generate
from knnstudio.engine.maps.plane import Grid
from tests.course.claims.shown import Shown


def test_one_neighbour_passes_through_every_point():
    assert Shown("sine", 1).value("train_error") == 0


def test_the_estimate_is_the_mean_of_the_nearest_targets():
    shown = Shown("sine", 2)
    x, y = shown.study.dataset.x[:, 0], shown.study.dataset.y
    nearest = np.argsort(np.abs(x - shown.view.pinned[0]))[: shown.study.k]
    assert shown.value("prediction") == pytest.approx(y[nearest].mean())


def test_all_the_points_give_a_flat_line_at_their_mean():
    shown = Shown("sine", 3)
    assert shown.picture(Grid(0, 6, -3, 3, 100, 1)).line[1] == pytest.approx(shown.study.dataset.y.mean())
    assert shown.solution.text == "A flat line"


def test_a_middling_k_is_near_the_truth_and_noise_calls_for_a_larger_one():
    shown, noisy = Shown("sine", 4), Shown("sine", 4)
    test = shown.curves.knn.test
    assert test.min() < 1.15 * shown.curves.floor < 0.7 * min(test[0], test[-1])
    noisy.study = noisy.study.with_generated(generate(replace(noisy.study.dataset.recipe, noise=3.0)))
    assert noisy.value("best_test_k") > shown.value("best_test_k")


def test_inverse_distance_returns_to_every_point_at_any_k():
    assert Shown("sine", 5).curves.knn.train == pytest.approx(0)
