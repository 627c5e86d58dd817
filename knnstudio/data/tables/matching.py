"""Converting a second table, of test rows or new rows, to a dataset's columns and category codes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knnstudio.data.dataset import MAX_CLASSES, MISSING, Column, Dataset, Kind, Rows
from knnstudio.data.tables.cells import is_missing_number, number, number_text
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.roles import labelled_rows
from knnstudio.data.tables.table import ReadOptions, Source, Table, find_names, unnamed
from knnstudio.data.tables.wording import counted, listed, quoted
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps


def read_like(source: Source, dataset: Dataset) -> Steps[Table]:
    """Read a second table with the dataset's kinds, which a few rows alone may not show."""
    kinds = [(column.name, column.kind) for column in dataset.features]
    if any(number(name) is None for name in dataset.classes):
        kinds.append((dataset.target, Kind.CATEGORY))
    # Made-up names shift when the target is absent, so they say nothing about a column.
    options = ReadOptions() if _file_order(dataset) else ReadOptions(kinds=tuple(kinds))
    table = yield from read_table(source, options)
    names = dataset.feature_names
    if not table.has_header and all(number(name) is not None for name in names):
        # Columns named by numbers make a header that looks like a row.
        first_row = [number_text(value) for value in table.values[0]]
        if set(names) <= set(first_row):
            return (yield from read_table(source, replace(options, header_row=1)))
    return table


def match_features(table: Table, dataset: Dataset, needed: tuple[int, ...]) -> Array:
    """(len(table), len(dataset.features)) values in the dataset's codes.

    A category that the dataset lacks gets a code past its levels. An absent feature is NaN, or an error
    if it is `needed`.
    """
    places, _ = _locate(table, dataset, needed)
    if absent := [dataset.features[at].name for at in needed if places[at] is None]:
        raise InputError(
            f"{table.name} lacks {counted(len(absent), 'feature')} of the model: {listed(absent)}. "
            f"Its columns are {listed(table.names, 20)}."
        )
    x = np.full((len(table), len(dataset.features)), np.nan)
    for at, (feature, place) in enumerate(zip(dataset.features, places, strict=True)):
        if place is not None and feature.categorical:
            x[:, at], _ = _as_codes(table.columns[place], table.values[:, place], feature.levels)
        elif place is not None:
            x[:, at] = _as_numbers(table, place, strict=at in needed)
    return x


def with_test_table(dataset: Dataset, table: Table, needed: tuple[int, ...]) -> Dataset:
    """The dataset with the table's labelled rows as its test set."""
    x = match_features(table, dataset, needed)
    places, target = _locate(table, dataset, needed)
    if target is None:
        raise InputError(f"{table.name} has no column {quoted(dataset.target)}, which a test file needs.")
    rows, left_out = labelled_rows(table, target)
    notes = [f"{table.name}: {note}" for note in table.notes] + left_out
    if absent := [f.name for f, place in zip(dataset.features, places, strict=True) if place is None]:
        notes.append(f"{table.name} lacks {listed(absent)}; its rows count as missing there.")
    classes = dataset.classes
    if classes:
        codes, unseen = _as_codes(table.columns[target], table.values[rows, target], classes)
        y, classes = codes.astype(np.intp), (*classes, *unseen)
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"With {table.name}, {quoted(dataset.target)} passes the limit of {MAX_CLASSES} classes."
            )
        if unseen:
            notes.append(
                f"Only {table.name} has the class {listed(unseen)}, so those rows are always errors."
            )
    else:
        y = _as_numbers(table, target, strict=True)[rows]
        rows, y = rows[~np.isnan(y)], y[~np.isnan(y)]
    test = Rows(table.name, x[rows], y)
    return replace(dataset, classes=classes, test=test, notes=(*dataset.notes, *notes))


def _file_order(dataset: Dataset) -> list[str]:
    """All the columns of a dataset whose file had no header, in order; else none."""
    names = {dataset.target, *(column.name for column in dataset.features + dataset.extras)}
    order = [unnamed(place) for place in range(len(names))]
    return order if names == set(order) else []


def _locate(table: Table, dataset: Dataset, needed: tuple[int, ...]) -> tuple[list[int | None], int | None]:
    """Where the table has each of the dataset's features, and its target."""
    names = table.names if table.has_header else _implied_names(table, dataset, needed)
    *features, target = find_names([*dataset.feature_names, dataset.target], names)
    return features, target


def _implied_names(table: Table, dataset: Dataset, needed: tuple[int, ...]) -> list[str]:
    """Column names for a table without a header, where its width allows only one match."""
    width, order = len(table.columns), _file_order(dataset)
    features = dataset.feature_names
    for names in (order, [name for name in order if name != dataset.target], features):
        if len(names) == width:
            return names
    if width == len(needed):
        return [features[at] for at in sorted(needed)]
    if width == len(features) + 1 and dataset.classes:
        labels = [at for at in (0, width - 1) if _holds_only(table, at, dataset.classes)]
        if len(labels) == 1:
            return [*features[: labels[0]], dataset.target, *features[labels[0] :]]
    raise InputError(
        f"{table.name} has no header, and its {counted(width, 'column')} can't be matched to the "
        f"{counted(len(features), 'feature')} by place. Add a first line with the names: {listed(features)}."
    )


def _holds_only(table: Table, place: int, classes: tuple[str, ...]) -> bool:
    _, unseen = _as_codes(table.columns[place], table.values[:, place], classes)
    return unseen in ([], [MISSING])


def _as_codes(column: Column, values: Array, levels: Sequence[str]) -> tuple[Array, list[str]]:
    """The values as indices into `levels`, and the unseen names, whose indices follow on from those."""
    distinct, inverse = np.unique(values, return_inverse=True)
    names = [column.text(v) if column.categorical or np.isnan(v) else number_text(v) for v in distinct]
    by_value = {value: code for code, level in enumerate(levels) if (value := number(level)) is not None}
    # Each name is looked up alone, so that two spellings can both find one level.
    exact = {level: code for code, level in enumerate(levels)}
    others = [name for name in names if name not in exact]
    loose = dict(zip(others, find_names(others, levels), strict=True))
    codes = []
    unseen: list[str] = []
    for name in names:
        code = exact[name] if name in exact else loose[name]
        if code is None and (value := number(name)) is not None:
            code = by_value.get(value)
        if code is None:
            code = len(levels) + len(unseen)
            unseen.append(name)
        codes.append(code)
    return np.array(codes, float)[inverse], unseen


def _as_numbers(table: Table, place: int, strict: bool) -> Array:
    column, values = table.columns[place], table.values[:, place]
    if not column.categorical:
        return values
    numbers = [number(level, table.options.decimal or ".") for level in column.levels]
    for code, level in enumerate(column.levels):
        if strict and numbers[code] is None and not is_missing_number(level):
            raise InputError(
                f"{quoted(column.name)} must hold numbers, but row {np.argmax(values == code) + 1:,} of "
                f"{table.name} has {quoted(level)}. Correct the cell or leave it empty."
            )
    return np.array([*numbers, None], float)[np.nan_to_num(values, nan=-1).astype(np.intp)]
