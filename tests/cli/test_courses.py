"""Courses on the command line."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from knnstudio.cli import main
from knnstudio.course.builtin import lesson_named
from knnstudio.course.files.reading import load_course
from knnstudio.engine.progress import drain
from tests.course.files.test_course_file import VERSION_1


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).resolve().parents[2]))
    shutil.copy(VERSION_1, "a.knncourse")


def test_a_course_exports_as_a_page_for_each_step_and_each_answer():
    command = [sys.executable, "-m", "knnstudio", "export", "a.knncourse", "--out", "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, [str(Path("out/handout.pdf"))], "")
    assert len(re.findall(rb"/Type /Page\b", Path("out/handout.pdf").read_bytes())) == 6 + 3


def test_a_lesson_exports_as_a_course_and_replaces_no_edited_one(capsys):
    line = ["export", "--lesson", "u-curve", "--out", "out", "--format", "knncourse"]
    assert main(line) == 0 and [path.name for path in Path("out").iterdir()] == ["u-curve.knncourse"]
    steps = drain(load_course(Path("out/u-curve.knncourse"))).steps.values()
    assert [step.text for step in steps] == [step.text for step in lesson_named("u-curve").steps]
    shutil.copy(VERSION_1, "out/u-curve.knncourse")
    assert main(line) == 2 and "--replace" in capsys.readouterr().err
    assert Path("out/u-curve.knncourse").read_bytes() == VERSION_1.read_bytes()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("evaluate a.knncourse", "a.knncourse is a course"),
        ("predict a.knncourse --new b.csv", "a.knncourse is a course"),
        ("export a.knncourse --out out --format png", "can only be pdf"),
        ("export a.knncourse --out out --seed 0", "--seed has no meaning for a course"),
        ("export --lesson sine --out out --format knncourse --k 3", "--k has no meaning for a course"),
        ("export b.csv --out out --format knncourse", "needs --lesson"),
    ],
)
def test_what_has_no_meaning_for_a_course_is_refused(capsys, line, said):
    assert main(line.split()) == 2 and said in capsys.readouterr().err and not Path("out").exists()
