"""Edits to a dataset that are typed as text. The rows keep their fold keys, and so their folds."""

import math
from dataclasses import replace

import numpy as np

from knnstudio.data.dataset import MISSING, Column, Dataset, Kind
from knnstudio.data.tables.cells import MISSING_MARKS, is_missing_number, number, number_text, tidied
from knnstudio.data.tables.limits import MAX_MAGNITUDE
from knnstudio.data.tables.table import find_names
from knnstudio.data.tables.wording import listed, quoted
from knnstudio.engine.errors import InputError

# An edit copies the table, which must not hold up the window.
MOST_EDITED_CELLS = 1_000_000


class UnknownLevelError(InputError):
    """A name that is none of a column's categories."""


def target_column(dataset: Dataset, name: str) -> Column:
    return Column(name, Kind.CATEGORY, dataset.classes) if dataset.classes else Column(name)


def typed_text(column: Column, value: float) -> str:
    """The text that `typed_value` reads as this value."""
    if column.categorical:
        return column.text(value).removeprefix(MISSING)
    return "" if math.isnan(value) else number_text(value)


def typed_value(column: Column, text: str) -> float:
    """The value to store for a typed text. An empty one is missing, which is NaN or a level of its own."""
    text = tidied(text)
    if column.categorical:
        if text in MISSING_MARKS:
            return column.levels.index(MISSING) if MISSING in column.levels else math.nan
        [code] = find_names([text], column.levels)
        if code is None:
            raise UnknownLevelError(
                f"{quoted(column.name)} has no {quoted(text)}, only {listed(column.levels)}."
            )
        return code
    if is_missing_number(text):
        return math.nan
    # A comma could be either mark: 1,234 is above a thousand for some and below two for others.
    value = None if "," in text else number(text)
    if value is None:
        raise InputError(f"{quoted(column.name)} needs a number, such as 1234.5, and not {quoted(text)}.")
    if abs(value) > MAX_MAGNITUDE:
        raise InputError(f"{quoted(text)} is too large. The limit is {MAX_MAGNITUDE:g}.")
    return value


def with_feature_typed(dataset: Dataset, row: int, feature: int, text: str) -> Dataset:
    column = dataset.features[feature]
    value = typed_value(column, text)
    if column.categorical and math.isnan(value):
        dataset, value = with_level(dataset, feature, MISSING), len(column.levels)
    x = dataset.x[row].copy()
    if np.array_equal(x[feature], value, equal_nan=True):
        return dataset
    x[feature] = value
    # A split that was saved by the groups in this column no longer keeps them together.
    saved = tuple(each for each in dataset.fold_keys.saved if each.splitting.group != column.name)
    if len(saved) < len(dataset.fold_keys.saved):
        dataset = replace(dataset, fold_keys=replace(dataset.fold_keys, saved=saved))
    return dataset.with_point_moved(row, x, dataset.y[row])


def with_target_typed(dataset: Dataset, row: int, text: str) -> Dataset:
    value = typed_value(target_column(dataset, dataset.target), text)
    if math.isnan(value):
        raise InputError(f"Every row needs a value for {quoted(dataset.target)}. To do without, delete it.")
    return dataset if value == dataset.y[row] else dataset.with_point_moved(row, dataset.x[row], value)


def with_level(dataset: Dataset, feature: int | None, name: str) -> Dataset:
    """With one more category in a feature; for None, with one more class."""
    if feature is None:
        return dataset.with_new_class().with_class_renamed(len(dataset.classes), tidied(name))
    column, features = dataset.features[feature], list(dataset.features)
    # The test rows keep no names for such categories, so they couldn't be matched with the new one.
    if dataset.test is not None and (dataset.test.x[:, feature] >= len(column.levels)).any():
        raise InputError(
            f"{quoted(column.name)} can't take a new category while {dataset.test.name} has some of its "
            "own. Remove the test file under Validation, and open it again after the edit."
        )
    features[feature] = replace(column, levels=(*column.levels, tidied(name)))
    return replace(dataset, features=tuple(features))


def with_row_like(dataset: Dataset, row: int) -> Dataset:
    """With a copy of this row at the end. The first row of an empty dataset is all zeros."""
    if not len(dataset):
        return dataset.with_points(np.zeros((1, len(dataset.features))), np.zeros(1))
    return dataset.with_points(dataset.x[[row]], dataset.y[[row]])


def without_row(dataset: Dataset, row: int) -> Dataset:
    if dataset.is_table and len(dataset) == 1:
        raise InputError("A table needs at least one row.")
    return dataset.without(np.array([row]))
