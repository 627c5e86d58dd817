from dataclasses import replace

import numpy as np
import pytest

from knnstudio.data.examples import load_example
from knnstudio.data.generators import generate
from knnstudio.engine.progress import drain
from knnstudio.engine.validation.splits import Scheme, Splitting
from knnstudio.labs.folds import FoldsSettings, FoldsView
from knnstudio.labs.folds.simulation import MOST_SHUFFLED_ROWS, requests
from knnstudio.labs.folds.splits import DIAGRAM_SIDE
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.study import Study
from tests.labs.common import recipe_of, results


def generated(generator, n, **splitting):
    return replace(Study.of(generate(recipe_of(generator, n=n))), k=3, splitting=Splitting(**splitting))


def iris():
    return Study.of(*drain(load_example("iris")))


def split_of(study, number):
    return results(requests(study.with_setting("labs.folds.split", number)))["split"]


def shuffles_of(study, shuffles=4):
    settings = FoldsSettings(FoldsView.SHUFFLES, shuffles=shuffles)
    return results(requests(study.with_setting("labs.folds", settings)))["shuffles"]


@pytest.mark.parametrize(
    ("study", "count"),
    [
        (generated("moons", 50, folds=4, repeats=2), 8),
        (generated("sine", 12, scheme=Scheme.LEAVE_ONE_OUT), 12),
        (generated("sine", 40, scheme=Scheme.SUBSAMPLE, draws=5), 5),
        (iris().with_setting("splitting.folds", 3), 3),
    ],
)
def test_the_splits_errors_average_to_the_cv_curve(study, count):
    splits = [split_of(study, number + 1) for number in range(count)]
    curves = drain(error_curves(ValidationSetup.of(study), (study.k,)))
    assert np.mean([split.error for split in splits]) == pytest.approx(curves.knn.cv.error[0])
    assert results(requests(study))["errors"].errors == pytest.approx([split.error for split in splits])
    for index, split in enumerate(splits):
        assert set(split.diagram_numbers[split.diagram.held[index]]) == set(split.numbers)
        assert set(split.picture.scene.training.number) == set(split.diagram_numbers) - set(split.numbers)
    assert split_of(study, 1000).index == count - 1


def test_a_long_diagram_shows_the_page_with_the_split():
    split = split_of(generated("sine", 450, scheme=Scheme.LEAVE_ONE_OUT), 420)
    assert split.diagram.splits.tolist() == list(range(2 * DIAGRAM_SIDE, 450))
    assert np.array_equal(split.diagram.held, np.eye(50))


def test_shuffles_keep_the_training_rows_and_leave_one_out_is_the_studys_own():
    study = iris().with_setting("splitting.scheme", Scheme.LEAVE_ONE_OUT)
    found, curves = shuffles_of(study), drain(error_curves(ValidationSetup.of(study), 100))
    once = found.under(study.splitting)
    assert found.rows == len(split_rows(DataSplit.of(study)).training) < 150
    np.testing.assert_allclose(once.curves, [curves.knn.cv.error])
    assert once.chosen.tolist() == [curves.best_k] and not once.sd.any()
    assert [len(each.curves) for each in found.schemes] == [4, 4, 4, 1]


def test_five_repeats_divide_the_variance_by_five():
    shuffles = 40
    once, repeated, *_ = shuffles_of(generated("sine", 40, folds=4), shuffles).schemes
    # The log of a ratio of two variances has an error of 2 / √shuffles at any one k.
    assert np.median(np.log(once.sd**2 / repeated.sd**2)) == pytest.approx(
        np.log(5), abs=3 * 2 / shuffles**0.5
    )


def test_few_rows_lose_only_the_schemes_that_need_more():
    assert [each.name for each in shuffles_of(generated("sine", 5)).schemes] == [
        "Sub-sampling",
        "Leave one out",
    ]


def test_many_rows_are_sampled():
    assert shuffles_of(generated("sine", 5000, folds=2, repeats=2, draws=2), 2).rows == MOST_SHUFFLED_ROWS
