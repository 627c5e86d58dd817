import datetime
import zipfile

import numpy as np
import openpyxl
import pytest

from knnstudio.data.dataset import Kind
from knnstudio.data.tables.reading import SheetError, read_table
from knnstudio.data.tables.table import ReadOptions
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active["A1"] = "Survey"
    sheet = book.create_sheet("Data")
    sheet["C2"] = "Results"
    rows = [
        ["day", "size", "kind"],
        [datetime.date(2024, 1, 31), 1 / 3, "a;b"],
        [datetime.date(2024, 2, 1), "#DIV/0!", 7],
        [datetime.date(2024, 2, 2), "oops", "a;b"],
        [datetime.date(2024, 2, 3), 2, "a;b"],
        [datetime.date(2024, 2, 4), "2.5", "c"],
    ]
    for line, row in enumerate(rows, 4):
        for place, cell in enumerate(row, 3):
            sheet.cell(line, place, cell)
    other = book.create_sheet("Other")
    other.append(["x", "y"])
    other.append([1, 2])
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def ods(path, rows):
    """The least that an OpenDocument spreadsheet holds."""
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="One">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def ods_row(value, rows, columns):
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value-type="float" '
        f'office:value="{value}" table:number-columns-repeated="{columns}"/></table:table-row>'
    )


def test_the_first_sheet_with_a_table_is_read_with_its_own_row_numbers(workbook):
    table = drain(read_table(workbook))
    assert (table.sheets, table.options.sheet, table.options.header_row) == (
        ("Cover", "Data", "Other"),
        "Data",
        4,
    )
    assert [column.kind for column in table.columns] == [Kind.DATE, Kind.NUMBER, Kind.CATEGORY]
    np.testing.assert_array_equal(table.values[:, 1], [1 / 3, np.nan, np.nan, 2, 2.5])
    assert table.columns[2].levels == ("7", "a;b", "c")
    assert any("“oops” on line 7" in note for note in table.notes)


def test_a_sheet_can_be_chosen(workbook):
    assert drain(read_table(workbook, ReadOptions(sheet="Other"))).values.tolist() == [[1, 2]]


@pytest.mark.parametrize(("sheet", "message"), [("Cover", "no rows"), ("Gone", "no sheet called “Gone”")])
def test_a_bad_sheet_names_the_others(workbook, sheet, message):
    with pytest.raises(SheetError, match=message) as caught:
        drain(read_table(workbook, ReadOptions(sheet=sheet)))
    assert caught.value.sheets == ("Cover", "Data", "Other")


def test_a_far_off_cell_is_refused_before_the_sheet_is_laid_out(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CV1000000"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        drain(read_table(tmp_path / "far.xlsx"))


def test_a_damaged_workbook_is_refused(workbook):
    workbook.write_bytes(workbook.read_bytes()[:-200])
    with pytest.raises(InputError, match="can't be read as an xlsx"):
        drain(read_table(workbook))


def test_open_document(tmp_path):
    path = ods(tmp_path / "small.ods", ods_row(1.5, 2, 2) + ods_row(4, 1, 2))
    assert drain(read_table(path)).values.tolist() == [[1.5, 1.5], [1.5, 1.5], [4, 4]]


def test_repeats_past_the_limit_are_refused_before_they_are_made(tmp_path):
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        drain(read_table(ods(tmp_path / "vast.ods", ods_row(1, 1_000_000, 9000))))


def test_real_numbers_keep_their_value_beside_typed_decimal_commas(tmp_path):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [1.234, "1,5"], [2, "2,5"]):
        book.active.append(row)
    book.save(tmp_path / "mixed.xlsx")
    assert drain(read_table(tmp_path / "mixed.xlsx")).values.tolist() == [[1.234, 1.5], [2, 2.5]]
