"""The first two principal components."""

import numpy as np

from knnstudio.engine.arrays import BLOCK_CELLS, Array, blocks
from knnstudio.engine.imputing import filled
from knnstudio.engine.params import Params
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling, Standard, Unscaled

# Beyond this many columns, the search narrows to a few directions first.
MOST_DIRECTIONS = 300
NARROWED_TO, NARROWING_ROUNDS = 24, 8


def component_scaling(params: Params) -> Scaling:
    """The scaling for principal components: the model's if it is linear, else standard; none for pixels."""
    if params.metric.uses_scaling and params.scaling.is_linear:
        return params.scaling
    return Unscaled() if params.metric.needs_images else Standard()


class Components:
    """The principal components of the scaled numeric features. `axes` (2, p) are in the features' units."""

    def __init__(self, training: Sample, params: Params) -> None:
        x = filled(training.x, training.x) if len(training) else np.zeros((1, len(training.categorical)))
        scale = np.where(training.categorical, 0.0, component_scaling(params).fit(x).factor)
        self.mean = x.mean(axis=0)

        def scattered(basis: Array) -> tuple[Array, float]:
            """The scatter matrix times `basis`, and its trace."""
            product, trace = np.zeros_like(basis), 0.0
            for part in blocks(len(x), len(scale), 8 * BLOCK_CELLS):
                centred = (x[part] - self.mean) * scale
                product += centred.T @ (centred @ basis)
                trace += np.vdot(centred, centred)
            return product, trace

        if len(scale) <= MOST_DIRECTIONS:
            basis = np.eye(len(scale))
        else:
            basis = np.random.default_rng(0).standard_normal((len(scale), NARROWED_TO))
            for _ in range(NARROWING_ROUNDS):
                basis = np.linalg.qr(scattered(basis)[0])[0]
        product, total = scattered(basis)
        variances, turn = np.linalg.eigh(basis.T @ product)
        directions = basis @ turn[:, [-1, -2]]
        # An eigenvector's sign is arbitrary; fixing it keeps the picture from flipping.
        directions *= np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
        self.shares = np.maximum(variances[[-1, -2]], 0) / (total or 1)
        self.axes = np.divide(directions.T, scale, out=np.zeros((2, len(scale))), where=scale > 0)
        self._loadings = directions * scale[:, None]

    def scores(self, x: Array) -> Array:
        return (x - self.mean) @ self._loadings
