import gzip
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knnstudio.data.dataset import Kind
from knnstudio.data.tables import limits
from knnstudio.data.tables.formats import blocks, parsing
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.table import NO_HEADER, Pasted, ReadOptions
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain

CLEAN = "size,cost,kind\n1.5,1200.25,café\n-2,30,tea\n,4500,café\n4.25,6,tea\n"
CLEAN_CELLS = {
    "size": ["1.5", "-2", "(missing)", "4.25"],
    "cost": ["1200.25", "30", "4500", "6"],
    "kind": ["café", "tea", "café", "tea"],
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace("\n,", "\nNA,").replace(",", "  \t "),
    "numpy header": "# " + CLEAN.replace("\n,", "\nnan,").replace(",", " "),
    "padding": CLEAN.replace(",", " , "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("4500", "4.500"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"').replace("4500", '"4,500"'),
    "currency": CLEAN.replace("1200.25", "$1200.25").replace("30", "$30"),
    "brackets": CLEAN.replace("-2", "(2)"),
    "minus sign": CLEAN.replace("-2", "−2"),
    "question mark": CLEAN.replace("\n,", "\n?,"),
    "error value": CLEAN.replace("\n,", "\n#N/A,"),
    "dash": CLEAN.replace("\n,", "\n-,"),
    "title": "Drinks, by size\n\n" + CLEAN,
    "details": "Exported,2024-01-31,\nRows,4,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "group names": "Measured,,Label\n" + CLEAN,
    "units": CLEAN.replace("kind\n", "kind\ncm,EUR,\n"),
    "blank rows": CLEAN.replace("tea\n", "tea\n\n  \n,,\n"),
    "margins": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "separator after rows": CLEAN.replace("é\n", "é,\n").replace("tea\n", "tea,\n"),
    "total": CLEAN + "3.75,5736.25,Total\n",
    "footnote": CLEAN + "\nSource: the till\n",
    "repeated header": CLEAN.replace("\n,4500", "\nsize,cost,kind\n,4500"),
    "combining accent": CLEAN.replace("é", "e\u0301", 1),
}


def read(text, **options):
    return drain(read_table(Pasted(text), ReadOptions(**options)))


def cells(table):
    return {c.name: [c.text(value) for value in table.values[:, at]] for at, c in enumerate(table.columns)}


def noted(table, *parts):
    return any(all(part in note for part in parts) for note in table.notes)


@pytest.fixture
def read_bytes(tmp_path):
    def read(data, **options):
        (tmp_path / "table.csv").write_bytes(data)
        return drain(read_table(tmp_path / "table.csv", ReadOptions(**options)))

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "CHUNK_BYTES", 64)
    monkeypatch.setattr(parsing, "BLOCK_BYTES_PER_COLUMN", 0)


@pytest.mark.parametrize("way", SAVED_AS)
def test_untidy_text_reads_like_the_clean_table(way):
    table = read(SAVED_AS[way])
    assert cells(table) == CLEAN_CELLS
    assert cells(drain(read_table(Pasted(SAVED_AS[way]), table.options))) == CLEAN_CELLS


@pytest.mark.parametrize("way", ["title", "units", "total", "footnote", "repeated header"])
def test_skipped_lines_are_noted(way):
    assert noted(read(SAVED_AS[way]), "Skipped")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings_and_gzip(read_bytes, encoding, pack):
    assert cells(read_bytes(pack(CLEAN.encode(encoding)))) == CLEAN_CELLS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_far_down_the_file_decides_the_encoding(read_bytes, small_blocks, encoding):
    table = read_bytes(("x,y\n" + "1,tea\n" * 200 + "2,café\n").encode(encoding))
    assert table.columns[1].levels == ("café", "tea")


def test_a_chosen_encoding_is_used_or_refused_with_the_line(read_bytes):
    data = "x,y\n1,a\n2,чай\n".encode("cp1251")
    assert read_bytes(data, encoding="cp1251").columns[1].levels == ("a", "чай")
    with pytest.raises(InputError, match="Line 3 isn't valid utf-8"):
        read_bytes(data, encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n\n3,4,5\n6,7\n", "Line 4 has 3 cells"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells"),
        ("x,y,z\n1,2,3\n6,7,8\n4,5", "Line 4 has 2 cells"),
        ('x,y,z\n1,"a,b",3\n4,c\n6,d,8\n', "Line 3 has 2 cells"),
        ("x,y\n1,5,a\n1,7,b\n2,5,a\n", "Line 2 has 3 cells"),
        ('x,y\n1,a\n2,"b\n3,a\n4,"b\n5,a\n', "quotation mark on line 3"),
        ('x,y\n1,a\n2,a\n3,a\n4,"b\n5,a\n', "quotation mark on line 5"),
        ('x,y\n1,"a\nb"\n\ninf,c\n', "“x” on line 5 is infinite"),
        ("x,y\n1,a\n-1e101,c\n", "“x” on line 3"),
        ("x;y\n1,234;a\n5,678;b\n", "“1,234” on line 2 could mark decimals or thousands"),
        ('{"x": [1, 2]}', "JSON"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_unreadable_files_are_refused(tmp_path, read_bytes):
    with pytest.raises(InputError, match="can't be opened"):
        drain(read_table(tmp_path / "absent.csv"))
    with pytest.raises(InputError, match="incomplete gzip"):
        read_bytes(gzip.compress(CLEAN.encode())[:-9])
    with pytest.raises(InputError, match="neither text nor a workbook"):
        read_bytes(bytes(range(256)) * 4)


def test_the_decimal_mark_settles_an_ambiguous_comma():
    text = "x;y\n1,234;a\n5,678;b\n"
    assert cells(read(text, decimal=","))["x"] == ["1.234", "5.678"]
    assert cells(read(text, decimal="."))["x"] == ["1234", "5678"]


def test_an_ambiguous_point_among_semicolons_is_noted():
    table = read("x;y\n1.234;a\n9;b\n")
    assert cells(table)["x"] == ["1.234", "9"]
    assert noted(table, "“1.234” on line 2", "thousands")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2,a\n3,1,b\n", ["column1", "column2", "column3"], 2),
        ("5.1,3.5\n", ["column1", "column2"], 1),
        ("0,1,2\n5,3,1\n2,8,1\n", ["0", "1", "2"], 2),
        ("land,2019,2020\nPeru,5,3\nMali,2,8\n", ["land", "2019", "2020"], 2),
        ("y,n,a\nn,n,b\ny,y,a\n", ["column1", "column2", "column3"], 3),
        ("vote,party\ny,a\nn,b\n", ["vote", "party"], 2),
        ("x,y\nr1,1,2\nr2,3,4\n", ["column1", "x", "y"], 2),
        (",x\n0,5\n1,7\n", ["column1", "x"], 2),
        ("x,x,y\n1,2,3\n", ["x", "x (2)", "y"], 1),
        ("x\n1,5\n2,25\n", ["x"], 2),
        ("1,5;2,5\n3,5;1,5\n", ["column1", "column2"], 2),
    ],
)
def test_headers(text, names, rows):
    table = read(text)
    assert (table.names, len(table)) == (names, rows)


def test_the_header_row_can_be_chosen():
    assert cells(read("7,3\n1,2\n", header_row=1)) == {"7": ["1"], "3": ["2"]}
    assert cells(read("a,b\nc,d\ne,f\n", header_row=2)) == {"c": ["e"], "d": ["f"]}
    assert cells(read("a,b\nc,d\n", header_row=NO_HEADER)) == {"column1": ["a", "c"], "column2": ["b", "d"]}


def test_a_stray_word_is_a_missing_number_and_is_noted_with_its_line(read_bytes, small_blocks):
    lines = [f"{row / 8},a\n" for row in range(300)]
    lines[250] = "\nabout 5,a\n"
    table = read_bytes(("x,y\n" + "".join(lines)).encode())
    np.testing.assert_array_equal(
        table.values[:, 0], [np.nan if row == 250 else row / 8 for row in range(300)]
    )
    assert noted(table, "“about 5” on line 253")


def test_a_repeated_word_among_few_numbers_is_a_category():
    table = read("doors,y\n" + "2,a\n4,b\nmore,a\n" * 5)
    assert table.columns[0].levels == ("2", "4", "more")


def test_spellings_of_one_category_are_merged_and_noted():
    table = read("x,y\n1,setosa\n2,Setosa\n3,setosa.\n4,setosa\n5,None\n")
    assert table.columns[1].levels == ("None", "setosa")
    assert noted(table, "“Setosa” as “setosa”")


def test_letters_that_differ_in_case_stay_apart_and_are_noted():
    table = read("x,y\n" + "1,a\n2,A\n" * 3)
    assert table.columns[1].levels == ("A", "a")
    assert noted(table, "different categories")


def test_a_chosen_kind_wins():
    table = read(
        "zip,size\n02134,big\n10001,small\n02134,5\n", kinds=(("ZIP", Kind.CATEGORY), ("size", Kind.NUMBER))
    )
    assert cells(table) == {"zip": ["02134", "10001", "02134"], "size": ["(missing)", "(missing)", "5"]}


def test_columns_that_are_no_features_say_why():
    lines = [
        f"{row + 1},{row // 2},K{row}x,2024-03-{row + 1:02},on day {row},,{row + 1},{row * 1.5},true\n"
        for row in range(12)
    ]
    table = read("n,patient_id,code,when,remark,gap,time,size,ok\n" + "".join(lines))
    reasons = ["row number", "ID", "ID", "date", "free text", "empty", "", "", ""]
    assert [column.ignored for column in table.columns] == reasons


def test_blocks_may_end_anywhere(read_bytes, small_blocks):
    text = "x,y,z\n" + "".join(f'{row},"a,\n{row % 3}",{row % 2 == 0}\r\n' for row in range(100))
    assert cells(read_bytes(text.encode())) == {
        "x": [str(row) for row in range(100)],
        "y": [f"a, {row % 3}" for row in range(100)],
        "z": ["True", "False"] * 50,
    }


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [("MAX_ROWS", 3, "rows"), ("MAX_COLUMNS", 2, "columns"), ("MAX_CELLS", 11, "cells")],
)
def test_tables_past_a_limit_are_refused(monkeypatch, limit, value, unit):
    monkeypatch.setattr(limits, limit, value + 1)
    assert len(read(CLEAN)) == 4
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"limit of {value} {unit}"):
        read(CLEAN)


def test_the_size_limit_holds_after_unpacking(monkeypatch, read_bytes):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_bytes(gzip.compress(b"1,2\n" * 300_000))


def test_progress_stays_in_range(tmp_path, small_blocks):
    (tmp_path / "long.csv").write_text("x,y\n" + "1,a\n2,b\n" * 100)
    fractions = []
    drain(read_table(tmp_path / "long.csv"), lambda progress: fractions.append(progress.fraction))
    assert len(fractions) > 20
    assert 0 <= min(fractions) < 0.1 < 0.9 < max(fractions) <= 1 + 1e-9


WORDS = ["NA", "inf", "true", "2024-01-01", "9" * 30, "Total", "x,y\n", "1,2\n"]
FRAGMENTS = [*"12.,;\t \n\n\r-e#a|\0é'%(", '"', *WORDS]
MAGIC = [b"", b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"\xef\xbb\xbf"]
ANY_BYTES = st.one_of(
    st.builds(bytes.__add__, st.sampled_from(MAGIC), st.binary()),
    st.lists(st.sampled_from(FRAGMENTS), max_size=40).map(lambda parts: "".join(parts).encode()),
)


@settings(max_examples=400)
@given(data=ANY_BYTES, header_row=st.sampled_from([None, None, 0, 2]))
def test_any_bytes_give_a_table_or_an_input_error(tmp_path_factory, data, header_row):
    path = tmp_path_factory.getbasetemp() / "anything"
    path.write_bytes(data)
    try:
        table = drain(read_table(path, ReadOptions(header_row=header_row)))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(table) and table.values.shape[1] == len(set(table.names))
        assert not np.isinf(table.values).any()


@pytest.mark.parametrize(
    ("name", "shape", "missing", "ignored"),
    [
        ("winequality-red-decimal-comma.csv", (1599, 13), 0, ["Id"]),
        ("Heart.csv", (303, 15), 6, ["column1"]),
        ("breast-cancer-wisconsin.data", (699, 11), 16, ["column1"]),
        ("Auto.data", (397, 9), 5, ["name"]),
        ("Real estate valuation data set.xlsx", (414, 8), 0, ["No"]),
        ("SeoulBikeData.csv", (8760, 15), 0, ["Row", "Date"]),
        ("segmentation.data", (210, 20), 0, []),
    ],
)
def test_published_files(public_data, name, shape, missing, ignored):
    table = drain(read_table(public_data / "messy" / name))
    assert table.values.shape == shape
    assert np.isnan(table.values).sum() == missing
    assert [column.name for column in table.columns if column.ignored] == ignored


def test_table_libraries_load_only_when_a_table_is_read():
    modules = "data.tables.matching, knnstudio.data.tables.writing, knnstudio.data.examples"
    code = f"import sys, knnstudio.{modules}, knnstudio.gui.importing.dialog; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"pandas", "chardet", "python_calamine"}.isdisjoint(loaded.split())


def test_a_point_that_may_mark_thousands_is_not_guessed_beside_hundreds():
    source = Pasted("rent;rooms\n987;2\n1.234;3\n")
    with pytest.raises(InputError, match=r"“1\.234” on line 3 could mark decimals or thousands"):
        drain(read_table(source))
    assert drain(read_table(source, ReadOptions(decimal=","))).values[:, 0].tolist() == [987, 1234]
    assert drain(read_table(Pasted("a;b\n9.870;200\n1.234;300\n"))).values[:, 0].tolist() == [9.87, 1.234]
