"""Weightings, which say how much each neighbour counts."""

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.options import Option


class Weighting(Option):
    """A neighbour's weight as a function of its distance.

    is_uniform: all weights are equal.
    interpolates: rows at distance 0 decide alone, so the fit passes through the training rows.
    depends_on_k: distances are taken as shares of a bandwidth, which `Membership.bandwidths` defines.
    polynomial: (d, e) if such a weight is, to rounding, a polynomial of degree d in share ** e. Running sums
    then give all k at once; otherwise each k is weighed apart.
    formula: `weigh` as arithmetic, with {} for its argument, for a worked example.
    """

    is_uniform = interpolates = depends_on_k = False
    polynomial: tuple[int, int] | None = None
    formula = ""

    def weigh(self, distance: Array) -> Array:
        """The weights of one query's neighbours, which lie along the last axis in any order.

        If `depends_on_k`, `distance` is a share from 0 to 1, and its weight must be positive below 1.
        """
        raise NotImplementedError

    @property
    def description(self) -> str:
        return f"{self.label.lower()} weights"


class Uniform(Weighting):
    name, label, summary = "uniform", "Uniform", "Every neighbour counts the same."
    is_uniform = True

    def weigh(self, distance: Array) -> Array:
        return np.ones_like(distance)


class InverseDistance(Weighting):
    name, label = "distance", "1 / distance"
    summary = "Nearer neighbours count more; exact matches alone decide."
    interpolates, formula = True, "1 / {}"

    def weigh(self, distance: Array) -> Array:
        if distance.min(initial=1) > 0:
            return 1 / distance
        exact = distance == 0
        return np.where(exact.any(axis=-1, keepdims=True), exact, 1 / (distance + exact))


class Triangular(Weighting):
    name, label = "triangular", "Triangular"
    summary = "Weight falls in a straight line, to 0 at the nearest row beyond the k-th."
    depends_on_k, polynomial, formula = True, (1, 1), "1 − {}"

    def weigh(self, distance: Array) -> Array:
        return 1 - distance


class Gaussian(Weighting):
    name, label, description = "gaussian", "Gaussian", "Gaussian weights"
    summary = "Weight follows a bell curve. The nearest row beyond the k-th is 2 standard deviations out."
    depends_on_k, polynomial, formula = True, (12, 2), "exp(−2 × ({})²)"

    def weigh(self, distance: Array) -> Array:
        return np.exp(-2 * distance**2)
