"""Reading a file or pasted text into a `Table`."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from knnstudio.data.dataset import Column, Kind
from knnstudio.data.tables.cells import is_missing_number, number
from knnstudio.data.tables.column_types import ColumnReader
from knnstudio.data.tables.formats.blocks import (
    CHUNK_BYTES,
    Block,
    as_utf8,
    cut_into_blocks,
    detect_encoding,
    load_chunks,
)
from knnstudio.data.tables.formats.dialect import detect_decimal, detect_separator, usual_width
from knnstudio.data.tables.formats.records import lines_of, split
from knnstudio.data.tables.header import MOST_TITLE_RECORDS, Layout, column_names, data_blocks, find_layout
from knnstudio.data.tables.ignored_columns import EMPTY, reason_to_ignore
from knnstudio.data.tables.limits import MAX_MAGNITUDE, check_bytes, check_extent
from knnstudio.data.tables.table import Pasted, ReadOptions, Source, Table, find_names
from knnstudio.data.tables.wording import counted, quoted
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps, portion

if TYPE_CHECKING:
    from knnstudio.data.tables.formats.parsing import Parser

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".gz", ".xlsx", ".xlsm", ".xls", ".ods")
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MARKUP_STARTS = ("{", "[{", "[\n", "[[", "<?xml", "<!doctype", "<html")
SAMPLE_LINES = 3 * MOST_TITLE_RECORDS
SAMPLE_CHARACTERS = 60_000
FEWEST_SAMPLE_LINES = 12
MOST_BLANK_LINES = 100_000
MOST_BLANK_CHARACTERS = 4_000_000


class SheetError(InputError):
    """A workbook opened, but its sheet can't be read. Another of its `sheets` might be."""

    def __init__(self, message: str, sheets: tuple[str, ...]) -> None:
        super().__init__(message)
        self.sheets = sheets


def source_name(source: Source) -> str:
    return "Pasted table" if isinstance(source, Pasted) else source.name


def read_table(source: Source, options: ReadOptions = ReadOptions()) -> Steps[Table]:  # noqa: B008
    """Read a table, detecting whatever `options` leaves open. Every failure is an `InputError`."""
    name = source_name(source)
    if isinstance(source, Pasted):
        check_bytes(len(source.text))
        starts = range(0, len(source.text), CHUNK_BYTES)
        pasted = (source.text[at : at + CHUNK_BYTES].encode(errors="replace") for at in starts)
        return (yield from _read_text(name, pasted, len(starts), replace(options, encoding=None, sheet=None)))

    chunks = yield from portion(load_chunks(source), 0, 0.1)
    if not chunks:
        raise InputError(f"{name} is empty.")
    if chunks[0].startswith(WORKBOOK_MAGIC):
        return (yield from portion(_read_workbook(name, chunks, options), 0.1, 1))
    encoding = options.encoding or detect_encoding(chunks)
    options = replace(options, encoding=encoding, sheet=None)
    steps = _read_text(name, as_utf8(chunks, encoding), len(chunks), options)
    del chunks  # recoded text would otherwise be held twice
    return (yield from portion(steps, 0.1, 1))


def _read_workbook(name: str, chunks: list[bytes], options: ReadOptions) -> Steps[Table]:
    from knnstudio.data.tables.formats.workbook import SEPARATOR, read_sheet

    sheets: list[str] = []
    try:
        sheet, text = yield from portion(read_sheet(b"".join(chunks), options.sheet, sheets), 0, 0.8)
        as_text = replace(options, separator=SEPARATOR, encoding=None, sheet=sheet)
        table = yield from portion(_read_text(name, text, len(text), as_text), 0.8, 1)
    except InputError as error:
        raise SheetError(str(error), tuple(sheets)) from error
    notes = table.notes
    if len(sheets) > 1:
        notes = (f"Read the sheet {quoted(sheet)}, one of {len(sheets)}.", *notes)
    return replace(table, notes=notes, options=replace(table.options, separator=None), sheets=tuple(sheets))


def _read_text(name: str, chunks: Iterable[bytes], chunk_count: int, options: ReadOptions) -> Steps[Table]:
    from knnstudio.data.tables.formats.parsing import Parser

    _check(options)
    blocks = yield from portion(cut_into_blocks(chunks, chunk_count), 0, 0.1)
    lines = _first_lines(blocks, options.header_row or 0)
    if "".join(lines[:3]).lstrip().lower().startswith(MARKUP_STARTS):
        raise InputError(f"{name} looks like JSON, XML or a web page. Save the table as CSV or xlsx.")
    separator = options.separator or detect_separator(lines)
    records = list(split(lines, separator))
    if not records:
        raise InputError(f"{name} is empty.")
    check_extent(0, usual_width(records))
    yield Progress(0.1)
    layout = find_layout([record.tidied() for record in records], options.header_row)
    yield Progress(0.1)
    notes = list(layout.notes)
    decimal = options.decimal or detect_decimal(layout.rows, separator, notes)
    names = column_names(layout, notes)
    kinds = dict.fromkeys(range(len(names)), Kind.TEXT) if options.verbatim else _chosen_kinds(names, options)

    parser = Parser(layout, separator, decimal)
    text_columns = _columns_with_words(layout, decimal)
    text_columns |= {at for at, kind in kinds.items() if kind is not Kind.NUMBER}
    yield from portion(parser.parse(data_blocks(blocks, layout, separator, notes), text_columns), 0.1, 0.7)
    if parser.repeated_headers:
        notes.append(f"Skipped {counted(parser.repeated_headers, 'repeat')} of the header among the rows.")

    values = np.empty((parser.rows, layout.width), order="F")
    columns = []
    for at, column_name in enumerate(names):
        if options.verbatim:
            cells, values[:, at] = yield from portion(parser.texts(at), 0.7, 0.7)
            columns.append(Column(column_name, Kind.TEXT, tuple(cells), "" if any(cells) else EMPTY))
            continue
        steps = _read_column(parser, at, column_name, kinds.get(at), decimal, values[:, at], notes)
        column = yield from portion(steps, 0.7 + 0.3 * at / len(names), 0.7 + 0.3 * (at + 1) / len(names))
        ignored = reason_to_ignore(column, values[:, at], leads_unnamed=at == 0 and not layout.header[0])
        columns.append(replace(column, ignored=ignored))

    kept = _real_columns(layout, columns)
    if len(kept) < len(columns):
        columns, values = [columns[at] for at in kept], values[:, kept]
    options = replace(options, separator=separator, decimal=decimal, header_row=layout.header_line)
    return Table(name, tuple(columns), values, tuple(notes), options)


def _check(options: ReadOptions) -> None:
    separator = options.separator
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise InputError("The separator must be a single character, such as a comma or a semicolon.")
    if options.decimal not in (None, ".", ","):
        raise InputError("The decimal mark must be a point or a comma.")


def _first_lines(blocks: list[Block], skipped: int) -> list[str]:
    """A sample of lines for detection, reaching past `skipped` lines. Blank lines have their own limit."""
    lines: list[str] = []
    filled = characters = blank_characters = 0
    for line in (line for block in blocks for line in lines_of(block.data)):
        lines.append(line)
        if len(lines) > skipped and line.strip(" \t\r\n,;"):
            filled, characters = filled + 1, characters + len(line)
        elif len(lines) > skipped:
            blank_characters += len(line)
        if len(lines) - skipped - filled > MOST_BLANK_LINES or blank_characters > MOST_BLANK_CHARACTERS:
            if not filled:
                raise InputError(f"There is nothing down to line {len(lines):,}. Remove the empty rows.")
            break
        if filled >= SAMPLE_LINES or (filled >= FEWEST_SAMPLE_LINES and characters > SAMPLE_CHARACTERS):
            break
    return lines


def _chosen_kinds(names: list[str], options: ReadOptions) -> dict[int, Kind]:
    chosen = dict(options.kinds or ())
    places = find_names(list(chosen), names)
    return {place: kind for place, kind in zip(places, chosen.values(), strict=True) if place is not None}


def _columns_with_words(layout: Layout, decimal: str) -> set[int]:
    """The columns with words in their first rows. Parsing them as text at once saves a second pass."""
    return {
        place
        for row in islice(layout.rows, 3)
        for place, cell in enumerate(row.cells[: layout.width])
        if number(cell, decimal) is None and not is_missing_number(cell)
    }


def _read_column(
    parser: "Parser", at: int, name: str, kind: Kind | None, decimal: str, out: Array, notes: list[str]
) -> Steps[Column]:
    if parser.is_text(at):
        texts = yield from portion(parser.texts(at), 0, 0.4)
        reader = ColumnReader(name, texts, parser.line_of, notes)
        column, out[:] = yield from portion(reader.read(kind, decimal), 0.4, 1)
    else:
        column = Column(name)
        parser.write_numbers(at, out)
    if np.fmax.reduce(out) > MAX_MAGNITUDE or np.fmin.reduce(out) < -MAX_MAGNITUDE:
        line = parser.line_of(int(np.argmax(np.abs(out) > MAX_MAGNITUDE)))
        raise InputError(
            f"{quoted(name)} on line {line:,} is infinite or beyond ±{MAX_MAGNITUDE:g}, "
            "too large for distances. Correct the cell or leave it empty."
        )
    yield Progress(1)
    return column


def _real_columns(layout: Layout, columns: list[Column]) -> list[int]:
    """The columns that have a name or a value. Without a header, only trailing empty ones are dropped."""
    written = {at for row in layout.rows for at, cell in enumerate(row.cells) if cell}
    real = [at for at, c in enumerate(columns) if c.ignored != EMPTY or layout.header[at] or at in written]
    if not real:
        raise InputError("The table has no values.")
    return real if layout.header_line else list(range(real[-1] + 1))
