"""A fitted model's columns, and how later rows are matched to them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knnstudio.api.inputs import as_floats, column_names, is_pandas, require_distinct, warn
from knnstudio.data.dataset import MISSING, Column, Dataset, Kind
from knnstudio.data.tables.cells import is_number
from knnstudio.data.tables.column_types import FEW_VALUES
from knnstudio.data.tables.matching import match_features
from knnstudio.data.tables.table import NO_HEADER, ReadOptions, Table, find_names
from knnstudio.data.tables.wording import counted, listed, quoted
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError


@dataclass(frozen=True)
class Schema:
    """The features' names, kinds and levels.

    named: the names are the data's own, and not just places.
    saved: the dataset of a saved study, whose cells are read as the command line reads them.
    """

    columns: tuple[Column, ...]
    named: bool
    saved: Dataset | None = None

    @classmethod
    def learn(cls, rows: Any) -> tuple["Schema", Array]:
        """The schema of training rows, and their values in it. Whatever isn't numbers is categories."""
        own = column_names(rows)
        names = own or [str(place) for place in range(rows.shape[1])]
        require_distinct(names, names)
        if _is_numeric(rows):
            return cls(tuple(map(Column, names)), bool(own)), as_floats(rows, "X")
        from knnstudio.api.frames import columns_of, table_of

        cells = columns_of(rows)
        table = table_of("X", cells, names, [Kind.TEXT] * len(names))
        for column, given in zip(table.columns, cells, strict=True):
            if given.dtype != "category" and sum(map(is_number, column.levels[:20])) > FEW_VALUES:
                warn(
                    f"{quoted(column.name)} holds numbers as text, so they count as categories. Convert it "
                    "with pandas.to_numeric, or with astype('category') if that is meant."
                )
        columns = (replace(c, levels=(*c.levels, MISSING)) if c.categorical else c for c in table.columns)
        schema = cls(tuple(columns), bool(own))
        gaps = schema.categorical & np.isnan(table.values)
        return schema, np.where(gaps, [len(column.levels) for column in table.columns], table.values)

    @property
    def categorical(self) -> Array:
        return np.array([column.categorical for column in self.columns])

    def encode(self, rows: Any, model: str) -> Array:
        """(m, p) values of later rows. `model` is its name in errors."""
        names, wanted = column_names(rows), [column.name for column in self.columns]
        if names and (self.named or set(wanted) <= set(names)):
            rows = rows if names == wanted else rows.iloc[:, _places(wanted, names)]
        elif rows.shape[1] != len(wanted):
            if self.saved:
                return self._without_header(rows, self.saved)
            raise InputError(
                f"X has {rows.shape[1]} features, but {model} is expecting {len(wanted)} features as input."
            )
        if _is_numeric(rows) and not self.categorical.any():
            return as_floats(rows, "X")
        empty = Dataset.of("", self.columns, np.empty((0, len(wanted))), "", np.empty(0))
        return match_features(self._table(rows), empty, tuple(range(len(wanted))))

    def _table(self, rows: Any) -> Table:
        from knnstudio.api.frames import columns_of, table_of

        cells = columns_of(rows)
        for at, column in enumerate(self.columns):
            if cells[at].dtype.kind in "iuf" and set(column.levels) - {MISSING} == {"False", "True"}:
                cells[at] = cells[at].map(lambda value: {0: False, 1: True}.get(value, value))
            # pandas.read_csv takes the word None for a gap, where the study's file took it for a category.
            if self.saved and "None" in column.levels and cells[at].hasnans:
                level = MISSING if MISSING in column.levels else "None"
                cells[at] = cells[at].astype(object).fillna(level)
                warn(
                    f"The gaps in {quoted(column.name)} count as {quoted(level)}. To tell “None” from an "
                    "empty cell, pass keep_default_na=False to pandas.read_csv."
                )
        # As text, a category keeps its spelling, and a word among numbers is an error.
        kinds = [Kind.NUMBER if self.saved and not c.categorical else Kind.TEXT for c in self.columns]
        table = table_of("X", cells, [column.name for column in self.columns], kinds)
        for note in table.notes:
            warn(note)
        return table

    def _without_header(self, rows: Any, dataset: Dataset) -> Array:
        """Rows that also have the study's other columns, in the places that they had in its file."""
        from knnstudio.api.frames import columns_of, table_of

        names = [str(place) for place in range(rows.shape[1])]
        table = table_of("X", columns_of(rows), names, [Kind.TEXT] * len(names))
        features = tuple(map(dataset.features.index, self.columns))
        x = match_features(replace(table, options=ReadOptions(header_row=NO_HEADER)), dataset, features)
        return x[:, features]


def _is_numeric(rows: Any) -> bool:
    return all(dtype.kind in "iuf" for dtype in (rows.dtypes if is_pandas(rows) else [rows.dtype]))


def _places(wanted: list[str], names: list[str]) -> list[int | None]:
    require_distinct(wanted, names)
    places = find_names(wanted, names)
    if absent := [name for name, place in zip(wanted, places, strict=True) if place is None]:
        raise InputError(
            f"X lacks {counted(len(absent), 'feature')} of the model: {listed(absent)}. "
            f"Its columns are {listed(names, 20)}."
        )
    return places
