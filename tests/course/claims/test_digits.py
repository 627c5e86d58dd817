import numpy as np
import pytest

from knnstudio.engine.metrics.tangent import Planes, blurred
from knnstudio.labs.digits.comparison import SharedSetup, classify_row, score_images
from knnstudio.labs.digits.tangents import MovedImage
from tests.course.claims.shown import Shown, result_of


def image_of(shown):
    return result_of((classify_row, SharedSetup.of(shown.study), shown.study.k, shown.view.row))


def test_every_moved_copy_is_as_far_away_as_quoted_and_farther_than_another_image():
    shown = Shown("digits", 1)
    image = image_of(shown)
    found = MovedImage.of(image.shades, shown.study.labs.digits.move)
    gaps = np.linalg.norm(found.moved - found.image, axis=(1, 2))
    assert gaps == pytest.approx(float(shown.value("digits.euclidean_moved")), abs=0.005)
    assert gaps.min() > np.linalg.norm(image.by_metric[0].shades[0] - image.shades)


def test_a_small_shift_adds_a_multiple_of_the_tangent_and_a_far_move_is_no_image():
    shades = image_of(Shown("digits", 2)).shades
    near, far = MovedImage.of(shades, 0.2), MovedImage.of(shades, 1.5)
    change = 0.2 * (np.roll(near.image, 1, axis=1) - np.roll(near.image, -1, axis=1))
    assert np.corrcoef(change.ravel(), (near.moved[0] - near.image).ravel())[0, 1] > 0.99
    assert far.moved[0].min() < -0.3 < near.moved[0].min()


def test_the_tangent_distance_all_but_ignores_the_moves():
    shown = Shown("digits", 3)
    assert float(shown.value("digits.tangent_moved")) < 0.15 * float(shown.value("digits.euclidean_moved"))


def test_other_digits_come_closer_too_but_the_tangent_distance_wins():
    shown = Shown("digits", 4)
    images = blurred(shown.study.dataset.x[:10])
    euclidean = np.linalg.norm(images[1:] - images[0], axis=1)[None]
    assert (Planes(images).distances(images[:1], np.arange(1, 10)[None], euclidean) < euclidean).all()
    assert shown.solution.accepted == (1,)


def test_the_tangent_distance_makes_fewer_mistakes_at_every_k():
    shown = Shown("digits", 5)
    euclidean, tangent = result_of((score_images, SharedSetup.of(shown.study), 1, False)).errors
    assert (tangent < euclidean).all()
    count = shown.value("digits.test_images")
    assert count == pytest.approx(len(shown.study.dataset) / 2, abs=1)
    assert shown.value("digits.tangent_mistakes") == round(count * tangent[shown.study.k - 1])
