"""Saved studies and the documented examples, against `knnstudio predict`."""

import ast
import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knnstudio import KNNClassifier, load
from knnstudio.cli import main
from knnstudio.cli.arguments import parse
from knnstudio.cli.studies import study_from
from knnstudio.engine.progress import drain
from knnstudio.study.files.writing import save_study

TESTS = Path(__file__).resolve().parents[1]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(options, path="saved.knnstudy"):
    study, view_state = study_from(parse(["evaluate", *options.split()]))
    return drain(save_study(Path(path), replace(study, k=4), view_state))


def assert_as_the_command(model, arguments, capsys, **reading):
    assert main(["predict", *arguments.split(), "--new", "new.csv"]) == 0
    printed, new = pd.read_csv(io.StringIO(capsys.readouterr().out)), pd.read_csv("new.csv", **reading)
    if isinstance(model, KNNClassifier):
        assert model.predict(new).tolist() == printed.prediction.tolist()
        np.testing.assert_allclose(model.predict_proba(new), printed.filter(like="probability_"))
    else:
        np.testing.assert_allclose(model.predict(new), printed.prediction)


@pytest.mark.parametrize(
    "options",
    [
        "--target species",
        "--target body_mass_g --weights distance --p 1.5",
        "--target grade --categories zip,grade --vote-ties nearest",
        "--target heavy --features sex,zip,bill_depth_mm --categories zip --test new.csv",
    ],
)
def test_a_study_predicts_as_the_command_does(penguins, options, capsys):
    random = np.random.default_rng(0)
    table = penguins.assign(
        zip=random.choice(["01234", "20095", ""], 344),
        grade=random.choice([2, 9, 10], 344),
        heavy=np.where(penguins.body_mass_g > 4000, "TRUE", "FALSE"),
    )
    table[::2].to_csv("old.csv", index=False)
    new = table[1::2].replace({"Dream": "dream ", "Biscoe": "Anvers", 18.0: "?"})
    new.assign(note="a b").iloc[:, ::-1].to_csv("new.csv", index=False)
    assert_as_the_command(load(saved(f"old.csv {options}")), "saved.knnstudy", capsys)


def test_an_estimator_predicts_as_the_command_does(penguins, capsys):
    penguins[::2].to_csv("old.csv", index=False)
    penguins[1::2].to_csv("new.csv", index=False)
    model = KNNClassifier(4, scaling="standard").fit(
        penguins[::2].drop(columns="species"), penguins.species[::2]
    )
    assert_as_the_command(model, "old.csv --target species --k 4", capsys)


def test_a_file_without_a_header_is_matched_by_place(penguins, capsys):
    penguins.to_csv("new.csv", index=False, header=False)
    assert_as_the_command(load(saved("new.csv --target column1")), "saved.knnstudy", capsys, header=None)


def test_a_category_called_none_survives_pandas(penguins, capsys):
    penguins.replace("Dream", "None").to_csv("new.csv", index=False)
    model = load(saved("new.csv --target body_mass_g"))
    assert_as_the_command(model, "saved.knnstudy", capsys, keep_default_na=False)
    with pytest.warns(UserWarning, match="count as “None”"):
        assert_as_the_command(model, "saved.knnstudy", capsys)


def test_a_version_1_study_keeps_its_settings(capsys):
    Path("old.knnstudy").write_bytes((TESTS / "study" / "files" / "version1.knnstudy").read_bytes())
    model = load("old.knnstudy")
    columns = study_from(parse(["evaluate", "old.knnstudy"]))[0].dataset
    cells = {c.name: c.readable(x) for c, x in zip(columns.features, columns.x.T, strict=True)}
    pd.DataFrame(cells).to_csv("new.csv", index=False)
    assert_as_the_command(model, "old.knnstudy", capsys)


def test_a_missing_study_is_explained():
    with pytest.raises(ValueError, match=r"absent\.knnstudy can't be opened"):
        load("absent.knnstudy")


def test_the_documented_examples_give_what_their_comments_say(penguins, monkeypatch):
    penguins.to_csv("penguins.csv", index=False)
    saved("penguins.csv --target species", "penguins.knnstudy")
    windows, names = [], {}
    monkeypatch.setattr("knnstudio.api.studies._open_window", windows.append)
    page = (TESTS.parent / "docs" / "python.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.S))
    exec(code, names)
    claims = re.findall(r"^(.+)  # (.+)$", code, re.M)
    for expression, value in claims:
        assert list(eval(expression, names)) == list(ast.literal_eval(value))
    assert claims and len(windows) == 1
