"""kNN as a weighted mean, so that one search serves any number of targets on the same rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.params import Params
from knnstudio.engine.sample import Sample
from knnstudio.engine.tally import predictions


class Smoother:
    """kNN as a linear smoother: a fit is a weighted mean of the targets, with weights that x decides."""

    def __init__(self, sample: Sample, model: Params) -> None:
        """Only the sample's features count."""
        self._knn = Knn(replace(sample, y=np.zeros(len(sample)), classes=()), model)

    def neighbours(self, queries: Array, k: int) -> Iterator[tuple[Array, Neighbours]]:
        """Yield (queries' indices, their neighbours) in blocks."""
        require_rows(k, len(self._knn.sample))
        width = k + self._knn.params.weights.depends_on_k
        for rows, found in self._knn.neighbours(self._knn.metric.prepare(queries), k):
            yield rows, found if found.has_ties(k).any() else found.as_untied(width)

    def means(self, found: Neighbours, targets: Array, ks: Array) -> Array:
        """(m, len(ks)) fits to `targets` (n,)."""
        return self._knn.tallied(found, self._knn.duplicates.means(targets).take(found.point), ks).value

    def own_weights(self, found: Neighbours, ks: Array) -> Array:
        """(m, len(ks)): the part that each training row has in its own fit, given its list."""
        here = found.distance == 0
        copies = (here if found.count is None else here * found.count).sum(axis=1, keepdims=True)
        return self._knn.tallied(found, here / copies, ks).value

    def winners(self, found: Neighbours, sample: Sample, k: int) -> Array:
        """(m,) classes, for a sample of distinct rows."""
        labels, params = sample.y.astype(np.uint8).take(found.point), self._knn.params
        vote = params.vote_ties.fit(sample)
        return predictions(found, labels, np.array([k]), params.weights, vote, False).value[:, 0]
