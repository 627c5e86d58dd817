"""Why one query got its prediction."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.metrics.fitted import FittedMetric, Norm
from knnstudio.engine.neighbours import TIE
from knnstudio.engine.tally import tallies


@dataclass(frozen=True, eq=False)
class Explanation:
    """One query's neighbours, nearest first; ties make them more than k.

    rows: indices into the training sample. membership: 1, or a tied row's part of the last places.
    weight: each row's part in the prediction. votes: (classes,) those weights by class.
    tied_classes: those that were level for the lead, if several were.
    feature_shares: (p,) each feature's part of the neighbours' distances, where the metric adds parts up.
    """

    rows: Array
    distance: Array
    membership: Array
    weight: Array
    value: float
    votes: Array
    feature_shares: Array | None
    tied_classes: Array


def explain(knn: Knn, query: Array, k: int, leave_out: int | None = None) -> Explanation:
    """`query` is (p,). With `leave_out`, that training row is the query and can't be its own neighbour."""
    absent = leave_out is not None
    require_rows(k, len(knn.sample) - absent)
    asked, ks = knn.metric.prepare(query[None]), np.array([k])
    _, found = next(knn.neighbours(asked, k + absent))
    if leave_out is None:
        _, predicted = next(knn.over_k(query[None], ks, probabilities=True))
    else:
        _, predicted = next(knn.left_out(np.array([leave_out]), ks, probabilities=True))
        found = found.without(knn.duplicates.group_of[[leave_out]])
    [tally] = tallies(found, ks, knn.params.weights)
    membership = tally.members.at_last_k(found.distance.shape[1])[0]
    count = np.ones(len(membership)) if found.count is None else np.maximum(found.count[0], 1)
    weight = tally.parts(found.distance.shape)[0] / tally.total()[0, 0] / count
    inside = np.flatnonzero(membership > 0)
    rows, owner = knn.duplicates.members(found.point[0, inside])
    kept = rows != (-1 if leave_out is None else leave_out)
    rows, column = rows[kept], inside[owner[kept]]
    raw = knn.search.points[found.point[0, inside]] - asked
    votes = np.empty(0) if predicted.probabilities is None else predicted.probabilities[0, 0]
    listed = rows, found.distance[0, column], membership[column], weight[column]
    shares = feature_shares(knn.metric, raw, (membership * count)[inside])
    vote = knn.vote and (knn.vote if leave_out is None else knn.vote_without(knn.sample.y[leave_out]))
    leading = np.flatnonzero(vote.leading(votes, np.arange(len(votes))) if vote else [])
    tied = leading if len(leading) > 1 else leading[:0]
    return Explanation(*listed, float(predicted.value[0, 0]), votes, shares, tied)


def feature_shares(metric: FittedMetric, raw: Array, weights: Array | None = None) -> Array | None:
    """Each feature's mean part of the distances that differences (m, p) between points amount to.

    None where the metric mixes the features, or all distances are zero. Under Chebyshev, the largest
    difference is the whole distance.
    """
    if not isinstance(metric, Norm) or metric.whitening is not None:
        return None
    sizes = np.abs(metric.differences(raw))[:, : metric.training.shape[1]]
    largest = sizes.max(axis=1, keepdims=True)
    apart = largest[:, 0] > metric.resolution
    if not apart.any():
        return None
    relative = sizes[apart] / largest[apart]
    parts = relative > 1 - TIE if metric.power == np.inf else relative**metric.power
    return np.average(
        parts / parts.sum(axis=1, keepdims=True), 0, None if weights is None else weights[apart]
    )
