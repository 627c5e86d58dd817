"""The lab on the cost of searching. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.labs.ranges import RangeChecked, ranged


@dataclass(frozen=True)
class CostSettings(RangeChecked):
    """The lab's settings. `p` is fixed while n varies, and `n` while p varies."""

    p: int = ranged(3, 1, 32)
    n: int = ranged(10_000, 1000, 50_000)
