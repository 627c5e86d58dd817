"""The lab on bias and variance. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.engine.options import Choice
from knnstudio.labs.ranges import RangeChecked, ranged


class BiasView(Choice):
    TRADEOFF = "tradeoff", "Against k", "The fits, and the parts of the error at every k."
    PLACES = "places", "Place by place", "Where bias and variance are large, and the predictions at x₀."


@dataclass(frozen=True)
class BiasSettings(RangeChecked):
    """The lab's settings. `across` and `up` place x₀ as shares of the plot, to suit every generator.

    maps_variance: for classes, map the probability's variance in place of the class's instability.
    """

    view: BiasView = BiasView.TRADEOFF
    sets: int = ranged(200, 10, 500)
    fixed_x: bool = False
    across: float = ranged(0.25, 0, 1)
    up: float = ranged(0.5, 0, 1)
    maps_variance: bool = False
