"""The estimators as scikit-learn sees them, and beside its own."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from knnstudio import KNNClassifier, KNNRegressor

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.normal(size=(120, 3)), RANDOM.normal(size=(40, 3))
NUMBERS = X[:, 0] + RANDOM.normal(size=120)
# As text, "10" sorts before "9".
CLASSES = np.array(["9", "10", "b"])[np.digitize(NUMBERS, [-0.5, 0.5])]
PAIRS = [(KNNClassifier, KNeighborsClassifier, CLASSES), (KNNRegressor, KNeighborsRegressor, NUMBERS)]


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
def test_every_estimator_check_passes(kind, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    results = check_estimator(kind(), on_fail=None)
    assert len(results) > 45
    assert not {each["check_name"]: each["exception"] for each in results if each["status"] != "passed"}


@pytest.mark.parametrize(("ours", "theirs", "y"), PAIRS)
@pytest.mark.parametrize("options", [{}, {"p": 1.5}, {"metric": "chebyshev", "weights": "distance"}])
def test_the_numbers_and_tied_votes_are_scikit_learns(ours, theirs, y, options):
    ours, theirs = ours(4, **options).fit(X, y), theirs(4, **options).fit(X, y)
    if y is CLASSES:
        assert list(ours.classes_) == list(theirs.classes_)
        assert list(ours.predict(NEW)) == list(theirs.predict(NEW))
        np.testing.assert_allclose(ours.predict_proba(NEW), theirs.predict_proba(NEW))
    else:
        np.testing.assert_allclose(ours.predict(NEW), theirs.predict(NEW))
    for queries in (NEW, None):
        np.testing.assert_allclose(ours.kneighbors(queries, 7), theirs.kneighbors(queries, 7))
    weights = np.arange(40.0)
    assert ours.score(NEW, y[:40], weights) == pytest.approx(theirs.score(NEW, y[:40], weights))


@pytest.mark.parametrize(("ours", "theirs", "y"), PAIRS)
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_grid_search_over_a_pipeline_scores_as_with_scikit_learn(ours, theirs, y, jobs):
    def scores(model, k):
        pipeline = make_pipeline(StandardScaler(), model)
        grid = {f"{pipeline.steps[-1][0]}__{k}": np.array([1, 4, 15])}
        return GridSearchCV(pipeline, grid, n_jobs=jobs).fit(X, y).cv_results_["mean_test_score"]

    np.testing.assert_allclose(scores(ours(), "k"), scores(theirs(), "n_neighbors"))


def test_a_clone_has_the_parameters_and_no_fit():
    copy = clone(KNNClassifier(3, p=1, scaling="standard").fit(X, CLASSES))
    assert repr(copy) == "KNNClassifier(k=3, p=1, scaling='standard')"
    assert not hasattr(copy, "classes_")
