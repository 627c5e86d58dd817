import numpy as np
import pytest

from knnstudio.engine.progress import drain
from knnstudio.labs.descent import DescentSettings
from knnstudio.labs.descent.simulation import (
    RIDGES,
    DescentData,
    least_squares,
    random_features,
    ridge_coefficients,
)

INPUTS = DescentSettings().inputs


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_second_descent_ends_below_the_first_minimum(seed):
    own = DescentSettings()
    found = drain(least_squares(DescentData(own.n, own.inputs, own.noise, own.repeats, seed)))
    assert found.test[-1, 0] < 0.85 * found.first_minimum(0)


@pytest.mark.parametrize(("n", "noise"), [(20, 0.5), (60, 0.0), (90, 1.0)])
@pytest.mark.parametrize(("inputs", "ridge"), [(6, 0.1), (INPUTS, 1)])
def test_the_peak_is_at_n_and_a_ridge_removes_it(n, noise, inputs, ridge):
    found = drain(least_squares(DescentData(n, inputs, noise, 21, 0)))
    test, train = found.test[:, 0], found.train[:, 0]
    assert found.x[test.argmax()] == n and test.max() > 10 * test[-1]
    assert (train[found.x < n] > 1e-6).all() and (train[found.x > n] < 1e-12).all()
    ridged = found.test[:, np.isclose(RIDGES, ridge)][:, 0]
    assert ridged[found.x == n] < ridged[0]


@pytest.mark.parametrize("width", [10, 30, 200])
def test_the_fits_are_least_squares_of_minimum_norm_and_ridge_regression(width):
    random = np.random.default_rng(width)
    features = random_features(
        random.uniform(-1, 1, (30, INPUTS)), random.standard_normal((INPUTS + 1, width))
    )
    y = random.standard_normal(30)
    slopes = features.T @ ridge_coefficients(features @ features.T, y, width)
    np.testing.assert_allclose(slopes[:, 0], np.linalg.lstsq(features, y)[0], atol=1e-6)
    penalised = np.linalg.solve(features.T @ features + RIDGES[-3] * np.eye(width), features.T @ y)
    np.testing.assert_allclose(slopes[:, -3], penalised, atol=1e-9)
