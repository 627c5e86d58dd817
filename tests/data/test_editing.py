from dataclasses import replace

import numpy as np
import pytest

from knnstudio.data import editing
from knnstudio.data.dataset import MISSING, Rows
from knnstudio.data.generators import blank
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.engine.validation.splits import Splitting
from knnstudio.study.analyses.row_table import row_table
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.data_split import DataSplit
from knnstudio.study.files.reading import load_study
from knnstudio.study.files.writing import save_study
from knnstudio.study.view_state import ViewState
from tests.tables import patients, study_of, written

AGE, SITE = 0, 3


@pytest.fixture
def study(tmp_path):
    return study_of(written(patients(), tmp_path / "patients.csv"))


@pytest.mark.parametrize(
    ("text", "value"), [(" 41 ", 41), ("−2.5", -2.5), ("1e-12", 1e-12), ("", np.nan), ("NA", np.nan)]
)
def test_a_typed_number_changes_its_cell_alone(study, text, value):
    expected = study.dataset.x.copy()
    expected[7, AGE] = value
    np.testing.assert_array_equal(editing.with_feature_typed(study.dataset, 7, AGE, text).x, expected)


@pytest.mark.parametrize("text", ["forty", "1,234", "1.2.3", "inf", "1e101", "=1+1"])
def test_what_is_no_usable_number_is_refused(study, text):
    with pytest.raises(InputError, match=r"needs a number|too large"):
        editing.with_feature_typed(study.dataset, 7, AGE, text)


def test_every_cell_reads_back_as_it_is_shown(study):
    dataset = study.dataset
    for row, feature in np.ndindex(dataset.x.shape):
        text = editing.typed_text(dataset.features[feature], dataset.x[row, feature])
        assert editing.with_feature_typed(dataset, row, feature, text) is dataset


def test_a_category_is_found_in_any_case_and_an_empty_one_is_the_missing_level(study):
    for text, level in (("SOUTH", "south"), ("", MISSING)):
        edited = editing.with_feature_typed(study.dataset, 0, SITE, text)
        assert edited.features[SITE].levels[int(edited.x[0, SITE])] == level
    with pytest.raises(editing.UnknownLevelError, match="“east”"):
        editing.with_feature_typed(study.dataset, 0, SITE, "east")


def test_a_new_category_cannot_take_the_code_of_a_test_files_unseen_one(study):
    x = study.dataset.x[:1].copy()
    x[0, SITE] = len(study.dataset.features[SITE].levels)
    with pytest.raises(InputError, match=r"later\.csv"):
        editing.with_level(replace(study.dataset, test=Rows("later.csv", x, np.zeros(1, int))), SITE, "east")


def test_a_target_cannot_be_emptied_nor_a_table(study):
    with pytest.raises(InputError, match="Every row needs"):
        editing.with_target_typed(study.dataset, 0, "")
    with pytest.raises(InputError, match="at least one row"):
        editing.without_row(study.dataset.without(np.arange(1, 120)), 0)


def test_an_empty_drawing_takes_a_first_row():
    assert editing.with_row_like(blank(classification=True), -1).x.tolist() == [[0, 0]]


def test_edits_leave_the_other_rows_in_their_folds_and_survive_a_file(study, tmp_path):
    def folds(dataset):
        numbers, split, fold = drain(
            row_table(ValidationSetup.of(replace(study, dataset=dataset)), 3)
        ).values[:3]
        return dict(zip(numbers, zip(split, np.nan_to_num(fold), strict=True), strict=True))

    edited = editing.with_target_typed(editing.with_level(study.dataset, None, "Unsure"), 4, "unsure")
    edited = editing.with_feature_typed(editing.with_level(edited, SITE, "east"), 5, SITE, "east")
    edited = editing.without_row(editing.with_row_like(edited, 5), 9)
    before, after = folds(study.dataset), folds(edited)
    assert before.keys() ^ after.keys() == {10, 121}
    assert all(before[number] == after[number] for number in before.keys() & after.keys())
    drain(save_study(tmp_path / "edited.knnstudy", replace(study, dataset=edited), ViewState()))
    loaded = drain(load_study(tmp_path / "edited.knnstudy"))[0].dataset
    assert (loaded.features, loaded.classes, folds(loaded)) == (edited.features, edited.classes, after)


def test_a_row_moved_to_another_group_joins_its_fold_in_a_reopened_study(study, tmp_path):
    grouped = replace(study, splitting=Splitting(folds=3)).with_group("site")
    drain(save_study(tmp_path / "grouped.knnstudy", grouped, ViewState()))
    loaded = drain(load_study(tmp_path / "grouped.knnstudy"))[0]
    row = int(np.argmax(loaded.dataset.x[:, SITE] != loaded.dataset.features[SITE].levels.index("south")))
    edited = replace(loaded, dataset=editing.with_feature_typed(loaded.dataset, row, SITE, "south"))
    [folds] = DataSplit.of(edited).folds().of_row
    assert len(set(zip(edited.dataset.x[:, SITE], folds, strict=True))) == 3
