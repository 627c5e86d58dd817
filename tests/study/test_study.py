"""The scaling, the validation and the k that a study starts with."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from knnstudio.cli import main
from knnstudio.data.dataset import Column, Dataset
from knnstudio.data.generators import default_recipe, generate
from knnstudio.engine.progress import drain
from knnstudio.engine.scaling import Standard, Unscaled
from knnstudio.engine.validation.splits import Scheme, Splitting
from knnstudio.study.analyses.curves import TINY_TABLE
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.files.reading import load_study
from knnstudio.study.files.writing import save_study
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState
from tests.study.helpers import curves_of, example
from tests.tables import study_of

FIVE_ROWS = "size,label\n1,a\n2.1,a\n3.3,b\n4.6,b\n6,b\n"


def table(rows, class_count):
    x = np.random.default_rng(rows).standard_normal((rows, 1))
    classes = tuple(f"c{index}" for index in range(min(class_count, rows)))
    y = np.arange(rows) % (class_count or rows)
    return Study.of(replace(Dataset.of("t", (Column("x"),), x, "y", y, classes), is_table=True))


def mixture(n):
    return generate(replace(default_recipe("mixture"), n=n))


@pytest.fixture
def five(tmp_path):
    (tmp_path / "five.csv").write_text(FIVE_ROWS)
    return tmp_path / "five.csv"


@pytest.mark.parametrize("class_count", [0, 2, 7, 30, 200])
def test_no_table_starts_without_a_cv_error_or_with_a_handful_held_out(class_count):
    for rows in range(2, 64):
        study = table(rows, class_count)
        curves, held = curves_of(study), len(split_rows(DataSplit.of(study)).test)
        assert np.isfinite(curves.knn.cv.error[study.k - 1]) and study.k % 2
        assert (curves.notes, held >= 10) == (((), True) if held else ((TINY_TABLE,), False))
        if class_count < 30:
            assert bool(held) == (rows >= 40)


@pytest.mark.parametrize(
    ("options", "said", "validated"),
    [
        ((), TINY_TABLE, True),
        (("--holdout", "0.2"), "4 training and 1 test", True),
        (("--cv", "10"), "10 folds need", False),
        (("--repeats", "3"), "5 training and 0 test", True),
        (("--in-order", "--cv", "2"), "5 training and 0 test", True),
    ],
)
def test_the_command_line_follows_unless_an_option_says_otherwise(five, capsys, options, said, validated):
    assert main(["evaluate", str(five), *options]) == 0
    out, notes = capsys.readouterr()
    assert said in notes and (TINY_TABLE in notes) == (not options)
    assert pd.read_csv(io.StringIO(out)).cv_error.notna().any() == validated


def test_a_saved_tiny_table_keeps_its_own_splits(five, tmp_path):
    study = replace(study_of(five, "label"), splitting=Splitting(holdout=0.25))
    drain(save_study(tmp_path / "s.knnstudy", study, ViewState()))
    curves = curves_of(drain(load_study(tmp_path / "s.knnstudy"))[0])
    assert (curves.training_rows, curves.knn.cv) == (4, None)


def test_blocks_replace_leave_one_out_which_has_no_order():
    assert table(20, 2).in_blocks().splitting == Splitting(Scheme.FOLDS, in_order=True)


def test_fewer_points_than_folds_are_left_out_one_at_a_time():
    study = Study.of(mixture(8))
    x, y, curves = study.dataset.x, study.dataset.y, curves_of(study)
    expected = 1 - cross_val_score(KNeighborsClassifier(3), x, y, cv=LeaveOneOut()).mean()
    assert (study.k, curves.notes, curves.knn.cv.error[2]) == (3, (), pytest.approx(expected))
    assert DataSplit.of(study.with_generated(mixture(10))).splitting.scheme is Scheme.FOLDS


@pytest.mark.parametrize(("k", "n", "then"), [(15, 6, 3), (15, 16, 7), (15, 17, 15), (200, 200, 200)])
def test_k_stays_unless_fewer_points_leave_it_no_cv_error(k, n, then):
    assert replace(Study.of(mixture(200)), k=k).with_generated(mixture(n)).k == then


def test_defaults_suit_the_data():
    digits, wine = example("digits"), example("wine")
    assert (digits.images, digits.model.scaling) == (True, Unscaled())
    assert (wine.images, wine.model.scaling, wine.splitting.holdout) == (False, Standard(), 0.25)
