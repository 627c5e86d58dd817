"""The fitted function of a regression on one shown feature."""

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.metrics.fitted import Norm
from knnstudio.engine.progress import Steps

STEPS_PER_PIXEL = 4


def fitted_line(knn: Knn, k: int, plane: Plane, grid: Grid) -> Steps[tuple[Array, Array]]:
    """The vertices (x, y) of the fit across the grid, with each jump as two vertices at its exact x.

    The neighbours change only midway between the i-th and the (i + k)-th sorted row. Where that
    doesn't hold (hidden features, ranks), or the jumps are too dense to see, the fit is sampled instead.
    """
    require_rows(k, len(knn.sample))
    samples = np.linspace(grid.left, grid.right, 2 * grid.columns + 1)

    def fit(x: Array) -> Steps[Array]:
        predicted = yield from knn.predict(plane.rows_at(np.column_stack([x, x])), k)
        return predicted.value

    metric = knn.metric
    if len(plane.origin) > 1 or not isinstance(metric, Norm) or metric.nominal.any() or metric.embedding:
        return samples, (yield from fit(samples))
    rows = np.sort(metric.training[:, 0])
    jumps = np.unique((rows[:-k] + rows[k:]) / 2)
    jumps = jumps[(jumps > grid.left) & (jumps < grid.right)]
    if len(jumps) > STEPS_PER_PIXEL * grid.columns:
        return samples, (yield from fit(samples))
    ends = np.concatenate([[grid.left], jumps, [grid.right]])
    if knn.params.weights.is_uniform:
        return ends.repeat(2)[1:-1], (yield from fit((ends[:-1] + ends[1:]) / 2)).repeat(2)
    # Between jumps a weighted fit curves, and may peak at every training point.
    inside = np.setdiff1d(np.append(samples, rows[(rows > grid.left) & (rows < grid.right)]), ends)
    nudge = 1e-4 * np.diff(ends)
    asked = np.concatenate([ends[:-1] + nudge, ends[1:] - nudge, inside])
    order = np.argsort(asked)
    drawn_at = np.maximum.accumulate(np.concatenate([ends[:-1], ends[1:], inside])[order])
    return drawn_at, (yield from fit(asked[order]))
