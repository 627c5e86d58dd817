"""A table as it was read, and the choices that reading it involves."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from knnstudio.data.dataset import Column, Kind
from knnstudio.data.tables.cells import folded
from knnstudio.data.tables.wording import listed
from knnstudio.engine.arrays import Array, freeze
from knnstudio.engine.errors import InputError

WHITESPACE = " "
NO_HEADER = 0


@dataclass(frozen=True)
class Pasted:
    """A table as text from the clipboard."""

    text: str


Source = Path | Pasted


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. None means "detect".

    separator: one character; `WHITESPACE` stands for any run of spaces and tabs.
    decimal: "." or ",".
    header_row: the line that names the columns, from 1, or `NO_HEADER`.
    kinds: (column name, kind) pairs. Other columns are detected.
    verbatim: keep every cell's text, such as the zeros of 01234, and interpret none.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    kinds: tuple[tuple[str, Kind], ...] | None = None
    verbatim: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns, before any of them is a feature or a target.

    values: (n, len(columns)) float64, stored as `Column` describes.
    notes: sentences on what reading skipped or changed.
    options: what was chosen or detected; None where it doesn't apply, like a workbook's encoding.
    sheets: all the sheets of a workbook.
    """

    name: str
    columns: tuple[Column, ...]
    values: Array
    notes: tuple[str, ...] = ()
    options: ReadOptions = ReadOptions()
    sheets: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        freeze(self.values)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def has_header(self) -> bool:
        return self.options.header_row != NO_HEADER

    def places(self, wanted: Sequence[str]) -> list[int]:
        """The indices of the columns with these names. An unknown name is an error."""
        found = find_names(wanted, self.names)
        for name, place in zip(wanted, found, strict=True):
            if place is None:
                raise InputError(
                    f"{self.name} has no column called “{name}”. Its columns are {listed(self.names, 40)}."
                )
        return [place for place in found if place is not None]


def find_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Each wanted name's index in `names`: the exact match, or else the only match that ignores case."""
    exact = {name: place for place, name in enumerate(names)}
    taken = set(wanted)
    loose: dict[str, int | None] = {}
    for place, name in enumerate(names):
        if name not in taken:
            key = folded(name)
            loose[key] = None if key in loose else place
    return [exact[name] if name in exact else loose.get(folded(name)) for name in wanted]


def unnamed(place: int) -> str:
    """What a column without a header is called."""
    return f"column{place + 1}"
