"""Every row with its split, its fold and its predictions."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.dataset import Column, Dataset, Kind
from knnstudio.data.editing import target_column
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import gathered
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.validation.cross_validation import largest_k, out_of_fold
from knnstudio.engine.validation.predictors import knn_predictor
from knnstudio.study.analyses.curves import folds_or_reason
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.data_split import fitted, split_rows
from knnstudio.study.numbers import Numbers, distinct_names

TARGET_COLUMN, PREDICTION_COLUMNS, FIRST_FEATURE_COLUMN = 3, (4, 5), 6
SPLIT = Column("split", Kind.CATEGORY, ("train", "test"))


@dataclass(frozen=True, eq=False)
class RowTable:
    """A table of the dataset's rows, then a test file's. `values` has an array for each of `columns`."""

    dataset: Dataset
    columns: tuple[Column, ...]
    values: tuple[Array, ...]
    sample_note: str = ""

    def __len__(self) -> int:
        return len(self.values[0])

    def ref(self, index: int) -> RowRef:
        return RowRef(int(self.values[0][index]), index >= len(self.dataset))

    def index_of(self, ref: RowRef) -> int | None:
        if ref.in_test_set:
            index = len(self.dataset) + ref.number - 1
            return index if len(self.dataset) <= index < len(self) else None
        found = np.flatnonzero(self.dataset.row_numbers == ref.number)
        return int(found[0]) if len(found) else None

    def numbers(self) -> Numbers:
        return distinct_names(_readable(self.columns, self.values))


def data_numbers(dataset: Dataset) -> Numbers:
    """The data alone, drawn points included, in a form that opens again."""
    columns = (*dataset.extras, *dataset.features, target_column(dataset, dataset.target))
    values = (*dataset.extra_values.T, *dataset.x.T, dataset.y.astype(float))
    return _readable(columns, values)


def _readable(columns: tuple[Column, ...], values: tuple[Array, ...]) -> Numbers:
    return [(column.name, column.readable(each)) for column, each in zip(columns, values, strict=True)]


def row_table(setup: ValidationSetup, k: int) -> Steps[RowTable]:
    """The table at k. `prediction` is by the fitted model; `cv_prediction` by one without that row's fold."""
    dataset, parts = setup.split.dataset, split_rows(setup.split)
    given = dataset.test if dataset.is_table else None
    extra = len(given.y) if given else 0
    count = len(dataset) + extra
    test_rows = np.append(parts.held_rows, len(dataset) + np.arange(extra))
    x, y = dataset.labelled
    extras = np.pad(dataset.extra_values, ((0, extra), (0, 0)), constant_values=np.nan)

    def column(rows: Array, values: Array | float) -> Array:
        full = np.full(count, np.nan)
        full[rows] = values
        return full

    folds, _ = folds_or_reason(setup)
    fold = np.nan
    if folds and folds.of_row is not None and not folds.subsampled:
        fold = folds.of_row[0] + 1.0
    row_numbers = np.append(dataset.row_numbers, np.arange(extra) + 1.0)
    split, unknown = np.nan_to_num(column(test_rows, 1)), np.full(count, np.nan)
    predictions = (target_column(dataset, "prediction"), target_column(dataset, "cv_prediction"))
    leading = (Column("row"), SPLIT, Column("fold"), target_column(dataset, dataset.target), *predictions)
    known = (row_numbers, split, column(parts.training_rows, fold), y.astype(float))
    columns = (*leading, *dataset.features, *dataset.extras)
    table = RowTable(dataset, columns, (*known, unknown, unknown, *x.T, *extras.T))
    if k > len(parts.training):
        return table
    yield Progress(0.0, table if count > 5000 else None)

    scored, ks = setup.rows(k), np.array([k])
    asked = np.append(parts.training_rows[scored.training], test_rows[scored.test_index[: len(test_rows)]])
    queries = setup.split.sample(x[asked], y[asked]).x
    steps = gathered(fitted(setup.split, setup.model).over_k(queries, ks), len(asked))
    fit, validated = column(asked, (yield from portion(steps, 0.0, 0.5)).value), unknown
    if folds and k <= largest_k(parts.training, folds):
        first = folds if folds.of_row is None else replace(folds, of_row=folds.of_row[:1])
        held = out_of_fold(knn_predictor(setup.model, ks), parts.training, first, scored.training)
        rows, predicted = yield from portion(held, 0.5, 1.0)
        validated = column(parts.training_rows[rows], predicted.value)
    return replace(
        table, values=(*known, fit, validated, *table.values[FIRST_FEATURE_COLUMN:]), sample_note=scored.note
    )


def sorted_rows(table: RowTable, column: int | None, descending: bool) -> Steps[tuple[RowTable, Array]]:
    """The table with an order of its rows; empty cells come last."""
    yield Progress(0.0)
    if column is None:
        return table, np.arange(len(table))
    values = table.values[column]
    return table, np.argsort(-values if descending else values, kind="stable")
