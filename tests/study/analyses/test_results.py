import pytest
from sklearn import metrics

from knnstudio.data.generators import default_recipe, generate
from knnstudio.engine.progress import drain
from knnstudio.study.analyses.results import results
from knnstudio.study.analyses.row_table import row_table
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.study import Study
from tests.study.helpers import curves_of


def test_results_agree_with_the_curves_the_rows_and_scikit_learn(mixed):
    found, curves = drain(results(ValidationSetup.of(mixed), 7)), curves_of(mixed, (7,))
    actual, predicted = found.cv.actual, found.cv.predicted[0]
    assert (found.cv.confusion.counts == metrics.confusion_matrix(actual, predicted)).all()
    assert found.cv.confusion.precision == pytest.approx(
        metrics.precision_score(actual, predicted, average=None)
    )
    assert found.cv.confusion.recall == pytest.approx(metrics.recall_score(actual, predicted, average=None))
    assert found.cv.measures[0]["Balanced error"] == pytest.approx(
        1 - metrics.balanced_accuracy_score(actual, predicted)
    )
    for evaluation, at in ((found.test, 1), (found.cv, 2)):  # 90 rows make equal folds
        expected = [errors.at(0)[at] for errors in (curves.knn, curves.linear, curves.constant)]
        assert [measures["Error"] for measures in evaluation.measures] == pytest.approx(expected)
    rows = dict(drain(row_table(ValidationSetup.of(mixed), 7)).numbers())
    test = rows["split"] == "test"
    assert (rows["prediction"] != rows["outcome"])[test].mean() == pytest.approx(curves.knn.test[0])
    assert (rows["cv_prediction"] != rows["outcome"])[~test].mean() == pytest.approx(curves.knn.cv.error[0])
    assert set(rows["fold"][~test]) == set(range(1, 11))


def test_regression_measures():
    evaluation = drain(results(ValidationSetup.of(Study.of(generate(default_recipe("sine")))), 9)).test
    peers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert list(evaluation.measures[0].values()) == pytest.approx(
        [f(evaluation.actual, evaluation.predicted[0]) for f in peers]
    )
