"""The lab on degrees of freedom. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.labs.ranges import RangeChecked, ranged


@dataclass(frozen=True)
class FreedomSettings(RangeChecked):
    sets: int = ranged(1000, 10, 5000)
