from dataclasses import replace

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import MinMax, Standard
from knnstudio.engine.validation.baselines import Linear
from knnstudio.engine.validation.cross_validation import chosen_ks, cross_validate, out_of_fold
from knnstudio.engine.validation.fold_keys import FoldKeys
from knnstudio.engine.validation.predictors import CONSTANT, LINEAR, knn_predictor
from knnstudio.engine.validation.scores import Estimate, Score, measures
from knnstudio.engine.validation.splits import Folds, Scheme, Splitter, Splitting
from knnstudio.engine.voting import FirstClass
from tests.samples import random_sample

MSE = "neg_mean_squared_error"


def folds_of(sample, **options):
    return Splitter(FoldKeys.issue(sample.x, sample.y, len(sample.classes)), Splitting(**options)).folds()


def fold_errors(estimator, sample, fold_of, scoring=MSE):
    scores = cross_val_score(estimator, sample.x, sample.y, cv=PredefinedSplit(fold_of), scoring=scoring)
    return -scores if scoring == MSE else 1 - scores


@pytest.mark.parametrize(("scaling", "scaler"), [(Standard(), StandardScaler), (MinMax(), MinMaxScaler)])
@pytest.mark.parametrize(
    ("class_count", "score", "scoring"),
    [(0, Score.ERROR, MSE), (3, Score.ERROR, "accuracy"), (3, Score.BALANCED, "balanced_accuracy")],
)
def test_scaling_and_imputing_in_each_fold_equal_a_pipeline(scaling, scaler, class_count, score, scoring):
    sample = random_sample(np.random.default_rng(3), 143, 6, class_count, missing=0.08)
    sample = replace(sample, x=np.exp(sample.x) * 10.0 ** np.arange(6), classes=tuple("012")[:class_count])
    folds, ks = folds_of(sample, folds=5, repeats=2), np.array([1, 4, 11])
    model = Params(scaling=scaling, vote_ties=FirstClass())
    ours = drain(cross_validate(knn_predictor(model, ks), sample, folds, score))
    for column, k in enumerate(ks):
        knn = (KNeighborsClassifier if class_count else KNeighborsRegressor)(k)
        pipeline = make_pipeline(SimpleImputer(strategy="median"), scaler(), knn)
        errors = np.array([fold_errors(pipeline, sample, fold_of, scoring) for fold_of in folds.of_row])
        assert ours.error[column] == pytest.approx(errors.mean())
        assert ours.band[column] == pytest.approx(errors.std(axis=1, ddof=1).mean() / 5**0.5)


@pytest.mark.parametrize("options", [{}, {"repeats": 2}, {"scheme": Scheme.SUBSAMPLE}, {"in_order": True}])
def test_the_majority_has_a_balanced_error_of_a_half_however_rare_the_other_class(options):
    sample = replace(random_sample(np.random.default_rng(0), 200, 2, 2), y=1 * (np.arange(200) % 50 == 7))
    estimate = drain(cross_validate(CONSTANT, sample, folds_of(sample, **options), Score.BALANCED))
    assert estimate.error == pytest.approx([0.5])


def test_subsampling_shows_the_standard_deviation():
    sample = random_sample(np.random.default_rng(0), 80, 2, 0)
    folds = folds_of(sample, scheme=Scheme.SUBSAMPLE, draws=7)
    ours = drain(cross_validate(knn_predictor(Params(), np.array([5])), sample, folds, Score.ERROR))
    errors = np.array([fold_errors(KNeighborsRegressor(5), sample, fold_of) for fold_of in folds.of_row])
    assert (folds.of_row == 0).sum(axis=1).tolist() == [20] * 7
    assert (ours.error[0], ours.band[0]) == pytest.approx((errors.mean(), errors.std(ddof=1)))


@pytest.mark.parametrize(
    ("predictor", "peer"),
    [
        (knn_predictor(Params(), np.array([4])), KNeighborsRegressor(4)),
        (LINEAR, LinearRegression()),
        (CONSTANT, DummyRegressor()),
    ],
)
def test_leave_one_out_takes_its_band_over_rows(predictor, peer):
    sample = random_sample(np.random.default_rng(0), 30, 3, 0)
    ours = drain(cross_validate(predictor, sample, Folds(None), Score.ERROR))
    errors = -cross_val_score(peer, sample.x, sample.y, cv=LeaveOneOut(), scoring=MSE)
    assert (ours.error[0], ours.band[0]) == pytest.approx((errors.mean(), errors.std(ddof=1) / 30**0.5))


@pytest.mark.parametrize(("n", "p"), [(80, 5), (12, 30)])
def test_the_linear_baseline_is_one_hot_and_minimum_norm(n, p):
    both = random_sample(np.random.default_rng(0), n + 20, p, 0, categorical=2)
    both.x[-1, 0] = 99  # an unseen level
    sample, queries = both.take(slice(n)), both.x[n:]
    coding = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), [0, 1]), remainder=StandardScaler()
    )
    peer = make_pipeline(coding, LinearRegression()).fit(sample.x, sample.y)
    assert Linear(sample).predict(queries) == pytest.approx(peer.predict(queries))


def test_linear_leave_one_out_refits_rows_that_the_fit_passes_through():
    sample = random_sample(np.random.default_rng(0), 8, 20, 0)
    expected = [
        Linear(sample.take(np.arange(8) != row), sample.x).predict(sample.x[[row]])[0] for row in range(8)
    ]
    assert drain(Linear(sample).left_out(np.arange(8))) == pytest.approx(expected)


def test_the_best_and_the_one_se_k_are_the_largest_that_qualify():
    estimate = Estimate(
        np.array([0.3, 0.2, 0.25, 0.2, 0.4, 0.22, 0.24]), np.array([0, 0.09, 0, 0.03, 0, 0, 0])
    )
    assert chosen_ks(np.arange(1, 8), estimate) == (4, 6)


@pytest.mark.parametrize("class_count", [2, 5])
@pytest.mark.parametrize("scheme", [Scheme.FOLDS, Scheme.LEAVE_ONE_OUT])
def test_out_of_fold_probabilities_and_their_brier_score_are_scikit_learns(class_count, scheme):
    sample = random_sample(np.random.default_rng(0), 90, 3, class_count)
    sample = replace(sample, classes=tuple("01234")[:class_count])
    folds = folds_of(sample, scheme=scheme)
    splits = LeaveOneOut() if folds.of_row is None else PredefinedSplit(folds.of_row[0])
    knn, peer = knn_predictor(Params(), np.array([6]), probabilities=True), KNeighborsClassifier(6)
    rows, predicted = drain(out_of_fold(knn, sample, folds, np.ones(90, bool)))
    expected = cross_val_predict(peer, sample.x, sample.y, cv=splits, method="predict_proba")[rows]
    assert predicted.probabilities == pytest.approx(expected)
    assert predicted.value.tolist() == expected.argmax(axis=1).tolist()
    brier = measures(sample.y[rows], predicted, class_count)["Brier"]
    assert brier == pytest.approx(brier_score_loss(sample.y[rows], expected))


@pytest.mark.parametrize("rows", range(4, 40, 2))
def test_equal_losses_have_no_band(rows):
    sample = Sample.numeric(np.arange(rows * 1.0)[:, None], np.arange(rows) % 2, ("a", "b"))
    found = drain(cross_validate(knn_predictor(Params(), np.array([1])), sample, Folds(None), Score.ERROR))
    assert (found.error[0], found.band[0]) == (1, 0)
