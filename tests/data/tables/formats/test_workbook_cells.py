"""A table saved as a workbook reads as it does from CSV."""

import csv
import datetime

import numpy as np
import pytest

from knnstudio.data.dataset import Kind
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.table import ReadOptions
from knnstudio.engine.progress import drain
from tests.data.tables.formats.workbooks import WRITERS

DAYS = [datetime.date(2024, 2, 29), datetime.date(1999, 12, 31), None, datetime.date(1950, 1, 1)]
COLUMNS = {
    "day": DAYS,
    "moment": [day and datetime.datetime.combine(day, datetime.time(13, 45, 10)) for day in DAYS],
    "hour": [datetime.time(9, 30), None, datetime.time(23, 59, 59), datetime.time(0, 1)],
    "smokes": [True, False, None, True],
    "count": [None, -7, 0, 3_000_000_000],
    "size": [1 / 3, 1.234, -2.5e-12, 1e20],
    "unused": [None] * 4,
    "kind": ["café", 'a; "b", c', "猫", None],
}
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values(), strict=True))]


@pytest.fixture(params=WRITERS)
def read_saved(request, tmp_path):
    def read(sheets, **options):
        WRITERS[request.param](path := tmp_path / f"book.{request.param}", sheets)
        return drain(read_table(path, ReadOptions(**options)))

    return read


@pytest.fixture
def clean(tmp_path):
    with (tmp_path / "clean.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(ROWS)
    return drain(read_table(tmp_path / "clean.csv"))


def assert_same(table, clean):
    assert table.columns == clean.columns
    np.testing.assert_array_equal(table.values, clean.values)


def test_dates_booleans_numbers_and_gaps(read_saved, clean):
    table = read_saved({"Data": ROWS})
    assert_same(table, clean)
    assert table.notes == ()
    assert [column.kind for column in table.columns[:4]] == [Kind.DATE] * 3 + [Kind.CATEGORY]
    assert table.values[:, 5].tolist() == COLUMNS["size"]


def test_a_title_and_margins_are_skipped(read_saved, clean):
    table = read_saved({"Data": [[], [None, "Survey"], [], *([None, None, *row] for row in ROWS)]})
    assert_same(table, clean)
    assert table.options.header_row == 4


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen(read_saved, clean):
    sheets = {"Empty": [], "Cover": [["Survey"], ["2024"]], "Größen": ROWS, "Other": [["x", "y"], [1, 2]]}
    table = read_saved(sheets)
    assert_same(table, clean)
    assert (table.sheets, table.options.sheet) == (tuple(sheets), "Größen")
    assert read_saved(sheets, sheet="Other").values.tolist() == [[1, 2]]
