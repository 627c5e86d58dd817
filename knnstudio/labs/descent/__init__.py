"""The lab on double descent. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.labs.ranges import RangeChecked, ranged


@dataclass(frozen=True)
class DescentSettings(RangeChecked):
    n: int = ranged(100, 20, 400)
    noise: float = ranged(0.5, 0, 2)
    ridge: float = ranged(0.0, 0, 1)
    repeats: int = ranged(21, 3, 100)
    inputs: int = ranged(20, 6, 50)
