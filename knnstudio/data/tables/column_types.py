"""Type inference for a column of text: formatted numbers, dates, categories or free text."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from knnstudio.data.dataset import Column, Kind
from knnstudio.data.tables.cells import MISSING_MARKS, folded, is_date, is_missing_number, is_number, number
from knnstudio.data.tables.wording import counted, joined, listed, quoted
from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import sorted_names

SAMPLE_CELLS = 500
CELLS_PER_STEP = 5000
FEW_VALUES = 12
MANY_LEVELS = 30

_UNIT = re.compile(r"(?<=\d) (?:[^\W\d]|°)[\w/°]{0,11}$")

T = TypeVar("T")


class DistinctTexts(NamedTuple):
    """A text column, factorised: row i holds `cells[codes[i]]`."""

    cells: list[str]
    codes: Array


class ColumnReader:
    """The converter of one text column to its type and values. Its decisions go to `notes`."""

    def __init__(
        self, name: str, texts: DistinctTexts, line_of: Callable[[int], int], notes: list[str]
    ) -> None:
        self._name = name
        self._cells, self._codes = texts
        self._counts = np.bincount(texts.codes, minlength=len(texts.cells))
        self._present = [at for at, cell in enumerate(texts.cells) if cell not in MISSING_MARKS]
        self._sample = [texts.cells[at] for at in self._present[:: len(self._present) // SAMPLE_CELLS + 1]]
        self._line_of = line_of
        self._notes = notes

    def read(self, kind: Kind | None, decimal: str) -> Steps[tuple[Column, Array]]:
        """The column as `kind`, or as the kind that it looks like."""
        unit = self._common_unit()
        might_be_numbers = (
            all(map(is_missing_number, self._sample)) or unit or any(map(is_number, self._sample))
        )
        if kind is Kind.NUMBER or (kind is None and might_be_numbers):
            mark = self._decimal_mark(decimal)
            numbers = yield from _each(lambda cell: number(cell.removesuffix(unit), mark), self._cells)
            values = np.array(numbers, float)
            unread = (at for at in self._present if numbers[at] is None)
            strays = [at for at in unread if not is_missing_number(self._cells[at])]
            kind = kind or self._kind_with_strays(values, strays)
            if kind is Kind.NUMBER:
                self._note_numbers(strays, unit, mark, decimal)
                return Column(self._name), values[self._codes]
        return (yield from self._read_levels(kind or self._kind_of_words()))

    def _common_unit(self) -> str:
        """The " kg" that every cell ends with, if any."""
        found = _UNIT.search(self._sample[0]) if len(self._sample) > FEW_VALUES else None
        return found[0] if found and all(cell.endswith(found[0]) for cell in self._sample) else ""

    def _decimal_mark(self, usual: str) -> str:
        """The table's mark, unless this column can only be read with the other."""
        other = "," if usual == "." else "."
        cells = [cell for cell in self._sample if is_number(cell)]
        fits = {mark: all(number(cell, mark) is not None for cell in cells) for mark in (usual, other)}
        # One 1,5 among whole numbers is more likely a typo than a column of decimals.
        odd = sum(number(cell, usual) is None for cell in cells)
        return other if fits[other] and not fits[usual] and (odd > 1 or len(cells) < 4) else usual

    def _kind_with_strays(self, values: Array, strays: list[int]) -> Kind | None:
        """Tell numbers with a few typos from categories such as 2, 4 and "more". `strays` are the words."""
        if not strays:
            return Kind.NUMBER
        numeric = ~np.isnan(values)
        numbers, words = self._counts[numeric].sum(), self._counts[strays].sum()
        varied = numeric.sum() > FEW_VALUES
        if not varied and (numbers <= words or (words > 2 * len(strays) and 50 * words > numbers)):
            if numbers > words:
                self._notes.append(
                    f"{quoted(self._name)} is read as categories, since it has {self._located(strays)} "
                    "beside its numbers."
                )
            return None
        if len(strays) <= 3 or 10 * words <= numbers:
            return Kind.NUMBER
        if 4 * numbers < words:
            return None
        self._notes.append(f"{quoted(self._name)} mixes numbers with text such as {self._located(strays)}.")
        return Kind.TEXT if varied else None

    def _note_numbers(self, strays: list[int], unit: str, mark: str, usual_mark: str) -> None:
        name = quoted(self._name)
        if strays:
            self._notes.append(
                f"{name} holds numbers, so {counted(self._counts[strays].sum(), 'cell')} with other text "
                f"counted as missing: {self._located(strays)}. Correct the file or change the column's type."
            )
        if unit:
            self._notes.append(f"{name} is read as numbers, without the unit {quoted(unit.strip())}.")
        if mark != usual_mark:
            self._notes.append(f"{name} is read with {quoted(mark)} as its decimal mark, unlike the rest.")
        thousands = "," if mark == "." else "."
        for cell in self._sample:
            if thousands in cell and (value := number(cell, mark)) is not None:
                self._notes.append(f"{name} has thousands marks: {quoted(cell)} is read as {value:.15g}.")
                break

    def _located(self, places: list[int]) -> str:
        shown = [
            f"{quoted(self._cells[at])} on line {self._line_of(int(np.argmax(self._codes == at))):,}"
            for at in places[:3]
        ]
        return joined(shown + [""] * (len(places) - len(shown)), 3)

    def _kind_of_words(self) -> Kind:
        if 5 * sum(map(is_date, self._sample)) >= 4 * len(self._sample):
            return Kind.DATE
        distinct, rows = len(self._present), self._counts[self._present].sum()
        wordy = sum(cell.count(" ") for cell in self._sample) >= len(self._sample)
        all_differ = distinct == rows and rows >= (5 if wordy else 8)
        return Kind.TEXT if all_differ or (distinct > MANY_LEVELS and 2 * distinct > rows) else Kind.CATEGORY

    def _read_levels(self, kind: Kind) -> Steps[tuple[Column, Array]]:
        spelling = (yield from self._usual_spellings()) if kind is Kind.CATEGORY else {}
        cells = (self._cells[at] for at in self._present)
        levels = yield from _sorted_levels([cell for cell in cells if cell not in spelling])
        code = {level: at for at, level in enumerate(levels)}
        values = yield from _each(lambda cell: code.get(spelling.get(cell, cell), np.nan), self._cells)
        return Column(self._name, kind, tuple(levels)), np.array(values, float)[self._codes]

    def _usual_spellings(self) -> Steps[dict[str, str]]:
        """For each rarer spelling of a category, the commonest."""
        groups = defaultdict(list)
        keys = yield from _each(lambda at: folded(self._cells[at]), self._present)
        for at, key in zip(self._present, keys, strict=True):
            groups[key].append(at)
        spelling, apart = {}, []
        for key, group in groups.items():
            if len(group) == 1:
                continue
            usual, *others = sorted(group, key=lambda at: (-self._counts[at], self._cells[at]))
            for other in others:
                # Case matters in letters and in genotypes like Aa, and then both forms are common.
                is_common = self._counts[other] > 1 and 4 * self._counts[other] >= self._counts[usual]
                if len(key) <= 2 and key != "no" and is_common:
                    apart += [self._cells[usual], self._cells[other]]
                else:
                    spelling[self._cells[other]] = self._cells[usual]
        if spelling:
            changes = [f"{quoted(rare)} as {quoted(usual)}" for rare, usual in sorted(spelling.items())]
            self._notes.append(f"In {quoted(self._name)}, spellings were merged, reading {joined(changes)}.")
        if apart:
            self._notes.append(
                f"In {quoted(self._name)}, {listed(sorted(set(apart), key=lambda c: (folded(c), c)))} "
                "count as different categories. If case means nothing there, use one spelling."
            )
        return spelling


def _each(work: Callable[[T], object], items: Sequence[T]) -> Steps[list]:
    results: list[object] = []
    for part in blocks(len(items), 1, CELLS_PER_STEP):
        results += map(work, items[part])
        yield Progress(part.stop / len(items))
    return results


def _sorted_levels(names: list[str]) -> Steps[list[str]]:
    """`sorted_names` after a merge sort in steps, as sorting a million IDs at once would hold the GIL."""
    runs = []
    for part in blocks(len(names), 1, CELLS_PER_STEP):
        runs.append(sorted(names[part]))
        yield Progress(part.stop / len(names))
    merged = heapq.merge(*runs)
    return sorted_names((yield from _each(lambda _: next(merged), range(len(names)))))
