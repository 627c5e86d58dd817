"""A fitted k-nearest-neighbour model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np

from knnstudio.engine import tally
from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.errors import InputError
from knnstudio.engine.metrics.fitted import FittedMetric
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.parallel import shared_out
from knnstudio.engine.params import Metric, Params, Weighting
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.search.duplicates import Duplicates
from knnstudio.engine.search.exact import Method, Search, query_nanoseconds
from knnstudio.engine.search.tangent import SHORTLIST, TangentSearch, tangent_nanoseconds

T = TypeVar("T")
Predicted = Iterator[tuple[Array, Array]]

BUNDLE_SECONDS, BUNDLE_BLOCKS = 0.025, 16
MERGED_QUERIES = 128


@dataclass(frozen=True, eq=False)
class Prediction:
    """value: (m,) classes or means. probabilities: (m, classes), where asked for."""

    value: Array
    probabilities: Array | None = None


def require_rows(k: int, rows: int) -> None:
    if not rows:
        raise InputError("There are no training points yet.")
    if k > rows:
        counted = "is only 1 training point" if rows == 1 else f"are only {rows:,} training points"
        raise InputError(f"k is {k:,}, but there {counted}.")


def query_seconds(sample: Sample, model: Params, k: int) -> float:
    """A rough cost of finding one query's neighbours, the same on every machine."""
    nominal, measuring = sample.categorical | (model.metric is Metric.HAMMING), 0.0
    if model.metric is Metric.TANGENT:
        k, measuring = max(k, SHORTLIST), tangent_nanoseconds(len(sample), len(nominal))
    return (min(query_nanoseconds(len(sample), nominal, model.power, k).values()) + measuring) * 1e-9


class Knn:
    def __init__(
        self,
        sample: Sample,
        model: Params,
        space: FittedMetric | None = None,
        method: Method | None = None,
        weightings: tuple[Weighting, ...] = (),
    ) -> None:
        """Learn the distance from `sample`, unless given a `space` on the same rows.

        With `weightings`, `over_k` and `left_out` give each one's columns side by side, from one search.
        """
        require_rows(1, len(sample))
        self.sample = sample
        self.model = model
        self._voters = [replace(model, weights=weights) for weights in weightings or (model.weights,)]
        self.space = space or FittedMetric.learn(sample.x, sample.categorical, model)
        self.duplicates = Duplicates.find(self.space.training, sample.y if sample.classes else None)
        counts = self.duplicates.counts if self.duplicates.any else None
        search = TangentSearch if model.metric is Metric.TANGENT else Search
        self.search = search(self.space, self.duplicates.distinct(self.space.training), counts, method)
        # The class, or the mean target, at each distinct point.
        self.targets = (
            self.duplicates.distinct(sample.y).astype(np.min_scalar_type(len(sample.classes)))
            if sample.classes
            else self.duplicates.means(sample.y)
        )

    def predict(self, queries: Array, k: int, *, probabilities: bool = False) -> Steps[Prediction]:
        class_count = len(self.sample.classes)
        value = np.empty(len(queries), self.targets.dtype)
        shares = np.empty((len(queries), class_count)) if probabilities and class_count else None

        def fill(knn: Knn, rows: Array, owner: Array, found: Neighbours) -> Iterator[int]:
            targets = knn.targets.take(found.point)
            value[rows] = self._vote(found, targets, np.array([k]))[owner, 0]
            if shares is not None:
                weights = tally.shares_of_weight(found, k, self.model)
                shares[rows] = tally.probabilities(tally.class_totals(targets, class_count, weights))[owner]
            yield len(rows)

        for done in accumulate(self._searched(queries, k, fill)):
            yield Progress(done / len(queries))
        return Prediction(value, shares)

    def over_k(self, queries: Array, ks: Array) -> Predicted:
        """Yield (queries' indices, (m, len(ks)) predictions) from one search. `ks` ascend."""

        def vote(knn: Knn, rows: Array, owner: Array, found: Neighbours) -> Predicted:
            predicted = self._vote(found, knn.targets.take(found.point), ks)
            if len(rows) == len(found):
                yield rows, predicted
            else:
                for part in blocks(len(rows), len(ks)):
                    yield rows[part], predicted[owner[part]]

        return self._searched(queries, int(ks[-1]), vote)

    def left_out(self, training_rows: Array, ks: Array) -> Predicted:
        """Like `over_k` for these training rows, each predicted without itself. Its duplicates stay."""
        require_rows(int(ks[-1]), len(self.sample) - 1)

        def vote(knn: Knn, rows: Array, owner: Array, shared: Neighbours) -> Predicted:
            for part in blocks(len(rows), max(len(ks), shared.distance.shape[1])):
                own_rows = training_rows[rows[part]]
                own_point = knn.duplicates.group_of[own_rows]
                found = shared.take(owner[part]).without(own_point)
                targets = knn.targets.take(found.point)
                if found.count is not None and not self.sample.classes:
                    mean, others = knn.targets[own_point], knn.duplicates.counts[own_point] - 1
                    mean_of_others = mean + (mean - self.sample.y[own_rows]) / np.maximum(others, 1)
                    targets = np.where(found.point == own_point[:, None], mean_of_others[:, None], targets)
                yield rows[part], self._vote(found, targets, ks)

        return self._searched(self.space.training[training_rows], int(ks[-1]) + 1, vote)

    def _searched(
        self, queries: Array, k: int, use: Callable[["Knn", Array, Array, Neighbours], Iterator[T]]
    ) -> Iterator[T]:
        """Call `use` on (the fit whose points are listed, queries' indices, which list is each one's, lists).

        Equal queries share a list.
        """
        require_rows(k, len(self.sample))
        queries = self.space.prepare(queries)
        equal = Duplicates.find(queries)
        distinct = equal.distinct(queries)

        each = query_seconds(self.sample, self.model, k)

        def search(groups: Array) -> Iterator[list[T]]:
            """In bundles, since threads lose time over each handover."""
            bundle, seconds = [], 0.0
            for knn, asked, found in self._neighbours(distinct[groups], k):
                seconds += each * len(asked)
                for result in use(knn, *equal.members(groups[asked]), found):
                    bundle.append(result)
                    if seconds > BUNDLE_SECONDS or len(bundle) == BUNDLE_BLOCKS:
                        yield bundle
                        bundle, seconds = [], 0.0
            yield bundle

        for bundle in shared_out(search, np.arange(len(distinct)), each * len(distinct)):
            yield from bundle

    def _neighbours(self, queries: Array, k: int) -> Iterator[tuple["Knn", Array, Neighbours]]:
        """Where few values match, nearly all rows tie. So they are merged, for a few queries at a time."""
        if not self.space.rarely_matches:
            yield from ((self, *each) for each in self.search.neighbours(queries, k))
            return
        for part in blocks(len(queries), 1, MERGED_QUERIES):
            space = self.space.as_seen_by(queries[part])
            knn = Knn(self.sample, self.model, space)
            for asked, found in knn.search.neighbours(queries[part], k):
                yield knn, part.start + asked, found

    def _vote(self, found: Neighbours, targets: Array, ks: Array) -> Array:
        # The general rule costs several times the plain one, so it is kept to the lists that need it.
        tied: Any = found.tied_with_next[:, : ks[-1]].any(axis=1)
        if found.count is not None:
            tied |= (found.count[:, : ks[-1]] != 1).any(axis=1)
        if tied.all():
            return self._tally(found, targets, ks)
        nearest = np.s_[:, : ks[-1]]
        plain = Neighbours(found.distance[nearest], found.point[nearest], None, untied=True)
        predicted = self._tally(plain, targets[nearest], ks)
        if tied.any():
            predicted[tied] = self._tally(found.take(tied), targets[tied], ks)
        return predicted

    def _tally(self, found: Neighbours, targets: Array, ks: Array) -> Array:
        if self.sample.classes:
            tallies = [
                tally.winners(found, targets, ks, model, self.sample.precedence) for model in self._voters
            ]
        else:
            tallies = [tally.means(found, targets, ks, model) for model in self._voters]
        return np.hstack(tallies) if len(tallies) > 1 else tallies[0]
