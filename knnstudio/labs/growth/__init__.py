"""The lab on more data. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.labs.ranges import RangeChecked, ranged


@dataclass(frozen=True)
class GrowthSettings(RangeChecked):
    largest_n: int = ranged(5000, 100, 100_000)
    repeats: int = ranged(20, 2, 200)
