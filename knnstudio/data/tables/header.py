"""Finding a table's header and rows among titles, units, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from knnstudio.data.tables.cells import is_date, is_missing_number, is_number, number
from knnstudio.data.tables.formats.blocks import Block
from knnstudio.data.tables.formats.dialect import usual_width
from knnstudio.data.tables.formats.records import Record, split
from knnstudio.data.tables.limits import check_extent
from knnstudio.data.tables.table import NO_HEADER, unnamed
from knnstudio.data.tables.wording import counted, quoted
from knnstudio.engine.errors import InputError

MOST_TITLE_RECORDS = 60
MOST_FOOTER_LINES = 20

_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average)\b.{0,12}", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """Where a table starts: its `header` cells (empty where unnamed) and its first `rows` of data."""

    header: list[str]
    header_line: int
    rows: list[Record]
    notes: list[str]

    @property
    def width(self) -> int:
        return len(self.header)


def find_layout(records: list[Record], header_line: int | None) -> Layout:
    """Find the header and the first rows of data among the first records, whose cells are tidied."""
    finder = _HeaderFinder(records)
    header, start = finder.find_header()
    if header_line == NO_HEADER:
        header, start = None, start if header is None else header
    elif header_line is not None:
        header = next((at for at, record in enumerate(records) if record.line == header_line), None)
        if header is None:
            raise InputError(f"Line {header_line:,} is empty, so it can't be the header. Choose another row.")

    notes = []
    if titles := records[: start if header is None else header]:
        notes.append(f"Skipped {counted(len(titles), 'line')} above the table, from {_shown(titles[0])}.")
    if header is None:
        notes.append("No line was taken as a header, so the columns are called column1, column2 and so on.")
        return Layout([""] * finder.width, NO_HEADER, records[start:], notes)

    start = header + 1
    if start < len(records) - 1 and finder.is_units(records[start]):
        notes.append(f"Skipped {_shown(records[start])}, which holds units or captions and no values.")
        start += 1
    rows = records[start:]
    if not rows:
        raise InputError("The table has a header but no rows of data.")
    names = _header_cells(records[header], rows, notes)
    check_extent(0, len(names))
    return Layout(names, records[header].line, rows, notes)


def column_names(layout: Layout, notes: list[str]) -> list[str]:
    """A different name for every column."""
    names: dict[str, None] = {}
    given, repeats = set(layout.header), Counter[str]()
    for place, cell in enumerate(layout.header):
        name = base = cell or unnamed(place)
        while name in names or (name != cell and name in given):
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        if cell and name != cell:
            notes.append(f"Another column is called {quoted(cell)}, so column {place + 1} is {quoted(name)}.")
        names[name] = None
    return list(names)


def data_blocks(blocks: list[Block], layout: Layout, separator: str, notes: list[str]) -> list[Block]:
    """The blocks without the lines above the first row and the totals and footnotes below the last."""
    first = layout.rows[0].line
    kept = [block for block in blocks if block.line + block.lines > first] or blocks[-1:]
    kept[0] = Block.of(b"".join(kept[0].data.splitlines(keepends=True)[first - kept[0].line :]), first)

    data, line = kept[-1].data, kept[-1].line + kept[-1].lines
    end, footnotes = len(data), []
    for _ in range(MOST_FOOTER_LINES):
        start, line = data.rfind(b"\n", 0, max(0, end - 1)) + 1, line - 1
        text = data[start:end].decode().rstrip("\r\n")
        if line <= first or not end or text.count('"') % 2 or "\r" in text:
            break
        if found := next(split([text], separator, line), None):
            record = found.tidied()
            if not _is_footer(record, layout):
                break
            footnotes.append(f"Skipped {_shown(record)}, a total or a note below the table.")
        end = start
    notes.extend(reversed(footnotes))
    kept[-1] = Block.of(data[:end], kept[-1].line)
    return [block for block in kept if block.data]


class _HeaderFinder:
    """Header detection on the first records of a text. Their later half shows what data looks like."""

    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self.width = usual_width(records)
        even = [record.cells for record in records if len(record.cells) == self.width]
        body = even[len(even) // 2 :]
        self.usually_filled = sorted(map(_filled, body))[len(body) // 2]
        self.value_columns = [at for at, cells in enumerate(zip(*body, strict=True)) if _are_values(cells)]

    def find_header(self) -> tuple[int | None, int]:
        """The header's place among the records, if there is one, and the place of the first row of data."""
        top = self.records[:MOST_TITLE_RECORDS]
        if not self.value_columns:
            start = next((at for at, record in enumerate(top) if self._is_full(record)), 0)
            return (None if self._recurs(start) else start), start
        start = next((at for at, record in enumerate(top) if self._is_data(record)), len(top) - 1)
        candidates = [at for at in range(start) if self._is_header(top[at])]
        # Details such as "Rows, 150" look like data, but a blank line separates them from the header.
        candidates += [
            at
            for at in range(start + 1, len(top))
            if top[at].line > top[at - 1].last_line + 1
            and self._is_header(top[at])
            and self._count(top[at]) == (0, len(self.value_columns))
            and all(top[at].cells != top[other].cells for other in candidates)
        ][:1]
        if candidates:
            return max(candidates, key=lambda at: self._header_score(top[at])), start
        if self._is_numbered_header(start):
            return start, start
        while start and len(top[start - 1].cells) == self.width and self._is_sparse_data(top[start - 1]):
            start -= 1
        return None, start

    def is_units(self, record: Record) -> bool:
        values, words = self._count(record)
        bracketed = any(cell.startswith(("(", "[")) for cell in record.cells)
        unitless = "-" in record.cells and all(
            cell in ("", "-") for place, cell in enumerate(record.cells) if place not in self.value_columns
        )
        return bool(self.value_columns) and not values and (unitless or words >= (1 if bracketed else 2))

    def _count(self, record: Record) -> tuple[int, int]:
        """How many values and how many words the record has in the columns of numbers and dates."""
        cells = [record.cells[place] for place in self.value_columns if place < len(record.cells)]
        return sum(map(_is_value, cells)), sum(map(_is_word, cells))

    def _is_full(self, record: Record) -> bool:
        return len(record.cells) >= self.width - 1 and 2 * _filled(record.cells) > self.usually_filled

    def _is_data(self, record: Record) -> bool:
        values, words = self._count(record)
        return len(record.cells) >= self.width and self._is_full(record) and values > words

    def _is_sparse_data(self, record: Record) -> bool:
        values, words = self._count(record)
        return values > 0 and not words

    def _is_header(self, record: Record) -> bool:
        if record.cells[0].startswith(("#", "%")) and len(_uncommented(record.cells)) != self.width:
            return False
        one_name = self.width == 2 and record.cells[:1] == [""]
        if 2 * _filled(record.cells) <= self.usually_filled and not one_name:
            return False
        return any(map(_is_word, record.cells))

    def _header_score(self, record: Record) -> tuple[bool, int]:
        """How much a record looks like the header. Rows of group names or units have gaps and repeats."""
        cells = _uncommented(record.cells)
        return len(cells) in (self.width - 1, self.width), len(set(cells) - {""})

    def _recurs(self, at: int) -> bool:
        """Whether a record's words come again in their columns, as categories do and names don't."""
        cells = self.records[at].cells
        below = [record.cells for record in self.records[at + 1 :] if len(record.cells) == self.width]
        below = [row for row in below if row != cells] or below
        again = sum(
            cell in column for cell, column in zip(cells, zip(*below, strict=True), strict=False) if cell
        )
        return len(cells) == self.width and 2 * again >= len(cells)

    def _is_numbered_header(self, at: int) -> bool:
        """Whether a record of numbers is a header, like years or 0, 1, 2 …, which rise as data rows don't."""
        record, below = self.records[at], self.records[at + 1 :]
        values = _numbers(record.cells)
        if not below or not _rises(values) or sum(_rises(_numbers(row.cells)) for row in below[:10]) > 2:
            return False
        seen = {cell for row in below for cell in row.cells}
        new_word = any(not is_number(cell) and cell not in seen for cell in record.cells)
        counts_up = len(values) > 2 and record.cells == [str(place) for place in range(self.width)]
        steady = len({round(high - low, 6) for low, high in pairwise(values)}) == 1
        unseen = seen.isdisjoint(record.cells)
        return counts_up or (new_word and (len(values) > 7 or (steady and unseen and values[0] % 1 == 0)))


def _header_cells(header: Record, rows: list[Record], notes: list[str]) -> list[str]:
    width = usual_width(rows)
    names = _uncommented(header.cells) if len(_uncommented(header.cells)) == width else list(header.cells)
    if len(names) == width - 1 and any(row.cells[-1] for row in rows if len(row.cells) == width):
        firsts = [row.cells[0] for row in rows]
        # R writes row names so. Anything else is more likely a stray separator, and is reported as one.
        if not _are_values(firsts) or len(set(firsts)) == len(firsts):
            notes.append(f"The header on line {header.line:,} is one name short: the first column has none.")
            return ["", *names]
    while len(names) > width and not names[-1]:
        names.pop()
    if all(not any(row.cells[len(names) :]) for row in rows):
        names += [""] * (width - len(names))
    return names


def _is_footer(record: Record, layout: Layout) -> bool:
    words = [(place, cell) for place, cell in enumerate(record.cells) if _is_word(cell)]
    if not words:
        return False
    place, word = words[0]
    above = [row.cells[place] for row in layout.rows if place < len(row.cells) and row.line < record.line]
    if word in above:
        return False
    if layout.width > 1 and (word.startswith(("#", "```")) and len(record.cells) != layout.width):
        return True
    if layout.width > 1 and _filled(record.cells) == 1 and place == 0:
        return len(record.cells) == 1 or (layout.width > 2 and " " in word)
    # "average" may be a rare grade, but then it isn't alone in the first column.
    is_total = word.lower().startswith(("total", "grand")) or not any(record.cells[:place])
    return len(words) == 1 and is_total and bool(_TOTAL.fullmatch(word))


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _is_word(cell: str) -> bool:
    return not _is_value(cell) and not is_missing_number(cell)


def _are_values(cells: Sequence[str]) -> bool:
    return sum(map(_is_value, cells)) > sum(map(_is_word, cells))


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _numbers(cells: Sequence[str]) -> list[float]:
    return [value for value in map(number, cells) if value is not None]


def _rises(values: list[float]) -> bool:
    return len(values) > 1 and all(low < high for low, high in pairwise(values))


def _uncommented(cells: list[str]) -> list[str]:
    """NumPy writes its header as a comment."""
    return cells[1:] if cells[0] == "#" else [cells[0].removeprefix("# "), *cells[1:]]


def _shown(record: Record) -> str:
    return f"line {record.line:,} ({quoted(' '.join(filter(None, record.cells)))})"
