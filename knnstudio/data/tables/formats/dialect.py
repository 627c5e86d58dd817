"""Detecting a text's separator and decimal mark from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from knnstudio.data.tables.cells import is_number, number, tidied
from knnstudio.data.tables.formats.records import Record, split
from knnstudio.data.tables.table import WHITESPACE
from knnstudio.data.tables.wording import quoted
from knnstudio.engine.errors import InputError

# In order of preference, where several fit equally well.
SEPARATORS = ("\t", ";", ",", "|", WHITESPACE)
ONE_COLUMN = ";"
SAMPLE_CELLS = 400

_HUNDREDS = re.compile(r" *-?[1-9]\d\d *")
_UNSPLIT = re.compile(r"[\t;,|]|\d +[-\d]")


def usual_width(records: Sequence[Record]) -> int:
    """The commonest number of cells. Titles come first, so later records win a tie."""
    return Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]


def detect_separator(lines: Sequence[str]) -> str:
    """The separator that gives the most even rows and leaves the fewest cells looking unsplit."""
    filled = [tidied(line) for line in lines if line.strip()]
    if len(filled) > 1 and not re.search("[,; ]", filled[0]) and all(map(is_number, filled[1:])):
        return ONE_COLUMN  # its commas are decimal marks
    fits = {separator: _fit(list(split(lines, separator))) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else ONE_COLUMN


def _fit(records: list[Record]) -> float:
    if not records or (width := usual_width(records)) == 1:
        return 0
    even = [record for record in records if len(record.cells) == width]
    cells = list(islice((cell.strip() for record in reversed(even) for cell in record.cells), SAMPLE_CELLS))
    whole = sum(not _UNSPLIT.search(cell) or is_number(tidied(cell)) for cell in cells)
    return len(even) / len(records) * (1 + whole / len(cells))


def detect_decimal(records: Sequence[Record], separator: str, notes: list[str]) -> str:
    """The mark under which more cells are numbers. 1,234 and 1.234 are numbers under both."""
    votes: Counter[str] = Counter()
    ambiguous: dict[str, str] = {}
    dotted, whole = set(), set()
    for record in records:
        for place, cell in enumerate(record.cells):
            if _HUNDREDS.fullmatch(cell):
                whole.add(place)
            elif "," in cell or "." in cell:
                point, comma = number(cell, "."), number(cell, ",")
                if (point is None) != (comma is None):
                    votes["," if point is None else "."] += 1
                elif point != comma:
                    ambiguous.setdefault(
                        "," if "," in cell else ".", f"{quoted(cell)} on line {record.line:,}"
                    )
                    dotted.add(place)
    # Where commas separate the cells, 1,234 was quoted by a program that writes English-style numbers.
    if not votes and "," in ambiguous and separator != ",":
        raise InputError(
            f"The comma in {ambiguous[',']} could mark decimals or thousands. "
            "Choose the decimal mark in the import preview, or save the numbers without commas."
        )
    if not votes and "." in ambiguous and separator == ";":
        if dotted & whole:  # 987 beside 1.234: a wrong guess would put the rows in another order
            raise InputError(
                f"The point in {ambiguous['.']} could mark decimals or thousands. "
                "Choose the decimal mark in the import preview or with --decimal, "
                "or save the file comma-separated."
            )
        notes.append(
            f"The point in {ambiguous['.']} is read as a decimal mark. If it marks thousands, "
            "choose the comma as the decimal mark."
        )
    return "," if votes[","] > votes["."] else "."
