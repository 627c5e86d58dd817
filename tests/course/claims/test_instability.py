import numpy as np

from tests.course.claims.shown import Shown


def fits_in(number):
    return Shown("instability", number, labs={"bias": {"sets": 60}}).lab("spread")


def gaps(places, boundary):
    places = places[~np.isnan(places[:, 0])]
    return np.nanmin(np.linalg.norm(places[:, None] - boundary, axis=2), axis=1)


def test_one_neighbour_is_unstable_wherever_the_classes_overlap():
    fits = fits_in(1)
    assert np.corrcoef(0.5 - np.abs(fits.truth[:, 0] - 0.5), fits.instability)[0, 1] > 0.75


def test_instability_shrinks_to_the_bayes_boundary():
    fits = fits_in(2)
    unstable, width = fits.instability > 0.25, fits.grid.right - fits.grid.left
    assert unstable.sum() < 0.6 * (fits_in(1).instability > 0.25).sum()
    assert np.quantile(gaps(fits.grid.centres()[unstable], fits.boundaries[2]), 0.9) < 0.1 * width


def test_100_neighbours_agree_on_a_wrong_probability():
    fits, own = fits_in(4), Shown("instability", 4).study.labs.bias
    point = fits.point(own.across, own.up)
    assert fits.variance.max() < 0.02 and np.mean(fits.bias_squared > 0.1) > 0.3
    assert abs(point.mean - point.truth) > 5 * np.sqrt(point.variance)


def test_100_neighbours_trade_variance_for_far_more_bias():
    shown = Shown("instability", 5)
    assert shown.study.k == 100 and Shown("instability", 3).solution.text == "The variance"
    assert shown.value("bias.bias_squared k=1") < 0.01 * shown.value("bias.variance k=1")
    assert shown.value("bias.variance") < shown.value("bias.variance k=15") / 3
    assert shown.value("bias.bias_squared") > 3 * shown.value("bias.bias_squared k=15")
