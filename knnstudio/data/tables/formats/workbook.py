"""One sheet of a workbook as CSV text, so that one reader serves both."""

import datetime
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import python_calamine as calamine

from knnstudio.data.tables.cells import number_text
from knnstudio.data.tables.formats.records import as_csv
from knnstudio.data.tables.formats.workbook_extents import check_extents
from knnstudio.data.tables.limits import check_bytes, check_extent, workbook_allowance
from knnstudio.data.tables.sandbox import CrashError, sandboxed
from knnstudio.data.tables.wording import listed
from knnstudio.engine.arrays import blocks
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps, portion

SEPARATOR = ";"
CELLS_PER_STEP = 20_000

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_sheet(data: bytes, wanted: str | None, sheets: list[str]) -> Steps[tuple[str, list[bytes]]]:
    """The name and the text of the wanted sheet, or of the first with a table. Line i is the sheet's row i.

    `sheets` gains the names of all the sheets, even if reading fails.
    """
    name, chunks, size = "", [], 0
    try:
        for progress in sandboxed(_read(data, wanted), *workbook_allowance(len(data))):
            match progress.partial:
                case list():
                    sheets += progress.partial
                case str():
                    name = progress.partial
                case bytes():
                    check_bytes(size := size + len(progress.partial))
                    chunks.append(progress.partial)
            yield Progress(progress.fraction)
    except CrashError as error:
        raise InputError(
            "The workbook is damaged, or takes too much memory or time to read. Save the table as CSV."
        ) from error
    return name, chunks


def _read(data: bytes, wanted: str | None) -> Iterator[Progress]:
    """The partial results are the names of all the sheets, the name of one, and the chunks of its text."""
    try:
        yield from portion(check_extents(data), 0, 0.3)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            worksheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            sheets = [sheet.name for sheet in worksheets]
            if not sheets:
                raise InputError("The workbook has no sheet of cells.")
            yield Progress(0.3, sheets)
            if wanted is not None and wanted not in sheets:
                raise InputError(f"The workbook has no sheet called “{wanted}”, only {listed(sheets, 20)}.")
            visible = [s.name for s in worksheets if s.visible == calamine.SheetVisibleEnum.Visible]
            sheet = _first_table(workbook, (visible or sheets) if wanted is None else [wanted])
            yield Progress(0.3, sheet.name)
            yield from _as_text(sheet)
    except (InputError, MemoryError, GeneratorExit, KeyboardInterrupt):
        raise
    except calamine.PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without one.") from error
    except BaseException as error:  # a panic in Rust is no Exception, and its class can't be imported
        raise InputError(
            "The file can't be read as an xlsx, xls or ods workbook. "
            "If it is a zip archive, unpack it; otherwise save it again."
        ) from error


def _first_table(workbook: calamine.CalamineWorkbook, names: list[str]) -> calamine.CalamineSheet:
    """Cover sheets and notes fill a single row or column."""
    fallback = None
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        if sheet.height and fallback is None:
            fallback = sheet
    if fallback is None:
        raise InputError("The sheet is empty." if len(names) == 1 else "All the sheets are empty.")
    return fallback


def _as_text(sheet: calamine.CalamineSheet) -> Iterator[Progress]:
    height = sheet.end[0] + 1 if sheet.end else 0
    check_extent(height - 1, sheet.width)  # the empty rows above the table are made too
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for part in blocks(height, sheet.width, CELLS_PER_STEP):
        texts = ([_cell_text(cell) for cell in row] for row in islice(rows, part.stop - part.start))
        yield Progress(0.3 + 0.7 * part.stop / height, as_csv(texts, SEPARATOR))


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = number_text(cell)
        # Beside cells typed with decimal commas, 1.234 could pass for a thousand and more.
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(cell, calamine.CellError):
        return "#N/A"
    if isinstance(cell, datetime.timedelta):
        return number_text(cell.total_seconds())
    return " ".join(str(cell).splitlines())
