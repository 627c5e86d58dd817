"""Checking the size of a zipped workbook's sheets before they are loaded.

calamine lays a sheet out as a full grid, so one far-off cell could take all the memory there is.
"""

import io
import re
import zipfile
from xml.parsers import expat

from knnstudio.data.tables.limits import check_bytes, check_extent
from knnstudio.engine.progress import Progress, Steps

STEP_BYTES = 1 << 18
LONGEST_TAG = 200

# The address of a cell that isn't empty, as xlsx stores it.
_ADDRESS = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>""")


def check_extents(workbook: bytes) -> Steps[None]:
    """Refuse a workbook that unpacks to too much, or that has a sheet past the limits."""
    if not workbook.startswith(b"PK"):
        return  # an xls has no XML to scan
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        size, done = sum(member.file_size for member in archive.infolist()), 0
        check_bytes(size)
        for name in archive.namelist():
            if name == "content.xml" or ("worksheets/" in name and name.endswith(".xml")):
                scanner = _OdsScanner() if name == "content.xml" else _XlsxScanner()
                with archive.open(name) as stream:
                    while chunk := stream.read(STEP_BYTES):
                        scanner.feed(chunk)
                        done += len(chunk)
                        yield Progress(done / size)


class _Bounds:
    """The rectangle around a sheet's filled cells."""

    def __init__(self) -> None:
        self._rows: list[int] = []
        self._columns: list[int] = []

    def include(self, rows: list[int], columns: list[int]) -> None:
        rows, columns = rows + self._rows, columns + self._columns
        self._rows, self._columns = [min(rows), max(rows)], [min(columns), max(columns)]
        check_extent(self._rows[1] - self._rows[0], self._columns[1] - self._columns[0] + 1)


class _XlsxScanner:
    """A check of an xlsx sheet's size, from the addresses of its cells."""

    def __init__(self) -> None:
        self._bounds = _Bounds()
        self._rest = b""

    def feed(self, chunk: bytes) -> None:
        if addresses := _ADDRESS.findall(self._rest + chunk):
            letters, digits = zip(*addresses, strict=True)
            self._bounds.include([*map(int, set(digits))], [*map(_column_number, set(letters))])
        self._rest = chunk[-LONGEST_TAG:]


class _OdsScanner:
    """A check of OpenDocument sheets, which have no addresses: it counts rows, cells and their repeats."""

    def __init__(self) -> None:
        self._bounds = _Bounds()
        self._first_row = self._next_row = self._next_column = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start

    def feed(self, chunk: bytes) -> None:
        self._parser.Parse(chunk)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._bounds = _Bounds()
        elif tag == "table:table-row":
            self._first_row, self._next_column = self._next_row, 0
            self._next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif tag.endswith("table-cell"):
            first = self._next_column
            self._next_column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self._bounds.include([self._first_row, self._next_row - 1], [first, self._next_column - 1])


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))
