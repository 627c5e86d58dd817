"""The parameters of a kNN model, apart from k."""

from dataclasses import dataclass, field

from knnstudio.engine.errors import InputError
from knnstudio.engine.metrics.definitions import Euclidean, Metric
from knnstudio.engine.options import Option
from knnstudio.engine.scaling import Scaling, Unscaled
from knnstudio.engine.voting import FirstClass, Vote
from knnstudio.engine.weights import Uniform, Weighting

# The parameters that are chosen by name, with the kind of each.
OPTIONS: dict[str, type[Option]] = {
    "metric": Metric,
    "scaling": Scaling,
    "weights": Weighting,
    "vote_ties": Vote,
}


@dataclass(frozen=True)
class Params:
    """How distances are measured, and how neighbours are weighed and counted. `p` is Minkowski's power."""

    metric: Metric = field(default_factory=Euclidean)
    p: float = 3.0
    scaling: Scaling = field(default_factory=Unscaled)
    weights: Weighting = field(default_factory=Uniform)
    vote_ties: Vote = field(default_factory=FirstClass)

    def __post_init__(self) -> None:
        if not self.p >= 1:
            raise InputError(f"The Minkowski power p must be at least 1, not {self.p:g}.")

    @property
    def description(self) -> str:
        metric = f"{self.metric.label} (p = {self.p:g})" if self.metric.takes_p else self.metric.label
        scaling = [self.scaling.description] if self.metric.uses_scaling else []
        return ", ".join([metric, *scaling, self.weights.description])
