"""Splitting text into records with the csv module: slow, but it keeps each record's line number."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from knnstudio.data.tables.cells import tidied
from knnstudio.data.tables.formats.blocks import Block
from knnstudio.data.tables.limits import MAX_LINE_BYTES
from knnstudio.data.tables.table import WHITESPACE
from knnstudio.engine.errors import InputError

csv.field_size_limit(4 * MAX_LINE_BYTES)


class Record(NamedTuple):
    """One row of cells, with the numbers of its first and last line."""

    line: int
    last_line: int
    cells: list[str]

    def tidied(self) -> "Record":
        return self._replace(cells=[*map(tidied, self.cells)])


def lines_of(data: bytes) -> list[str]:
    return io.StringIO(data.decode(), newline="").readlines()


def split(lines: Sequence[str], separator: str, first_line: int = 1) -> Iterator[Record]:
    """The records that aren't blank."""
    reader = _reader(lines, separator, strict=False)
    done = 0
    for cells in reader:
        if "".join(cells).strip():
            yield Record(first_line + done, first_line + reader.line_num - 1, cells)
        done = reader.line_num


def checked_records(block: Block, separator: str) -> Iterator[Record]:
    """Like `split`, but a quote that is never closed can't swallow the lines after it."""
    lines = lines_of(block.data)
    for record in split(lines, separator, block.line):
        if record.last_line > record.line:
            own_lines = lines[record.line - block.line : record.last_line - block.line + 1]
            try:
                list(_reader(own_lines, separator, strict=True))
            except csv.Error as error:
                raise InputError(
                    f"A quotation mark on line {record.line:,} is never closed. Close it or remove it."
                ) from error
        yield record


def first_width(data: bytes, separator: str) -> int:
    """The number of cells in the first record."""
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    return len(next(_reader(lines, separator, strict=False), []))


def as_csv(rows: Iterable[Sequence[object]], separator: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="replace")


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    if separator == WHITESPACE:
        lines = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
