"""Data frames as the tables that the window and the command line work on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from knnstudio.api.inputs import as_floats, is_pandas
from knnstudio.data.dataset import Column, Kind
from knnstudio.data.tables.cells import tidied
from knnstudio.data.tables.column_types import ColumnReader, DistinctTexts
from knnstudio.data.tables.ignored_columns import reason_to_ignore
from knnstudio.data.tables.limits import check_extent
from knnstudio.data.tables.table import Table
from knnstudio.data.tables.wording import quoted
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def columns_of(rows: Any) -> list[pd.Series]:
    """The columns of a frame or an array, with numbers as numbers even where they were kept as objects."""
    frame = rows if is_pandas(rows) else pd.DataFrame(rows)
    columns = [column for _, column in frame.items()]
    for at, column in enumerate(columns):
        if column.dtype == object and pd.api.types.infer_dtype(column) in NUMBERS:
            columns[at] = column.where(column.notna(), np.nan).astype(float)
        elif not is_pandas(rows) and rows.dtype.kind == "U":  # such an array holds its numbers as text
            with suppress(ValueError):
                columns[at] = column.astype(float)
    return columns


def table_of(
    name: str, columns: Sequence[pd.Series], names: Sequence[str], kinds: Sequence[Kind | None]
) -> Table:
    """Numbers stay numbers. Any other column is read as its kind, or as a file's would be for None."""
    notes: list[str] = []
    read = [_read(*each, notes) for each in zip(columns, names, kinds, strict=True)]
    values = np.column_stack([values for _, values in read])
    return Table(name, tuple(column for column, _ in read), values, tuple(notes))


def detected_table(name: str, rows: Any, names: Sequence[str]) -> Table:
    """A table whose IDs, dates and free text are found as in a file. A frame's own categories stay so."""
    check_extent(*rows.shape)
    columns = columns_of(rows)
    kinds = [Kind.CATEGORY if column.dtype == "category" else None for column in columns]
    table = table_of(name, columns, names, kinds)
    marked = (
        replace(column, ignored=reason_to_ignore(column, values, leads_unnamed=False))
        for column, values in zip(table.columns, table.values.T, strict=True)
    )
    return replace(table, columns=tuple(marked))


def _read(column: pd.Series, name: str, kind: Kind | None, notes: list[str]) -> tuple[Column, Array]:
    if column.dtype.kind in "iuf":
        return Column(name), as_floats(column, quoted(name))
    if column.dtype.kind == "c" or (column.dtype.kind in "mM" and kind):
        raise InputError(f"{quoted(name)} holds {column.dtype}. Turn it into real numbers, or leave it out.")
    try:
        codes, cells = pd.factorize(column)
    except TypeError as error:
        raise TypeError(f"Each cell of the argument must be a string or a number: {quoted(name)}.") from error
    places: dict[str, int] = {}
    # A missing cell has the code -1, which picks the last entry.
    tidy = np.array([places.setdefault(tidied(str(cell)), len(places)) for cell in (*cells, "")])
    reader = ColumnReader(name, DistinctTexts(list(places), tidy[codes]), lambda row: row + 1, notes)
    read, values = drain(reader.read(kind, "."))
    return read, as_floats(values, quoted(name))
