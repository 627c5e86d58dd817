"""Double descent: least squares on more and more random features, with kNN on the same data.

The lab has data of its own. On one or two inputs, random features are so nearly dependent that rounding
would decide where the peak is.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.truths import Random, Surface
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Steps
from knnstudio.engine.tally import Prediction
from knnstudio.engine.validation.scores import Score, error_of
from knnstudio.labs.monte_carlo import Requests, TruthScorer, plain_norm, repeated, sample_of
from knnstudio.study.study import Study

TEST_POINTS = 300
RIDGES = np.append(0, 10 ** np.linspace(-6, 0, 25))
# Multiples of n, closest together around the peak.
WIDTHS = (0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1)
WIDTHS_BEYOND = (1.05, 1.1, 1.2, 1.4, 1.7, 2, 2.5, 3, 4, 6, 10, 20)
NEGLIGIBLE_VARIANCE = 1e-14


def obstacle(study: Study) -> None:
    """There is none, since the lab has its own data."""


def requests(study: Study) -> Requests:
    own = study.labs.descent
    data = DescentData(own.n, own.inputs, own.noise, own.repeats, study.labs.seed)
    model = replace(plain_norm(study.model), weights=study.model.weights)
    return {"features": (least_squares, data), "knn": (nearest_neighbours, data, model)}


@dataclass(frozen=True)
class DescentData:
    """The lab's regression data: `repeats` training sets of n points."""

    n: int
    inputs: int
    noise: float
    repeats: int
    seed: int

    @property
    def truth(self) -> Surface:
        return Surface(_signal, (-1.0,) * self.inputs, (1.0,) * self.inputs, self.noise)

    def draw(self, repeat: int) -> tuple[Array, Array, TruthScorer, Random]:
        random = np.random.default_rng([self.seed, 8, repeat])
        x, y = self.truth.draw(self.n, random)
        return x, y, TruthScorer(self.truth, self.truth.draw(TEST_POINTS, random)[0]), random


@dataclass(frozen=True, eq=False)
class DescentCurves:
    """Train and test errors, as medians over the repeats, since the mean at the peak is infinite.

    They are (len(x), RIDGES) against the number of features, or (len(x),) against k, for kNN's `model`.
    """

    data: DescentData
    repeats: int
    x: Array
    train: Array
    test: Array
    model: Params | None = None

    def first_minimum(self, notch: int) -> float:
        """The least test error with fewer features than points, under the penalty RIDGES[notch]."""
        return float(self.test[self.x < self.data.n, notch].min())


def random_features(x: Array, weights: Array) -> Array:
    """max(0, w·x + b) for each column of `weights` (inputs + 1, features)."""
    return np.maximum(x @ weights[1:] + 0.3 * weights[0], 0)


def ridge_coefficients(gram: Array, y: Array, rank: int) -> Array:
    """(n, RIDGES): (gram + λ)⁻¹ y, which at λ = 0 gives the least-squares fit of minimum norm."""
    variances, directions = np.linalg.eigh(gram)
    kept = np.flatnonzero(variances > NEGLIGIBLE_VARIANCE * variances[-1])[-rank:]
    return directions[:, kept] @ ((y @ directions[:, kept])[:, None] / (variances[kept, None] + RIDGES))


def least_squares(data: DescentData) -> Steps[DescentCurves]:
    """Every ridge penalty at once, so that the slider reruns nothing."""
    widths = np.unique(np.ceil(np.round(data.n * np.array(WIDTHS + WIDTHS_BEYOND), 6)).astype(int))
    errors: list[Array] = []

    def trial(repeat: int) -> Steps[None]:
        x, y, scorer, random = data.draw(repeat)
        rows, products = np.vstack([x, scorer.x]), np.zeros((data.n + TEST_POINTS, data.n))
        found = np.empty((2, len(widths), len(RIDGES)))
        for index, added in enumerate(np.diff(widths, prepend=0)):
            features = random_features(rows, random.standard_normal((data.inputs + 1, added)))
            products += features @ features[: data.n].T
            kernel = products / widths[index]  # so that a penalty means the same at every width
            fits = kernel @ ridge_coefficients(kernel[: data.n], y, widths[index])
            found[0, index] = ((fits[: data.n] - y[:, None]) ** 2).mean(axis=0)
            scoring = scorer.errors(iter([(np.arange(TEST_POINTS), Prediction(fits[data.n :]))]))
            found[1, index] = yield from scoring
        errors.append(found)

    return repeated(data.repeats, trial, lambda: _medians(data, widths, errors))


def nearest_neighbours(data: DescentData, model: Params) -> Steps[DescentCurves]:
    ks = np.arange(1, data.n + 1)
    errors: list[Array] = []

    def trial(repeat: int) -> Steps[None]:
        x, y, scorer, _ = data.draw(repeat)
        knn = Knn(sample_of(data.truth, x, y), model)
        train = yield from error_of(knn.over_k(x, ks), knn.sample, Score.ERROR, len(ks))
        test = yield from scorer.errors(knn.over_k(scorer.x, ks))
        errors.append(np.array([train.error, test]))

    return repeated(data.repeats, trial, lambda: _medians(data, ks, errors, model))


def _signal(x: Array) -> Array:
    return 1.5 * np.sin(1.5 * x.sum(axis=1) / math.sqrt(x.shape[1])) + 0.6 * x[:, 0] * x[:, 1]


def _medians(
    data: DescentData, x: Array, errors: list[Array], model: Params | None = None
) -> DescentCurves | None:
    if not errors:
        return None
    train, test = np.median(errors, axis=0)
    return DescentCurves(data, len(errors), x, train, test, model)
