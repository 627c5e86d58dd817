"""The metrics: what each needs of the data, what it learns, and how it measures."""

import math

import numpy as np
from scipy.linalg.lapack import dtrtri

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.metrics.fitted import MAHALANOBIS_RIDGE, FittedMetric, Norm, Pairwise
from knnstudio.engine.metrics.tangent import TangentDistance, require_square
from knnstudio.engine.options import Option
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling, Standard, Warp


class Metric(Option):
    """A distance between rows. Define `between`, which measures every pair; or `fit`, to be searched faster.

    uses_scaling, takes_p: it follows these parameters.
    needs_numbers, needs_images: it can't measure categories, or anything but the pixels of square images.
    only_matches: values are either equal or not, which suits categories.
    is_norm: it is a Minkowski norm of the scaled differences.
    suits_tree: a kd-tree divides the features' own space, so that its splits can be drawn.
    least_features: with fewer it tells few rows apart, and isn't offered.
    most_features, most_compared: the most features that it takes, and that a comparison tries it on.
    """

    uses_scaling = needs_numbers = True
    takes_p = needs_images = only_matches = is_norm = suits_tree = False
    least_features = 1
    most_features = most_compared = math.inf

    def power(self, p: float) -> float | None:
        """The power of the norm by which its neighbours are found, or None if every pair is measured."""
        return None

    def between(self, queries: Array, points: Array) -> Array:
        """The distances between scaled rows, along the last axis. A row must be at 0 from itself."""
        raise NotImplementedError

    def fit(self, sample: Sample, scaling: Scaling, p: float) -> FittedMetric:
        """Learn from training rows that have no missing values, and that `check` has passed."""
        return Pairwise(sample.x, self.between, embedding=scaling.fit(sample.x))

    def check(self, categorical: Array) -> None:
        """Refuse features that it can't measure."""
        if self.needs_numbers and categorical.any():
            raise InputError(
                f"The {self.label} distance needs numeric features. "
                "Leave out the categorical ones, or choose another distance."
            )
        if len(categorical) > self.most_features:
            most = f"{self.most_features:,} features, not {len(categorical):,}"
            raise InputError(f"The {self.label} distance takes at most {most}.")
        if self.needs_images:
            require_square(len(categorical))


class NormMetric(Metric):
    """A norm of the scaled differences. Two unequal categories differ by 1."""

    needs_numbers, is_norm, suits_tree = False, True, True
    exponent: float

    def power(self, p: float) -> float:
        return p if self.takes_p else self.exponent

    def fit(self, sample: Sample, scaling: Scaling, p: float) -> FittedMetric:
        scaler, nominal = scaling.fit(sample.x), sample.categorical
        warp = scaler.warp and Warp(
            [None if nominal[c] else each for c, each in enumerate(scaler.warp.knots)]
        )
        return Norm(sample.x, self.power(p), nominal, np.where(nominal, 1.0, scaler.factor), embedding=warp)


class Euclidean(NormMetric):
    name, label, summary = "euclidean", "Euclidean", "The straight line; neighbourhoods are circles."
    exponent = 2.0


class Manhattan(NormMetric):
    name, label = "manhattan", "Manhattan"
    summary, exponent = "The sum of the differences; neighbourhoods are diamonds.", 1.0


class Chebyshev(NormMetric):
    name, label, summary = "chebyshev", "Chebyshev", "The largest difference; neighbourhoods are squares."
    exponent = math.inf


class Minkowski(NormMetric):
    name, label, summary = "minkowski", "Minkowski", "Differences raised to the power p."
    takes_p = True


class Mahalanobis(Metric):
    name, label, summary = "mahalanobis", "Mahalanobis", "Allows for the features' spread and correlation."
    uses_scaling, suits_tree = False, True
    most_features, most_compared = 1024, 300  # its cost grows with the cube of the features

    def power(self, p: float) -> float:
        return 2.0

    def fit(self, sample: Sample, scaling: Scaling, p: float) -> FittedMetric:
        scaler = Standard().fit(sample.x)
        standardised = (sample.x - scaler.origin) * scaler.factor
        correlation = standardised.T @ standardised / len(sample)
        correlation[np.diag_indices_from(correlation)] += MAHALANOBIS_RIDGE
        if len(correlation) > 2:
            whitening = dtrtri(np.linalg.cholesky(correlation).T)[0]
        else:  # the symmetric root costs more, but keeps each axis with its feature where the tree is drawn
            variances, directions = np.linalg.eigh(correlation)
            whitening = directions / np.sqrt(variances) @ directions.T
        return Norm(sample.x, 2.0, sample.categorical, scaler.factor, whitening)


class Cosine(Metric):
    name, label = "cosine", "Cosine"
    summary = "1 − the cosine of the angle between scaled rows; neighbourhoods are wedges."
    least_features = 2

    def power(self, p: float) -> float:
        return 2.0

    def fit(self, sample: Sample, scaling: Scaling, p: float) -> FittedMetric:
        return Norm.of_directions(sample.x, scaling.fit(sample.x))


class Hamming(Metric):
    name, label, summary = "hamming", "Hamming", "The number of features that differ."
    uses_scaling, needs_numbers, only_matches = False, False, True

    def power(self, p: float) -> float:
        return 1.0

    def fit(self, sample: Sample, scaling: Scaling, p: float) -> FittedMetric:
        return Norm(sample.x, 1.0, np.ones_like(sample.categorical), np.ones(len(sample.categorical)))


class Tangent(Metric):
    name, label = "tangent", "Tangent"
    summary = "For images: forgives small shifts, turns and changes of stroke."
    uses_scaling, needs_images = False, True

    def power(self, p: float) -> float:
        return 2.0

    def fit(self, sample: Sample, scaling: Scaling, p: float) -> FittedMetric:
        return TangentDistance(sample.x)
