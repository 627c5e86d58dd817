import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnstudio.cli import main
from knnstudio.course.builtin import builtin_course, open_lesson
from knnstudio.engine.progress import drain
from knnstudio.study.files.writing import save_study
from knnstudio.study.view_state import ViewState
from tests.tables import patients, study_of, written


@pytest.fixture
def table(tmp_path):
    return written(patients(), tmp_path / "patients.csv")


@pytest.fixture
def run(capsys):
    def running(*arguments):
        assert main(list(map(str, arguments))) == 0
        out, notes = capsys.readouterr()
        return pd.read_csv(io.StringIO(out)), notes

    return running


def test_evaluate_prints_the_curves_and_leaves_empty_what_it_did_not_compute(run, table):
    curves, notes = run("evaluate", table, "--k", "1-3,88", "--cv", "5")
    assert list(curves.columns[:5]) == ["k", "train_error", "test_error", "cv_error", "cv_se"]
    assert curves.k.tolist() == [1, 2, 3, 88]
    assert curves.cv_error.isna().tolist() == [False, False, False, True]
    assert "90 training and 30 test rows" in notes and "patient_id" in notes
    assert (
        run("evaluate", table, "--holdout", "0", "--cv", "none")[0][["test_error", "cv_se"]]
        .isna()
        .all(axis=None)
    )


@pytest.mark.parametrize("options", [[], ["--cv", "subsample"], ["--group", "patient_id", "--repeats", "2"]])
def test_row_order_changes_no_number(run, table, tmp_path, options):
    shuffled = written(patients().sample(frac=1, random_state=1), tmp_path / "shuffled.csv")
    pd.testing.assert_frame_equal(
        run("evaluate", table, *options)[0], run("evaluate", shuffled, *options)[0], rtol=1e-12
    )


def test_house_votes_start_on_hamming(run, public_data):
    options = "--target", "party", "--cv", "loo", "--holdout", "0", "--k", "1,5,15", "--vote-ties", "nearest"
    curves, _ = run("evaluate", public_data / "house_votes_84.csv", *options)
    assert (curves.cv_error * 435).tolist() == pytest.approx([32, 30, 33])


def test_the_wine_files_copies_are_pointed_out_and_can_be_dropped(run, public_data):
    options = (
        public_data / "messy" / "winequality-red-decimal-comma.csv",
        "--target",
        "quality",
        "--k",
        "1-40",
    )
    before, notes = run("evaluate", *options)
    after, _ = run("evaluate", *options, "--drop-duplicates")
    assert "240 rows are exact copies" in notes
    assert before.cv_error.idxmin() == 0 and after.cv_error.idxmin() > 3


def test_predict_matches_columns_by_name_and_learns_from_all_labelled_rows(run, table, tmp_path):
    known, new, features = patients(), patients(15, seed=1), ["age", "<b>R&D"]
    renamed = new[["<b>R&D", "site", "age"]].rename(columns=str.upper)
    options = "--features", ",".join(features), "--k", "7", "--weights", "distance"
    predicted, _ = run("predict", table, "--new", written(renamed, tmp_path / "new.csv"), *options)
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(7, weights="distance")).fit(
        known[features], known.outcome
    )
    assert predicted.prediction.tolist() == peer.predict(new[features]).tolist()
    assert predicted[["probability_<=50K", "probability_>50K"]].to_numpy() == pytest.approx(
        peer.predict_proba(new[features])
    )
    assert predicted.AGE.tolist() == new.age.tolist() and "'=1+1" in set(predicted.SITE)


def test_predict_without_k_takes_the_best_and_allows_unseen_categories(run, table, tmp_path):
    new = written(patients(5).assign(site="east"), tmp_path / "new.csv")
    curves, _ = run("evaluate", table)
    best = curves.k[np.isclose(curves.cv_error, curves.cv_error.min())].max()
    predicted, notes = run("predict", table, "--new", new)
    assert f"with k = {best} " in notes and "5 unseen values" in notes
    assert predicted.site.tolist() == ["east"] * 5


@pytest.mark.parametrize(("options", "k"), [([], 23), (["--cv", "none"], 23), (["--k", "4"], 4)])
def test_a_study_predicts_at_its_own_k_unless_told_otherwise(run, table, tmp_path, options, k):
    saved = drain(save_study(tmp_path / "s.knnstudy", replace(study_of(table), k=23), ViewState()))
    pd.testing.assert_frame_equal(
        run("predict", saved, "--new", table, *options)[0], run("predict", table, "--new", table, "--k", k)[0]
    )


def test_a_lesson_predicts_at_its_own_k_or_at_the_best_of_several(run, tmp_path):
    study, _ = drain(open_lesson("voronoi"))
    rows = pd.DataFrame(study.dataset.x, columns=[column.name for column in study.dataset.features])
    command = "predict", "--lesson", "voronoi", "--new", written(rows, tmp_path / "new.csv")
    assert "with k = 1 " in run(*command)[1]
    curves, _ = run("evaluate", "--lesson", "voronoi", "--k", "3,21")
    assert f"with k = {curves.k[curves.cv_error.idxmin()]} " in run(*command, "--k", "3,21")[1]


@pytest.mark.parametrize(("separator", "dose"), [(",", "0.5"), (";", "0,5")])
def test_predict_gives_back_the_users_own_cells(capsys, table, tmp_path, separator, dose):
    rows = [
        ["key", "zip", "rate", "garage", "age", "dose"],
        ["1234567890123456789", "01234", "15%", "None", "40", dose],
    ]
    (new := tmp_path / "new.csv").write_text("\n".join(map(separator.join, [*rows, rows[1]])))
    assert main(["predict", str(table), "--features", "age,dose", "--k", "3", "--new", str(new)]) == 0
    cells = capsys.readouterr().out.splitlines()[1].split(",")
    assert cells[:2] + cells[3:6] == ["1234567890123456789", "01234", "None", "40", "0.5"]
    assert cells[2] == ("15%" if separator == "," else "0.15")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--target", "nothing"], "no column called “nothing”"),
        (["--k", "0"], "with k from 1"),
        (["--k", "5,500"], "k is 500, but there are only 90"),
        (["--p", "0.5"], "at least 1"),
        (["--p", "nan"], "at least 1"),
        (["--metric", "manhattan", "--p", "3"], "Minkowski"),
        (["--metric", "mahalanobis"], "needs numeric features"),
        (["--holdout", "1.5"], "fraction"),
        (["--cv", "1"], "at least 2 folds"),
        (["--cv", "loo", "--repeats", "3"], "no meaning"),
        (["--seed", "-1"], "negative"),
        (["--task", "regression"], "Regression needs numbers"),
        (["--group", "ward"], "no column called “ward”"),
        (["--test", "absent.csv"], "absent.csv"),
        (["--colour"], "unrecognized"),
    ],
)
def test_bad_input_exits_2_and_ends_on_its_cause(capsys, table, options, cause):
    assert main(["evaluate", str(table), *options]) == 2
    out, notes = capsys.readouterr()
    assert not out and notes.count("knnstudio:") == 1 and cause in notes.splitlines()[-1]


def test_lessons_are_listed_name_first(capsys):
    assert main(["lessons"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(
        builtin_course().lessons
    )


def test_evaluate_imports_no_qt(table):
    script = (
        "import sys; from knnstudio.cli import main; main(sys.argv[1:]); sys.exit('PySide6' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, "evaluate", table], capture_output=True)
    assert done.returncode == 0 and done.stdout.startswith(b"k,train_error")


def test_export_needs_no_display(table, tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    folder, options = tmp_path / "out", ["--features", "age,dose", "--k", "9", "--format", "png,csv"]
    subprocess.run(
        [sys.executable, "-m", "knnstudio", "export", table, "--out", folder, *options], check=True
    )
    assert {"canvas.png", "canvas.csv", "error.png", "error.csv", "results.png"} <= {
        p.name for p in folder.iterdir()
    }
    cells = pd.read_csv(folder / "canvas.csv")
    assert list(cells.columns) == ["age", "dose", "prediction"] and set(cells.prediction) == {"<=50K", ">50K"}
