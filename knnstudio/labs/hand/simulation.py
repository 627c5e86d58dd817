"""One prediction, worked out row by row. The results are the engine's; this only writes them down."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.tables.wording import shortened
from knnstudio.engine.arrays import Array
from knnstudio.engine.explanation import explain
from knnstudio.engine.metrics.fitted import Norm
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.progress import Steps
from knnstudio.engine.tally import tallies
from knnstudio.labs import obstacles
from knnstudio.labs.hand import votes
from knnstudio.labs.hand.distances import ALL_DIGITS, RESULT_DIGITS, Arithmetic, written
from knnstudio.labs.monte_carlo import Requests
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.canvas.probe import Probe, probe
from knnstudio.study.canvas.projection import CanvasSpec, projection_of
from knnstudio.study.canvas.query import Query, central_query
from knnstudio.study.canvas.scene import Scene, scene_of
from knnstudio.study.study import Study

MOST_ROWS, MOST_FEATURES = 200, 8


@dataclass(frozen=True, eq=False)
class Working:
    """A prediction with its arithmetic. Whatever has an entry for each row is in the training rows' order.

    order: the rows, nearest first. rank: each one's place in that order, which tied rows share.
    membership: 1, 0, or a tied row's part of the last places. weight: not yet divided by the total.
    values: the row's features as text. tally: for each class, its name, its total and its share; for
    regression, the total weight and the mean.
    """

    query: Query
    probe: Probe
    scene: Scene
    metric: Norm
    order: Array
    rank: Array
    distance: Array
    membership: Array
    weight: Array
    values: tuple[str, ...]
    arithmetic: tuple[str, ...]
    distance_texts: tuple[str, ...]
    weight_texts: tuple[str, ...]
    tally: tuple[tuple[str, ...], ...]

    @property
    def neighbours(self) -> Array:
        return self.order[self.membership[self.order] > 0]

    def target_text(self, row: int) -> str:
        y, classes = self.scene.training.y[row], self.scene.classes
        return classes[y] if classes else written(y, 6)


def obstacle(study: Study) -> Advice | None:
    metric = study.model.metric
    if reason := obstacles.too_many_rows(study, MOST_ROWS, 12):
        return reason
    if len(study.features) > MOST_FEATURES:
        text = f"This lab writes out at most {MOST_FEATURES} features, and {len(study.features):,} are on."
        return Advice(text, "Keep the first 4", lambda s: s.with_features(s.features[:4]))
    if metric.needs_images or metric.power(study.model.p) is None:
        return obstacles.needs_euclidean(f"This lab can't write out the {metric.label} distance.")
    return obstacles.without_rows(study, 1) or obstacles.k_above_rows(study)


def requests(study: Study) -> Requests:
    spec = replace(CanvasSpec.of(study), shown_only=False)
    return {"working": (work_out, spec, study.k, Query(study.labs.hand.query))}


def work_out(spec: CanvasSpec, k: int, query: Query) -> Steps[Working]:
    projection = projection_of(spec)
    knn, columns = projection.knn, spec.split.columns
    if len(query.values) != len(spec.split.dataset.features):
        query = central_query(projection)
    found = yield from probe(spec, k, query)
    everyone, rows = explain(knn, found.query, len(knn.sample)), range(len(knn.sample))
    listed = Neighbours(everyone.distance[None], everyone.rows[None], None)
    [tally] = tallies(listed, np.array([k]), spec.model.weights)
    by_row, bandwidth = np.argsort(everyone.rows), float(tally.members.bandwidths(listed)[0, 0])
    distance, rank = everyone.distance[by_row], listed.tie_spans[0][0, by_row] + 1
    membership = tally.members.at_last_k(len(rows))[0, by_row]
    weight, order = tally.parts(listed.distance.shape)[0, by_row], np.argsort(rank, kind="stable")
    assert isinstance(knn.metric, Norm)
    arithmetic, digits = Arithmetic.of(knn.metric, found.query, distance), _digits(distance, membership)
    weighed = zip(membership.tolist(), distance.tolist(), weight.tolist(), strict=True)
    neighbours = order[membership[order] > 0]
    return Working(
        query,
        found,
        scene_of(spec),
        knn.metric,
        order,
        rank,
        distance,
        membership,
        weight,
        tuple(values_text(found, row) for row in knn.sample.x),
        tuple(arithmetic.text(row, columns) for row in rows),
        tuple(written(each, digits) for each in distance.tolist()),
        tuple(votes.weight_text(spec.model.weights, m, d, bandwidth, w) if m else "0" for m, d, w in weighed),
        _tally(found, knn.sample.y[neighbours], weight[neighbours]),
    )


def values_text(found: Probe, row: Array) -> str:
    """A row's features, like (5, 2)."""
    texts = (
        shortened(column.text(value), 16) if column.categorical or np.isnan(value) else written(value, 6)
        for column, value in zip(found.columns, row.tolist(), strict=True)
    )
    return f"({', '.join(texts)})"


def _digits(distance: Array, membership: Array) -> int:
    """Enough to tell the last neighbour from the first row left out, which would otherwise look tied."""
    last, beyond = distance[membership > 0].max(), distance[membership == 0].min(initial=np.inf)
    differing = (d for d in range(RESULT_DIGITS, ALL_DIGITS) if written(last, d) != written(beyond, d))
    return next(differing, ALL_DIGITS)


def _tally(found: Probe, y: Array, weights: Array) -> tuple[tuple[str, ...], ...]:
    weighting, why, total = found.spec.model.weights, found.explanation, float(weights.sum())
    if not found.neighbours.classes:
        terms = votes.weight_terms(weighting, weights)
        mean = votes.mean_text(terms, y, total, why.value)
        return ("Total weight", votes.total_text(terms, total)), ("Mean", mean)
    lines = []
    for label in np.argsort(-why.votes - (np.arange(len(why.votes)) == why.value), kind="stable"):
        own = weights[y == label]
        added = votes.total_text(votes.weight_terms(weighting, own), own.sum())
        lines.append(
            (found.neighbours.classes[label], added, votes.share_text(own.sum(), total, why.votes[label]))
        )
    return tuple(lines)
