"""The neighbours and the vote at one place on the canvas, for one row, or for a typed query."""

from dataclasses import dataclass

import numpy as np

from knnstudio.data.dataset import Column
from knnstudio.data.tables.wording import joined, shortened
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.explanation import Explanation, explain
from knnstudio.engine.maps.contours import NO_LINES, neighbourhood
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.study.canvas.projection import CanvasSpec, RowRef, projection_of
from knnstudio.study.canvas.query import Query

Place = tuple[float, float]
MAX_LISTED = 2000
# Short enough for a name and its votes to share a line on the narrowest canvas.
LONGEST_TAG_NAME = 16


@dataclass(frozen=True, eq=False)
class Probe:
    """One prediction with its neighbours and its vote, as the inspector shows it.

    query: its values in `columns`. actual: a row's own target. in_training: whether it is a training row.
    values: all its features in use, which are more than `query` for a model of the shown features alone.
    The first `MAX_LISTED` neighbours are in `neighbours`, with their `row_numbers` and their `places`.
    """

    spec: CanvasSpec
    k: int
    row: RowRef | None
    place: Array
    columns: tuple[Column, ...]
    query: Array
    actual: float | None
    in_training: bool
    explanation: Explanation
    neighbours: Sample
    row_numbers: Array
    places: Array
    outline: Array
    values: Array

    @property
    def prediction(self) -> str:
        return self.spec.split.dataset.target_text(self.explanation.value)

    @property
    def summary(self) -> str:
        """The vote or the mean, in a line."""
        classes, why = (
            [shortened(name, LONGEST_TAG_NAME) for name in self.neighbours.classes],
            self.explanation,
        )
        if not classes:
            mean = "mean" if self.spec.model.weights.is_uniform else "weighted mean"
            return f"{mean} of {self.k:,}: {why.value:.4g}"
        ranked = np.argsort(-why.votes - (np.arange(len(classes)) == why.value), kind="stable")
        counted = np.allclose(why.weight * self.k, why.membership)
        votes = [
            f"{classes[c]}: {why.votes[c] * self.k:.4g}" if counted else f"{classes[c]}: {why.votes[c]:.0%}"
            for c in ranked
            if why.votes[c] > 0
        ]
        tally = "  ·  ".join(votes[:3] + ["…"] * (len(votes) > 3))
        return f"{tally}  →  {classes[int(why.value)]}{' (tie)' if len(why.tied_classes) else ''}"

    @property
    def ties(self) -> list[str]:
        """A sentence on each tie that shaped the prediction."""
        why, sentences = self.explanation, []
        tied = why.membership < 1
        if tied.any():
            places = round(float(why.membership[tied].sum()))
            last = "the last place" if places == 1 else f"the last {places:,} places"
            sentences.append(f"{int(tied.sum()):,} rows are equally far away, and share {last}.")
        if len(why.tied_classes):
            names = joined([shortened(self.neighbours.classes[c]) for c in why.tied_classes])
            sentences.append(f"{names} have equal votes. {self.spec.model.vote_ties.summary}")
        return sentences


def probe(spec: CanvasSpec, k: int, at: Place | RowRef | Query, leave_out: bool = False) -> Steps[Probe]:
    """Explain one prediction. `leave_out` predicts a training row from the others."""
    projection, split = projection_of(spec), spec.split
    knn, training = projection.knn, projection.rows.training
    yield Progress(0.0)
    actual = trained = None
    if isinstance(at, RowRef):
        row = spec.row(at)
        if row is None:
            raise InputError(f"Row {at.number:,} is no longer in the data.")
        values, actual, trained = row
        query = projection.query(values[None])[0]
        alone = Sample(values[None], np.array([actual]), training.categorical)
        place = projection.places(alone, np.array([at.number]))[0]
    elif isinstance(at, Query):
        values = at.row(split)
        query, place = projection.query(values[None])[0], np.resize(projection.coordinates(values[None]), 2)
    else:
        place = np.array(at)
        values = projection.plane.rows_at(place[None])[0]
        query = projection.knn_plane.rows_at(place[None])[0]
    why = explain(knn, query, k, trained if leave_out else None)
    if projection.is_line and (isinstance(at, Query) or not training.classes):
        place[1] = why.value

    listed = why.rows[:MAX_LISTED]
    numbers = split.dataset.row_numbers[projection.rows.training_rows[listed]]
    columns = split.columns
    if spec.shown_only:
        shown = [split.dataset.features[axis] for axis in spec.axes]
        columns = tuple(shown or map(Column, projection.names))
    # With hidden features, the neighbourhood's cut through the plane would leave out most neighbours.
    outline = NO_LINES
    if spec.shown_only or not projection.hides_features:
        outline = neighbourhood(knn.metric, projection.knn_plane, place, float(why.distance[-1]))
    return Probe(
        spec,
        k,
        at if isinstance(at, RowRef) else None,
        place,
        columns,
        query,
        actual,
        trained is not None,
        why,
        knn.sample.take(listed),
        numbers,
        projection.places(training.take(listed), numbers),
        outline,
        values,
    )
