"""The import dialog's work, which runs on the worker."""

from dataclasses import dataclass

import numpy as np

from knnstudio.data.dataset import Dataset
from knnstudio.data.tables.reading import SheetError, read_table
from knnstudio.data.tables.roles import Roles, guess_target, likely_targets, to_dataset
from knnstudio.data.tables.table import ReadOptions, Source, Table
from knnstudio.engine.progress import Progress, Steps


@dataclass(frozen=True)
class Preview:
    """A table as read, with a guess at its target if that is sure, or else the `likely` targets."""

    table: Table
    target: str | None
    likely: tuple[str, ...]
    missing: tuple[int, ...]


def read_preview(source: Source, options: ReadOptions) -> Steps[Preview | SheetError]:
    """A bad sheet is a result and no failure, since the dialog needs the names of the other sheets."""
    try:
        table = yield from read_table(source, options)
    except SheetError as error:
        return error
    missing = tuple(int(np.count_nonzero(np.isnan(column))) for column in table.values.T)
    guess = guess_target(table)
    if guess.sure:
        return Preview(table, guess.name, (), missing)
    return Preview(table, None, likely_targets(table), missing)


def build_dataset(table: Table, roles: Roles) -> Steps[tuple[Dataset, tuple[int, ...]]]:
    yield Progress(0)
    return to_dataset(table, roles)
