"""Parsing blocks of text into columns of numbers or strings, with pandas."""

import io
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from knnstudio.data.tables.cells import MISSING_MARKS, tidied
from knnstudio.data.tables.column_types import DistinctTexts
from knnstudio.data.tables.formats.blocks import Block, count_byte
from knnstudio.data.tables.formats.records import Record, as_csv, checked_records, first_width
from knnstudio.data.tables.header import Layout
from knnstudio.data.tables.limits import check_extent
from knnstudio.data.tables.table import WHITESPACE
from knnstudio.data.tables.wording import counted
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.parallel import MOST_THREADS, in_parallel, strides
from knnstudio.engine.progress import Progress, Steps, portion

# pandas pays for every column of every block, so a wide table needs longer blocks.
BLOCK_BYTES_PER_COLUMN = 4000


@dataclass(frozen=True)
class ParsedBlock:
    """A block cut into columns. Each is an array of numbers, or of str and NaN."""

    block: Block
    columns: list[Array]
    repeated_headers: int = 0

    def __len__(self) -> int:
        return len(self.columns[0])


class Parser:
    """The parser of a table's blocks. pandas reads regular ones; the csv module first repairs the others."""

    def __init__(self, layout: Layout, separator: str, decimal: str) -> None:
        self._layout = layout
        self._separator = separator
        self._decimal = decimal
        self._parsed: list[ParsedBlock] = []
        self.rows = self.repeated_headers = 0

    def parse(self, blocks: list[Block], text_columns: Collection[int]) -> Steps[None]:
        """Read the blocks. A column with a word anywhere ends up as text in all of them."""
        width = self._layout.width
        blocks = list(_merged(blocks, width * BLOCK_BYTES_PER_COLUMN))
        for part in _in_order(lambda block: self._parse_one(block, text_columns), blocks):
            self._parsed.append(part)
            self.rows += len(part)
            self.repeated_headers += part.repeated_headers
            check_extent(self.rows, width)
            yield Progress(0.8 * len(self._parsed) / len(blocks))
        self._parsed = [part for part in self._parsed if len(part)]
        if not self._parsed:
            raise InputError("The table has no rows of data.")
        yield from portion(self._agree_on_text(), 0.8, 1)

    def is_text(self, column: int) -> bool:
        return _is_text(self._parsed[0].columns[column])

    def write_numbers(self, column: int, out: Array) -> None:
        np.concatenate([part.columns[column] for part in self._parsed], out=out)

    def texts(self, column: int) -> Steps[DistinctTexts]:
        places: dict[str, int] = {}
        parts = []
        for part in self._parsed:
            codes, cells = pd.factorize(part.columns[column])
            known = [places.setdefault(tidied(cell), len(places)) for cell in cells]
            # pandas codes a missing cell as -1, which picks the last entry.
            parts.append(np.array([*known, places.setdefault("", len(places))])[codes])
            yield Progress(len(parts) / len(self._parsed))
        return DistinctTexts(list(places), np.concatenate(parts))

    def line_of(self, row: int) -> int:
        for part in self._parsed:
            if row < len(part):
                break
            row -= len(part)
        if len(part) == part.block.lines:
            return part.block.line + row
        records = (r for r in checked_records(part.block, self._separator) if not self._is_header(r))
        return next(islice(records, row, None)).line

    def _agree_on_text(self) -> Steps[None]:
        columns = range(self._layout.width)
        texts = {at for at in columns if any(_is_text(part.columns[at]) for part in self._parsed)}

        def as_text(part: ParsedBlock) -> ParsedBlock:
            done = all(_is_str(part.columns[at]) for at in texts)
            return part if done else self._parse_one(part.block, texts)

        for done, part in enumerate(_in_order(as_text, list(self._parsed) if texts else [])):
            self._parsed[done] = part
            yield Progress(done / len(self._parsed))

    def _parse_one(self, block: Block, text_columns: Collection[int]) -> ParsedBlock:
        width = self._layout.width
        # pandas would pad every line to the width of the first, however much memory that takes.
        if block.lines * width <= len(block.data) and first_width(block.data, self._separator) <= width:
            part = ParsedBlock(block, self._read(block.data, self._separator, text_columns))
            if self._is_regular(part):
                return part
        records = list(checked_records(block, self._separator))
        kept = [record for record in records if not self._is_header(record)]
        check_extent(len(kept), width)  # before short rows are padded
        rows = [self._row(record) for record in kept]
        columns = self._read(as_csv(rows, ";"), ";", text_columns) if rows else [np.empty(0)] * width
        if not columns or len(columns[0]) != len(rows):
            raise InputError(
                f"The text from line {block.line:,} on can't be cut into cells. Check the separator."
            )
        return ParsedBlock(block, columns, len(records) - len(rows))

    def _read(self, data: bytes, separator: str, text_columns: Collection[int]) -> list[Array]:
        """The columns, or none where the lines differ in length."""
        try:
            frame = pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if separator == WHITESPACE else separator,
                decimal=self._decimal,
                header=None,
                dtype=dict.fromkeys(text_columns, object) or None,
                na_values=list(MISSING_MARKS),
                keep_default_na=False,
                skipinitialspace=separator != WHITESPACE and b" " in data,  # it costs a third more
                skip_blank_lines=False,
                low_memory=False,
            )
        except (ValueError, OverflowError):
            return []
        return [column.to_numpy() for _, column in frame.items()]

    def _is_regular(self, part: ParsedBlock) -> bool:
        """Whether every line became one full row of data."""
        block, header, width = part.block, self._layout.header, self._layout.width
        if len(part.columns) != width or len(part) != block.lines:
            return False
        named = next((at for at, name in enumerate(header) if name), None)
        if named is not None and _is_text(part.columns[named]) and header[named] in part.columns[named]:
            return False
        open_ended = np.flatnonzero(pd.isna(part.columns[-1]))
        if not len(open_ended):
            return True
        if np.all([pd.isna(column[open_ended]) for column in part.columns], axis=0).any():
            return False
        # A short line ends in a missing cell too, and only the number of separators tells them apart.
        expected = block.lines * (width - 1)
        return self._separator != WHITESPACE and _count_unquoted(block.data, self._separator) == expected

    def _is_header(self, record: Record) -> bool:
        """Files that were joined end to end repeat their header."""
        header = self._layout.header
        same = all(tidied(cell) == name for cell, name in zip(record.cells, header, strict=False))
        return len(header) > 1 and same and any(header) and not any(header[len(record.cells) :])

    def _row(self, record: Record) -> list[str]:
        header, cells = self._layout.header, record.cells
        width = len(header)
        if len(cells) == width:
            return cells
        ends_unnamed = self._layout.header_line and not any(header[len(cells) :])
        if not "".join(cells[width:]).strip() and (len(cells) > width or ends_unnamed):
            return (cells + [""] * width)[:width]
        too_many = len(cells) > width
        fix = "Put quotes around cells that hold the separator" if too_many else "Complete or remove it"
        raise InputError(
            f"Line {record.line:,} has {counted(len(cells), 'cell')}, but the table has "
            f"{counted(width, 'column')}. {fix}, or choose another separator or header row."
        )


def _count_unquoted(data: bytes, character: str) -> int:
    if b'"' not in data:
        return count_byte(data, character)
    codes = np.frombuffer(data, np.uint8)
    quoted = np.logical_xor.accumulate(codes == ord('"'))
    return int(np.count_nonzero((codes == ord(character)) & ~quoted))


def _is_text(column: Array) -> bool:
    return column.dtype.kind not in "iuf"


def _is_str(column: Array) -> bool:
    """Left to itself, pandas also makes objects of true, false and very long integers."""
    return column.dtype == object and pd.api.types.infer_dtype(column) == "string"


def _merged(blocks: list[Block], least_bytes: int) -> Iterator[Block]:
    group: list[Block] = []
    for block in blocks:
        group.append(block)
        if block is blocks[-1] or sum(len(member.data) for member in group) >= least_bytes:
            yield Block(b"".join(b.data for b in group), group[0].line, sum(b.lines for b in group))
            group = []


def _in_order(work: Callable[[Any], ParsedBlock], items: list[Any]) -> Iterator[ParsedBlock]:
    return in_parallel(partial(map, work), strides(items, MOST_THREADS), MOST_THREADS)
