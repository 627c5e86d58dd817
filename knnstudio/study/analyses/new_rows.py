"""Predictions for the rows of a second table."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.tables.matching import match_features, read_like
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.table import Source, Table
from knnstudio.data.tables.wording import counted, listed
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.progress import Steps, portion
from knnstudio.study.data_split import DataSplit
from knnstudio.study.numbers import Numbers, distinct_names, labelled
from knnstudio.study.study import Study


@dataclass(frozen=True, eq=False)
class NewRows:
    """A table with its predictions. The first `given` columns are the table's own."""

    columns: Numbers
    given: int
    notes: tuple[str, ...]


def predict_new(study: Study, source: Source) -> Steps[NewRows]:
    """The new rows with their predictions, from all labelled rows: the hold-out or test file included."""
    dataset, split = study.dataset, DataSplit.of(study)
    table = yield from portion(read_like(source, dataset), 0.0, 0.2)
    x = match_features(table, dataset, study.features)
    known = split.sample(*dataset.labelled)
    queries = split.sample(x, np.zeros(len(x))).x
    steps = Knn(known, study.model).predict(queries, study.k, probabilities=True)
    predicted = yield from portion(steps, 0.2, 0.9)

    columns = yield from portion(_as_given(source, table), 0.9, 1.0)
    columns.append(("prediction", labelled(predicted.value, dataset.classes)))
    if predicted.probabilities is not None:
        names = [f"probability_{name}" for name in dataset.classes]
        columns += zip(names, predicted.probabilities.T, strict=True)
    summary = (
        f"Predicted {counted(len(x), 'row')} from {counted(len(known), 'labelled row')} "
        f"with k = {study.k:,} ({study.model.description})."
    )
    notes = (summary, *table.notes, *_unusual(split, queries))
    return NewRows(distinct_names(columns), len(table.columns), notes)


def _as_given(source: Source, table: Table) -> Steps[Numbers]:
    """The table's own cells, so that the output can be joined to its source by a long ID or a postcode."""
    raw = yield from read_table(source, replace(table.options, verbatim=True))
    given = dict(zip(raw.names, zip(raw.columns, raw.values.T, strict=True), strict=True))
    columns: Numbers = []
    for column, values in zip(table.columns, table.values.T, strict=True):
        # The output has decimal points throughout.
        if table.options.decimal == "." or column.categorical or not (np.nan_to_num(values) % 1).any():
            column, values = given.get(column.name, (column, values))
        columns.append((column.name, column.readable(values)))
    return columns


def _unusual(split: DataSplit, queries: Array) -> list[str]:
    levels = np.array([len(column.levels) if column.categorical else np.inf for column in split.columns])
    notes = []
    for cells, noun, treatment in (
        (np.isnan(queries), "missing number", "each takes its column's median"),
        (queries >= levels, "unseen value", "each differs from every known category"),
    ):
        if cells.any():
            names = [split.columns[column].name for column in np.flatnonzero(cells.any(axis=0))]
            notes.append(f"{counted(int(cells.sum()), noun)} in {listed(names)}: {treatment}.")
    return notes
