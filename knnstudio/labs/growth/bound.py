"""The 1-NN bound for two classes: the errors at a place where the second class has probability p."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from knnstudio.data.generators import truth_of
from knnstudio.data.recipe import Recipe
from knnstudio.data.truths import Surface
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Steps
from knnstudio.labs.monte_carlo import sample_of

TEST_POINTS = 40_000
BINS, LEAST_IN_BIN = 20, 100


def bayes_error_at(p: Any) -> Any:
    return np.minimum(p, 1 - p)


def one_nn_error_at(p: Any) -> Any:
    """The chance that two labels drawn at one place differ."""
    return 2 * p * (1 - p)


@dataclass(frozen=True, eq=False)
class ErrorsByP:
    """The `errors` of 1-NN with n training points, on test points grouped by their true probability.

    p: each group's mean. limit: 2p(1 − p) averaged over all the test points.
    """

    n: int
    p: Array
    errors: Array
    limit: float


def errors_by_p(recipe: Recipe, model: Params, n: int, seed: int) -> Steps[ErrorsByP]:
    truth, random = truth_of(recipe), np.random.default_rng([seed, 8])
    assert not isinstance(truth, Surface)
    knn, (x, y) = Knn(sample_of(truth, *truth.draw(n, random)), model), truth.draw(TEST_POINTS, random)
    wrong, p = (yield from knn.predict(x, 1)).value != y, truth.posterior(x)[:, 1]
    counts, sums, mistakes = (np.histogram(p, BINS, (0, 1), weights=w)[0] for w in (None, p, 1.0 * wrong))
    full = counts >= LEAST_IN_BIN
    return ErrorsByP(n, sums[full] / counts[full], mistakes[full] / counts[full], one_nn_error_at(p).mean())
