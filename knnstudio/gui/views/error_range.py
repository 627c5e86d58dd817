"""The range of the error axis, chosen so that the U of the held-out error is plain to see."""

import math
from collections.abc import Sequence

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.axis import round_step

# The share of the plot's width over which a curve may run off the top or the bottom.
MOST_CUT = 0.22
ROUNDING_STEPS = 16


def error_range(
    held_out: Sequence[Array], train: Array | None, needed: Sequence[float], baseline: float
) -> tuple[float, float]:
    """Curves run over k = 1, 2, …. The `needed` values stay in view, and the baseline unless it is hopeless.

    The held-out curves keep their least error, and may lose the end of their steep rise. The training error
    may lose its dive to zero. The ends are round numbers, so that the axis seldom moves as points are drawn.
    """
    values = [*needed]
    for curve in held_out or ([] if train is None else [train]):
        least, most = curve.min(), curve.max()
        both_arms = max(least + 2 * (curve[0] - least), np.quantile(_along_axis(curve), 1 - MOST_CUT))
        values += [least, min(most, both_arms) if held_out else most]
    if held_out and train is not None:
        values += np.quantile(_along_axis(train), [MOST_CUT, 1 - MOST_CUT]).tolist()
    if not values or baseline < 3 * max([*values, *(curve.max() for curve in held_out)]):
        values.append(baseline)
    finite = [float(value) for value in values if value < 1e300] or [0.0]
    low, high = min(finite), max(finite)
    height = max(high - low, 0.1 * high) or 1.0
    step = round_step(height / ROUNDING_STEPS)
    low = max(0.0, step * math.floor((low - 0.04 * height) / step))
    high = step * math.ceil((max(high, low + height) + 0.07 * height) / step)  # with room for k's tag
    return low - 0.02 * (high - low), high + 0.03 * (high - low)


def _along_axis(curve: Array) -> Array:
    """The curve at even steps along the logarithmic axis."""
    return curve[np.geomspace(1, len(curve), 50).round().astype(int) - 1]
