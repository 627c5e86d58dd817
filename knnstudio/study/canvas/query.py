"""A query that is given by its values, and not by a place on the canvas or by a row."""

import math
from dataclasses import dataclass

import numpy as np

from knnstudio.data.tables.limits import MAX_MAGNITUDE
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.imputing import filled, medians
from knnstudio.study.canvas.projection import Projection
from knnstudio.study.data_split import DataSplit

# A feature's range has at least this many round values, and under ten times as many.
ROUND_VALUES = 30


@dataclass(frozen=True)
class Query:
    """A value for each of the dataset's features, as the dataset would store it. None is missing."""

    values: tuple[float | None, ...]

    @classmethod
    def of(cls, split: DataSplit, row: Array) -> "Query":
        """From a value for each feature in use."""
        known = dict(zip(split.features, row.tolist(), strict=True))
        values = (known.get(at, math.nan) for at in range(len(split.dataset.features)))
        return cls(tuple(None if math.isnan(value) else value for value in values))

    def with_value(self, feature: int, value: float) -> "Query":
        own = None if math.isnan(value) else float(value)
        return Query((*self.values[:feature], own, *self.values[feature + 1 :]))

    def row(self, split: DataSplit) -> Array:
        """(p,): its values of the features in use. They are checked, since a query may come from a file."""
        values = np.array(self.values, float)
        if len(values) != len(split.dataset.features) or (np.abs(values) > MAX_MAGNITUDE).any():
            raise InputError("The query doesn't fit this data.")
        values = np.where(split.dataset.categorical, np.floor(values), values)
        return split.sample(values[None], np.zeros(1)).x[0]


def rounded(row: Array, projection: Projection) -> Array:
    """(p,): a row with its numbers cut to a few digits of their features' ranges."""
    training, row = projection.rows.training, row.copy()
    if len(training):
        spans = np.fmax.reduce(training.x) - np.fmin.reduce(training.x)
        for at in np.flatnonzero(~training.categorical & (spans > 0)):
            row[at] = round(float(row[at]), -math.floor(math.log10(spans[at] / ROUND_VALUES)))
    return row


def central_query(projection: Projection) -> Query:
    """A round query among the training rows: at their medians, with the first one's categories."""
    training = projection.rows.training
    row = np.where(training.categorical, training.x[0], medians(training.x))
    return Query.of(projection.spec.split, rounded(row, projection))


def moved(query: Query, projection: Projection, place: Array) -> Query:
    """The query slid along the canvas's plane to a round value near `place`."""
    split, plane = projection.spec.split, projection.plane
    row = query.row(split)
    whole, start = filled(row[None], projection.rows.training.x)[0], projection.coordinates(row[None])[0]
    way = np.diff(plane.rows_at(np.array([np.resize(start, 2), place])), axis=0)[0]
    there = np.where(projection.rows.training.categorical, plane.rows_at(place[None])[0], whole + way)
    slid = Query.of(split, np.where(plane.axes.any(axis=0), rounded(there, projection), row)).values
    return Query(tuple((slid if at in split.features else query.values)[at] for at in range(len(slid))))
