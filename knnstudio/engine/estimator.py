"""The fitted k-nearest-neighbour model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.errors import InputError
from knnstudio.engine.imputing import filled
from knnstudio.engine.metrics.fitted import FittedMetric, Norm
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.parallel import in_parallel, strides, threads_for
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.search.duplicates import Duplicates
from knnstudio.engine.search.indexed import Method
from knnstudio.engine.search.selection import query_seconds, search_for
from knnstudio.engine.tally import Prediction, predictions
from knnstudio.engine.voting import FittedVote
from knnstudio.engine.weights import Weighting

T = TypeVar("T")
# Blocks of (queries' indices, their predictions (m, columns)), in no particular order.
Predicted = Iterator[tuple[Array, Prediction]]

BUNDLE_SECONDS, BUNDLE_BLOCKS = 0.025, 16
MERGED_QUERIES = 128


def require_rows(k: int, rows: int) -> None:
    if not rows:
        raise InputError("There are no training points yet.")
    if k > rows:
        counted = "is only 1 training point" if rows == 1 else f"are only {rows:,} training points"
        raise InputError(f"k is {k:,}, but there {counted}.")


def fit_metric(sample: Sample, params: Params) -> FittedMetric:
    params.metric.check(sample.categorical)
    return params.metric.fit(replace(sample, x=filled(sample.x, sample.x)), params.scaling, params.p)


def gathered(predicted: Predicted, count: int) -> Steps[Prediction]:
    """(count,): the first column of predictions, in the order they were asked for."""
    whole, done = Prediction(np.empty(0)), 0
    for rows, block in predicted:
        if not done:  # room for every row, of the first block's types
            shares = None if block.probabilities is None else np.empty((count, block.probabilities.shape[-1]))
            whole = Prediction(np.empty(count, block.value.dtype), shares)
        whole[rows], done = block[:, 0], done + len(rows)
        yield Progress(done / count)
    return whole


class Knn:
    """A kNN model of a training sample. It serves any k, since k changes nothing that is learnt.

    metric: the distance, learnt from the sample unless it is given.
    duplicates: the groups of equal rows, each of which the `search` knows as one point.
    targets: the class, or the mean target, at each of those points.
    With `weightings`, `over_k` and `left_out` give each one's columns side by side, from one search.
    """

    def __init__(
        self,
        sample: Sample,
        params: Params,
        metric: FittedMetric | None = None,
        method: Method | None = None,
        weightings: tuple[Weighting, ...] = (),
    ) -> None:
        require_rows(1, len(sample))
        self.sample, self.params, self._weightings = sample, params, weightings or (params.weights,)
        self.metric = metric or fit_metric(sample, params)
        self.vote = params.vote_ties.fit(sample) if sample.classes else None
        self.duplicates = Duplicates.find(self.metric.points, sample.y if sample.classes else None)
        counts = self.duplicates.counts if self.duplicates.any else None
        self.search = search_for(self.metric, self.duplicates.distinct(self.metric.points), counts, method)
        self.targets = (
            self.duplicates.distinct(sample.y).astype(np.min_scalar_type(len(sample.classes)))
            if sample.classes
            else self.duplicates.means(sample.y)
        )

    def predict(self, queries: Array, k: int, *, probabilities: bool = False) -> Steps[Prediction]:
        """(m,) predictions for rows (m, p)."""
        return gathered(self.over_k(queries, np.array([k]), probabilities), len(queries))

    def over_k(self, queries: Array, ks: Array, probabilities: bool = False) -> Predicted:
        """Predictions at each of the ascending `ks`, from one search."""
        width = len(ks) * (len(self.sample.classes) * probabilities or 1)

        def predict(knn: Knn, rows: Array, owner: Array, found: Neighbours) -> Predicted:
            predicted = self.tallied(found, knn.targets.take(found.point), ks, probabilities)
            if len(rows) == len(found):
                yield rows, predicted
            else:
                for part in blocks(len(rows), width):
                    yield rows[part], predicted[owner[part]]

        return self.searched(queries, int(ks[-1]), predict)

    def left_out(self, training_rows: Array, ks: Array, probabilities: bool = False) -> Predicted:
        """Like `over_k` for these training rows, each predicted without itself. Its duplicates stay."""
        require_rows(int(ks[-1]), len(self.sample) - 1)

        def predict(knn: Knn, rows: Array, owner: Array, shared: Neighbours) -> Predicted:
            for part in blocks(len(rows), max(len(ks), shared.distance.shape[1])):
                own_rows = training_rows[rows[part]]
                own_point = knn.duplicates.group_of[own_rows]
                found = shared.take(owner[part]).without(own_point)
                targets = knn.targets.take(found.point)
                if found.count is not None and not self.sample.classes:
                    mean, others = knn.targets[own_point], knn.duplicates.counts[own_point] - 1
                    mean_of_others = mean + (mean - self.sample.y[own_rows]) / np.maximum(others, 1)
                    targets = np.where(found.point == own_point[:, None], mean_of_others[:, None], targets)
                if self.vote is None or self.vote.is_plurality:
                    yield rows[part], self.tallied(found, targets, ks, probabilities)
                    continue
                for label in np.unique(self.sample.y[own_rows]):  # the vote must not learn from the row
                    alike, vote = self.sample.y[own_rows] == label, self.vote_without(label)
                    predicted = self.tallied(found.take(alike), targets[alike], ks, probabilities, vote)
                    yield rows[part][alike], predicted

        return self.searched(self.metric.training[training_rows], int(ks[-1]) + 1, predict)

    def neighbours(self, points: Array, k: int) -> Iterator[tuple[Array, Neighbours]]:
        """Blocks of lists for `metric.prepare`d queries, as long as the weights need them."""
        return self.search.neighbours(points, k, next_row=any(w.depends_on_k for w in self._weightings))

    def vote_without(self, label: int) -> FittedVote:
        """The vote as learnt without one row of this class."""
        return self.params.vote_ties.fit(self.sample, label)

    def tallied(
        self,
        found: Neighbours,
        targets: Array,
        ks: Array,
        shares: bool = False,
        vote: FittedVote | None = None,
    ) -> Prediction:
        """The predictions of these lists, with `targets` (m, width) at their points."""
        each = [predictions(found, targets, ks, w, vote or self.vote, shares) for w in self._weightings]
        return Prediction.joined(each, axis=1)

    def searched(
        self, queries: Array, k: int, use: Callable[["Knn", Array, Array, Neighbours], Iterator[T]]
    ) -> Iterator[T]:
        """Search on all cores, and yield what `use` makes of each block. Equal queries share a list.

        `use` gets the model whose points are listed, queries' indices, their lists' indices, the lists.
        """
        require_rows(k, len(self.sample))
        points = self.metric.prepare(queries)
        equal = Duplicates.find(points)
        distinct, each = equal.distinct(points), query_seconds(self.sample, self.params, k)

        def search(groups: Array) -> Iterator[list[T]]:
            """Search these queries. Results are batched, to cut hand-overs between threads."""
            bundle, seconds = [], 0.0
            for knn, asked, found in self._merged_neighbours(distinct[groups], k):
                seconds += each * len(asked)
                for result in use(knn, *equal.members(groups[asked]), found):
                    bundle.append(result)
                    if seconds > BUNDLE_SECONDS or len(bundle) == BUNDLE_BLOCKS:
                        yield bundle
                        bundle, seconds = [], 0.0
            yield bundle

        threads = threads_for(each * len(distinct))
        for bundle in in_parallel(search, strides(np.arange(len(distinct)), threads), threads):
            yield from bundle

    def _merged_neighbours(self, points: Array, k: int) -> Iterator[tuple["Knn", Array, Neighbours]]:
        """Where few values match, nearly all rows tie. So they are merged, for a few queries at a time."""
        if not (isinstance(self.metric, Norm) and self.metric.rarely_matches):
            yield from ((self, *each) for each in self.neighbours(points, k))
            return
        for part in blocks(len(points), 1, MERGED_QUERIES):
            knn = Knn(self.sample, self.params, self.metric.as_seen_by(points[part]), None, self._weightings)
            for asked, found in knn.neighbours(points[part], k):
                yield knn, part.start + asked, found
