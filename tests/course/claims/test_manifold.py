import numpy as np

from knnstudio.labs.curse.simulation import IRRELEVANT, MANIFOLD
from tests.course.claims.shown import Shown


def unexplained(cloud, degree):
    """The share of the third feature's variance that a polynomial in the real two leaves."""
    a, b, added = cloud.x.T
    terms = np.column_stack([a**i * b**j for i in range(degree + 1) for j in range(degree + 1 - i)])
    return np.var(added - terms @ np.linalg.lstsq(terms, added)[0]) / np.var(added)


def test_noise_fills_the_box_and_the_manifold_is_a_curved_sheet():
    noise, manifold = Shown("manifold", 1).lab("clouds")
    assert (noise.p, noise.real) == (3, 2) and unexplained(noise, 6) > 0.75
    assert unexplained(manifold, 6) < 0.01 and unexplained(manifold, 1) > 0.2


def test_noise_takes_the_true_neighbours_away():
    shown = Shown("manifold", 2)
    assert shown.value("curse.kept_noise") <= 5 and shown.value("curse.kept_manifold") >= 12


def test_noise_makes_knn_little_better_than_a_coin():
    shown = Shown("manifold", 3)
    assert shown.value("curse.real_error") < shown.value("curse.linear_error")
    assert shown.value("curse.noise_error") > 0.45 and not shown.solution.accepts(0.35)
    knn, linear = shown.lab("knn"), shown.lab("linear")
    assert knn.test.error[knn.x == 20, IRRELEVANT] > linear.test.error[knn.x == 20, 0]


def test_on_the_manifold_the_number_of_features_hardly_counts():
    shown = Shown("manifold", 4)
    errors = shown.lab("knn").test.error[:, MANIFOLD]
    assert errors.max() < shown.value("curse.real_error") + 0.015
    assert shown.value("curse.manifold_error") == errors[-1]
