"""What `export` may replace, and how a failed save reads."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.study.files.saving import make_folder, save_bytes
from knnstudio.study.files.writing import save_study
from knnstudio.study.view_state import ViewState
from tests.tables import patients, study_of, written

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    written(patients(), "train.csv")
    Path("out").mkdir()


def export(line):
    command = [sys.executable, "-m", "knnstudio", "export", "--format", "csv", *line.split()]
    return subprocess.run(command, capture_output=True, text=True)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("make", "source", "name", "line"),
    [
        (os.rename, "train.csv", "data.csv", "data.csv --out ."),
        (os.rename, "train.csv", "data.csv", "data.csv --out new/.."),
        (os.link, "train.csv", "out/error.csv", "train.csv --out out"),
        (os.symlink, "../test.csv", "out/measures.csv", "train.csv --test test.csv --out out"),
        (os.symlink, "../s.knnstudy", "out/predictions.csv", "s.knnstudy --out out"),
    ],
)
def test_no_input_is_replaced_even_on_request(make, source, name, line):
    written(patients(20, seed=1), "test.csv")
    drain(save_study(Path("s.knnstudy"), study_of(Path("train.csv")), ViewState()))
    make(source, name)
    before, done = contents(), export(f"{line} --replace")
    assert done.returncode == 2 and "would replace the input file" in done.stderr
    assert contents() == before


def test_only_an_earlier_export_is_replaced_unasked():
    Path("out/results.csv").write_text("mine")
    before, done = contents(), export("train.csv --out out")
    assert done.returncode == 2 and "would replace “results.csv”" in done.stderr and contents() == before
    assert export("train.csv --out out --replace").returncode == 0
    assert export("train.csv --out out --k 9").returncode == 0
    assert pd.read_csv("out/measures.csv").Model[0] == "kNN, k = 9"
    for name in ("predictions.csv", "canvas.csv"):
        Path("out", name).write_text("mine")
        before, done = contents(), export("train.csv --out out")
        assert done.returncode == 2 and name in done.stderr and contents() == before


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("out", "A folder or a device has that name."),
        ("absent/a.csv", "The folder doesn't exist."),
        ("train.csv/a.csv", "Part of that path is a file, not a folder."),
    ],
)
def test_a_failed_save_names_its_folder_in_full(name, reason):
    path = Path(name)
    with pytest.raises(InputError) as raised:
        drain(save_bytes(path, b""))
    assert str(raised.value) == f"{path.name} can't be saved in “{path.parent.resolve()}”. {reason}"


def test_a_file_in_the_folders_place_is_named():
    with pytest.raises(InputError, match=r"train\.csv” can't be made\. A file has that name\.$"):
        make_folder(Path("train.csv"))
