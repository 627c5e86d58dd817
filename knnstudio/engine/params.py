"""The choices that define a kNN model, apart from k."""

import math
from dataclasses import dataclass
from enum import StrEnum

from knnstudio.engine.errors import InputError

# Distances, and totals in a vote, that differ by less than this share are tied.
TIE = 1e-9
# What is this many times as far is surely not tied.
SLACK = 1 + 4 * TIE


class Choice(StrEnum):
    """An option: its name on the command line and in files, its label, and what it does."""

    label: str
    summary: str

    def __new__(cls, value: str, label: str = "", summary: str = "", *_: object) -> "Choice":
        member = str.__new__(cls, value)
        member._value_ = value
        member.label = label
        member.summary = summary
        return member


class Metric(Choice):
    """Each is a Minkowski distance of some power (None: the model's p) on suitable differences."""

    EUCLIDEAN = "euclidean", "Euclidean", "The straight line; neighbourhoods are circles.", 2.0
    MANHATTAN = "manhattan", "Manhattan", "The sum of the differences; neighbourhoods are diamonds.", 1.0
    CHEBYSHEV = "chebyshev", "Chebyshev", "The largest difference; neighbourhoods are squares.", math.inf
    MINKOWSKI = "minkowski", "Minkowski", "Differences raised to the power p.", None
    MAHALANOBIS = "mahalanobis", "Mahalanobis", "Allows for the features' spread and correlation.", 2.0
    HAMMING = "hamming", "Hamming", "The number of features that differ.", 1.0
    TANGENT = "tangent", "Tangent", "For images: forgives small shifts, turns and changes of stroke.", 2.0

    def __init__(self, _value: str, _label: str = "", _summary: str = "", power: float | None = None) -> None:
        self.power = power

    @property
    def uses_scaling(self) -> bool:
        return self not in (Metric.MAHALANOBIS, Metric.HAMMING, Metric.TANGENT)

    @property
    def needs_numbers(self) -> bool:
        return self in (Metric.MAHALANOBIS, Metric.TANGENT)


class Scaling(Choice):
    NONE = "none", "None", "Features count in their own units."
    STANDARD = "standard", "Standard", "Each feature is divided by its standard deviation."
    MINMAX = "minmax", "Min–max", "Each feature is divided by its range."


class Weighting(Choice):
    UNIFORM = "uniform", "Uniform", "Every neighbour counts the same."
    DISTANCE = "distance", "1 / distance", "Nearer neighbours count more; exact matches alone decide."


class Vote(Choice):
    FIRST = "first", "First class", "A tied vote goes to the first class in sorted order, as in scikit-learn."
    NEAREST = "nearest", "Nearest member", "A tied vote goes to the tied class with the nearest member."


@dataclass(frozen=True)
class Params:
    metric: Metric = Metric.EUCLIDEAN
    p: float = 3.0
    scaling: Scaling = Scaling.NONE
    weights: Weighting = Weighting.UNIFORM
    vote_ties: Vote = Vote.FIRST

    def __post_init__(self) -> None:
        if not self.p >= 1:
            raise InputError(f"The Minkowski power p must be at least 1, not {self.p:g}.")

    @property
    def power(self) -> float:
        return self.metric.power or self.p

    @property
    def description(self) -> str:
        metric = self.metric.label if self.metric.power else f"{self.metric.label} (p = {self.p:g})"
        scaling = "unscaled" if self.scaling is Scaling.NONE else f"{self.scaling.label.lower()} scaling"
        parts = [metric, scaling] if self.metric.uses_scaling else [metric]
        return ", ".join([*parts, f"{self.weights.label.lower()} weights"])
