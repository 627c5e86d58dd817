"""kNN as a weighted mean, so that one search serves any number of targets on the same rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knnstudio.engine import tally
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.params import Params
from knnstudio.engine.sample import Sample


class Smoother:
    def __init__(self, sample: Sample, model: Params) -> None:
        """Only the sample's features count."""
        self._knn = Knn(replace(sample, y=np.zeros(len(sample)), classes=()), model)

    def neighbours(self, queries: Array, k: int) -> Iterator[tuple[Array, Neighbours]]:
        """Yield (queries' indices, their neighbours) in blocks."""
        require_rows(k, len(self._knn.sample))
        for rows, found in self._knn.search.neighbours(self._knn.space.prepare(queries), k):
            plain = found.count is None and not found.tied_with_next[:, :k].any()
            yield rows, Neighbours(found.distance[:, :k], found.point[:, :k], None, True) if plain else found

    def means(self, found: Neighbours, targets: Array, ks: Array) -> Array:
        """(m, len(ks)) fits to `targets` (n,)."""
        return tally.means(found, self._knn.duplicates.means(targets).take(found.point), ks, self._knn.model)

    def winners(self, found: Neighbours, sample: Sample, k: int) -> Array:
        """(m,) classes, for a sample of distinct rows."""
        labels = sample.y.astype(np.uint8).take(found.point)
        return tally.winners(found, labels, np.array([k]), self._knn.model, sample.precedence)[:, 0]
