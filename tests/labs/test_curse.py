import numpy as np
import pytest
from scipy.interpolate import griddata

from knnstudio.engine.errors import InputError
from knnstudio.engine.metrics.definitions import Chebyshev, Euclidean, Manhattan, Minkowski
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.labs.curse import simulation as curse
from knnstudio.labs.curse.clouds import clouds
from knnstudio.labs.curse.simulation import Sweep, edge_formula
from tests.labs.common import ERRORS, mean_and_error, plain_test_errors, recipe_of

REPEATS = 30


@pytest.fixture(scope="module")
def edges():
    return drain(curse.cube_edges(Sweep(100, REPEATS, 0)))


@pytest.mark.parametrize(
    ("share", "p", "edge"),
    [(0.01, 2, 0.1), (0.01, 10, 0.631), (0.01, 100, 0.955), (0.1, 10, 0.794), (0.001, 1, 0.001)],
)
def test_the_edges_are_the_textbooks(edges, share, p, edge):
    assert edge_formula(share, p) == pytest.approx(edge, rel=1e-3)
    # The cube's volume is the k-th of many uniform values, whose relative error is 1 / √k.
    error = 1 / (p * np.sqrt(share * curse.CUBE_POINTS * REPEATS))
    assert edges.holding(share)[edges.ps == p][0] == pytest.approx(edge, rel=ERRORS * error)


@pytest.mark.parametrize("metric", [Euclidean(), Manhattan(), Minkowski()])
def test_distances_concentrate_as_the_root_of_p(metric):
    runs = [drain(curse.concentration(Sweep(200, 2, seed), Params(metric))) for seed in range(12)]
    (sd, error), found = mean_and_error([run.sd[-1] for run in runs]), runs[0]
    assert abs(sd - found.sd_formula[-1]) < ERRORS * error < 0.1 * sd
    assert (np.diff(found.farthest / found.nearest) < 0).all()
    assert found.densities[-1] @ np.diff(curse.RELATIVE_BINS) == pytest.approx(1)


def test_the_largest_difference_has_no_such_formula():
    assert drain(curse.concentration(Sweep(10, 2, 0), Params(Chebyshev()))).sd_formula is None


def test_each_irrelevant_feature_costs_least_squares_what_theory_says():
    found = drain(curse.linear_errors(recipe_of("linear"), Sweep(100, 30, 0)))
    expected = 0.25 * (1 + 1 / 200) * (200 - 2) / (200 - found.x - 2)  # for Gaussian features
    assert (np.abs(found.test.error[:, 0] - expected) < ERRORS * found.test.band[:, 0]).all()


def test_noise_drives_knn_to_a_guess_but_a_curve_in_1000_dimensions_does_not():
    recipe = recipe_of("sine")
    found = drain(curse.knn_errors(recipe, Sweep(1000, 8, 0), Params(), 15))
    plain, its_error = mean_and_error(plain_test_errors(recipe, Params(), 15, 40))
    error, margin = found.test.error, ERRORS * np.hypot(found.test.band, its_error)
    assert found.x[[0, -1]].tolist() == [1, 1000]
    assert (np.abs(error[:, curse.MANIFOLD] - plain) < margin[:, curse.MANIFOLD]).all()
    # Fifteen rows at random: the variance of y, which is 3, and a fifteenth of it more.
    assert abs(error[-1, curse.IRRELEVANT] - 3.2) < margin[-1, curse.IRRELEVANT] < 0.4


@pytest.mark.parametrize("generator", ["sine", "mixture"])
def test_the_drawn_points_lie_on_the_drawn_manifold_and_the_noise_does_not(generator):
    noise, manifold = drain(clouds(recipe_of(generator), 50, Params(), 15, 0))
    real, mesh = manifold.real, manifold.mesh.reshape(-1, 3)
    on, off = (
        np.abs(griddata(mesh[:, :real], mesh[:, 2], cloud.x[:, :real]).ravel() - cloud.x[:, 2])
        for cloud in (manifold, noise)
    )
    assert np.array_equal(noise.x[:, :real], manifold.x[:, :real]) and np.nanmax(on) < 0.1 * np.nanmean(off)


def test_the_drawn_neighbours_are_the_nearest_and_more_features_leave_the_points_in_place():
    few, many = (drain(clouds(recipe_of("mixture"), p, Params(), 15, 0)) for p in (3, 1000))
    for cloud, wider in zip(few, many, strict=True):
        offsets = cloud.x - cloud.query
        nearest, true = (set(np.linalg.norm(offsets[:, :p], axis=1).argsort()[:15]) for p in (3, 2))
        assert set(cloud.neighbours) == nearest and cloud.kept == len(nearest & true)
        assert np.array_equal(cloud.x, wider.x)


def test_k_above_n_is_refused():
    with pytest.raises(InputError, match="only 5 training points"):
        drain(curse.knn_errors(recipe_of("sine", n=5), Sweep(10, 2, 0), Params(), 6))
