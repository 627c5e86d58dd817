"""Small files that invite a reader to spend much time or memory. Random damage rarely makes them."""

import gzip
import json
import struct

import pytest

from knnstudio.data.tables import limits
from knnstudio.data.tables.reading import read_table
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.study.files.reading import load_study
from tests.data.tables.formats.workbooks import save_ods, save_xls, save_xlsx
from tests.fuzz.archives import unzipped, zipped
from tests.fuzz.capped import CAN_CAP, run_capped
from tests.fuzz.originals import write_originals

pytestmark = pytest.mark.skipif(not CAN_CAP, reason="only Linux enforces the caps")

ROWS = "1,2,a\n3,4,b\n" * 20
TEXTS = {
    "digits before a letter": (lambda: f"x,z,y\n{ROWS}1,{'1' * 100_000}x,a\n", "41 rows"),
    "stacked accents": (lambda: f"x,z,y\n{ROWS}1,2,a" + "\u0301\u0323" * 200_000, "41 rows"),
    "a very wide first row": (lambda: "x,z,y\n1,2,a" + "," * 3_500_000 + "\n" + ROWS, "41 rows"),
    "short rows under wide ones": (
        lambda: "".join(line + "," * 9000 + "\n" for line in ["x,z,y", *ROWS.split()]) + ROWS * 5000,
        "limit of 50,000,000 cells",
    ),
    "only blank lines": (lambda: "\n" * 5_900_000, "nothing down to line 100,001"),
    "only separators": (lambda: ("," * 999 + "\n") * 100_000, "nothing down to line 4,001"),
    "a tail of empty rows": (lambda: f"x,z,y\n{ROWS}" + ",,\n" * 110_000, "40 rows"),
}


def capped_answer(steps):
    def work():
        try:
            return f"{len(drain(steps))} rows"
        except InputError as error:
            return str(error)

    outcome = run_capped(work)
    assert not outcome.failure
    return outcome.result


def replace_in(path, member, old, new):
    members = unzipped(path.read_bytes())
    path.write_bytes(zipped(members | {member: members[member].replace(old, new, 1)}))


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    return write_originals(tmp_path_factory.mktemp("originals"))


@pytest.mark.parametrize("name", TEXTS)
def test_text(tmp_path, name):
    text, answer = TEXTS[name]
    (path := tmp_path / "table.gz").write_bytes(gzip.compress(text().encode(), 1))
    assert answer in capped_answer(read_table(path))


@pytest.mark.parametrize("allowance", [10**8, 10**10], ids=["the app's cap", "the system's cap"])
def test_a_workbook_that_exhausts_memory_is_refused(tmp_path, monkeypatch, allowance):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", allowance)
    repeats = 10_000 if allowance < 10**9 else 900_000
    save_ods(path := tmp_path / "book.ods", {"One": [["x" * 30_000]]})
    repeated = b'<table:table-row table:number-rows-repeated="%d">' % repeats
    replace_in(path, "content.xml", b"<table:table-row>", repeated)
    assert "too much memory" in capped_answer(read_table(path))


def test_an_xls_cell_with_a_damaged_address_is_refused(tmp_path):
    save_xls(path := tmp_path / "book.xls", {"One": [["x", "y"], ["a", "b"]]})
    text_cell = b"\xfd\x00\x0a\x00"
    near, far = (text_cell + struct.pack("<HH", *address) for address in ((1, 1), (65_000, 1500)))
    path.write_bytes(path.read_bytes().replace(near, far))
    assert "damaged" in capped_answer(read_table(path))


def test_a_panic_in_the_workbook_library_is_a_silent_refusal(originals, tmp_path):
    (path := tmp_path / "book.xlsx").write_bytes(originals[".xlsx"][0].read_bytes())
    replace_in(path, "xl/worksheets/sheet2.xml", b"<v>45292</v>", b"<v>-1e15</v>")  # a date
    assert "can't be read as an xlsx" in capped_answer(read_table(path))


def test_the_empty_rows_above_a_wide_table_count_towards_the_limit(tmp_path):
    save_xlsx(path := tmp_path / "book.xlsx", {"One": [*[[]] * 100_000, *[[1, *[None] * 5000, 2]] * 2]})
    assert "limit of 50,000,000 cells" in capped_answer(read_table(path))


@pytest.mark.parametrize(
    ("part", "key", "value", "answer"),
    [
        ("data", "notes", lambda: [[]] * 5_000_000, "unpacks to more than"),
        ("data", "extras", lambda: [{"name": "x", "levels": [0] * 3_000_000}], "more parts than"),
        ("settings", "two\nlines", lambda: 1, "is damaged. Its description is not valid."),
        ("settings", "long" * 1000, lambda: 1, "is damaged. Its description is not valid."),
    ],
    ids=["packed lists", "wrong levels", "a key of two lines", "a long key"],
)
def test_study(originals, tmp_path, part, key, value, answer):
    members = unzipped(originals[".knnstudy"][0].read_bytes())
    description = json.loads(members["study.json"])
    description[part][key] = value()
    (path := tmp_path / "a.knnstudy").write_bytes(zipped(members | {"study.json": json.dumps(description)}))
    assert answer in capped_answer(load_study(path))
