from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from knnstudio.data.examples import load_example
from knnstudio.data.generators import default_recipe, generate
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.metrics.definitions import Euclidean, Hamming, Manhattan, Metric, Minkowski, Tangent
from knnstudio.engine.params import Params
from knnstudio.engine.pca import Components
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling, Standard, Unscaled
from knnstudio.engine.validation.splits import Scheme
from knnstudio.engine.weights import Weighting
from knnstudio.study.analyses import validation_setup
from knnstudio.study.analyses.advice import advise
from knnstudio.study.analyses.comparison import compare, comparison_key
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.results import results
from knnstudio.study.analyses.row_table import row_table
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.cache import ResultCache
from knnstudio.study.canvas.picture import canvas_picture
from knnstudio.study.canvas.probe import probe
from knnstudio.study.canvas.projection import CanvasSpec, RowRef
from knnstudio.study.canvas.scene import scene_of
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.study import CanvasSettings, MapOf, Study
from tests import reference
from tests.tables import patients, study_of, written


@pytest.fixture
def mixed(tmp_path):
    return study_of(written(patients(), tmp_path / "patients.csv"))


def example(name):
    return Study.of(*drain(load_example(name)))


def curves_of(study, wanted=None):
    return drain(error_curves(ValidationSetup.of(study), wanted))


def advice_for(study, best_k=None):
    return drain(advise(DataSplit.of(study), study.model, best_k))


def test_defaults_suit_the_data():
    digits, wine = example("digits"), example("wine")
    assert (digits.images, digits.model.scaling) == (True, Unscaled())
    assert (wine.images, wine.model.scaling, wine.splitting.holdout) == (False, Standard(), 0.25)


def test_curves_cover_every_k_for_small_data_and_only_cv_stops_early():
    curves = curves_of(Study.of(generate(default_recipe("sine"))))
    assert (curves.ks[-1], len(curves.knn.test), len(curves.knn.cv.error), curves.floor) == (200, 200, 180, 1)
    assert curves.knn.train[-1] == pytest.approx(curves.constant.train[0])


def test_a_best_k_at_the_end_of_the_range_asks_for_a_longer_one():
    study = Study.of(generate(replace(default_recipe("linear"), n=2000, noise=5)))
    assert curves_of(study).ks[-1] == 100
    assert curves_of(study, 10).could_try_more and not curves_of(study, 1800).could_try_more


@pytest.mark.parametrize("metric", [Euclidean(), Manhattan()])
@pytest.mark.parametrize("map_of", MapOf)
def test_the_map_is_the_slice_or_the_model_that_it_says(mixed, map_of, metric):
    study = replace(mixed, canvas=CanvasSettings((1, 0), map_of)).with_setting("model.metric", metric)
    grid, training = Grid(-2, 2, 20, 80, 9, 9), split_rows(DataSplit.of(study)).training
    picture = drain(canvas_picture(CanvasSpec.of(study, RowRef(4)), 5, grid, False))
    anchor = np.append(
        np.nanmedian(training.x[:, :3], axis=0), np.bincount(training.x[:, 3].astype(int)).argmax()
    )
    rows = np.tile(study.dataset.x[3] if map_of is MapOf.ROW else anchor, (81, 1))
    rows[:, [1, 0]] = grid.centres()
    if map_of is MapOf.SHOWN:
        training, rows = (
            replace(training, x=training.x[:, :2], categorical=training.categorical[:2]),
            rows[:, :2],
        )
    assert (picture.map.value.ravel() == reference.predict(training, rows, [5], study.model)[:, 0]).all()
    assert {MapOf.MEDIANS: "medians", MapOf.ROW: "row 4", MapOf.SHOWN: "dose and age alone"}[
        map_of
    ] in picture.scene.caption


def test_the_components_are_those_of_the_scaled_training_rows():
    study = example("wine")
    training, grid = split_rows(DataSplit.of(study)).training, Grid(-4, 4, -4, 4, 8, 8)
    scaler = StandardScaler().fit(training.x)
    peer = PCA(2).fit(scaler.transform(training.x))
    assert scene_of(CanvasSpec.of(study)).training.place == pytest.approx(
        peer.transform(scaler.transform(training.x))
    )
    rows = scaler.inverse_transform(peer.inverse_transform(grid.centres()))
    found = drain(canvas_picture(CanvasSpec.of(study), 5, grid, False)).map.value.ravel()
    assert (found == reference.predict(training, rows, [5], study.model)[:, 0]).all()


def test_the_components_of_many_columns_are_found_too():
    random = np.random.default_rng(0)
    x = (random.standard_normal((80, 3)) * [9, 6, 3]) @ random.standard_normal(
        (3, 700)
    ) + random.standard_normal((80, 700))
    ours, peer = Components(Sample.numeric(x, x[:, 0]), Params()), PCA(2, svd_solver="full").fit(x)
    assert ours.scores(x) == pytest.approx(peer.transform(x))
    assert ours.shares == pytest.approx(peer.explained_variance_ratio_)


def test_a_probe_lists_original_values_and_each_features_share():
    study = example("iris")
    found, spread = (
        drain(probe(CanvasSpec.of(study), 5, RowRef(60), True)),
        split_rows(DataSplit.of(study)).training.x.std(axis=0),
    )
    assert np.array_equal(found.neighbours.x, study.dataset.x[found.row_numbers - 1])
    squares = ((found.neighbours.x - study.dataset.x[59]) / spread) ** 2
    assert found.why.distance == pytest.approx(np.sqrt(squares.sum(axis=1)))
    assert found.why.feature_shares == pytest.approx(
        (squares / squares.sum(axis=1, keepdims=True)).mean(axis=0)
    )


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


def test_each_compared_model_has_the_curve_it_would_have_alone():
    study = example("wine")
    comparison = drain(compare(*comparison_key(study), 12))
    errors = [entry.error for entry in comparison.entries]
    models = {entry.model for entry in comparison.entries}
    assert len(models) == len(errors) and (np.diff(errors) > -1e-12).all()
    assert {m.metric for m in models} == set(Metric.all()) - {Minkowski(), Hamming(), Tangent()}
    scaled = {(m.scaling, m.weights) for m in models if m.metric == Manhattan()}
    assert len(scaled) == len(Scaling.all()) * len(Weighting.all())
    for entry in comparison.entries[::5]:
        alone = curves_of(entry.adopted_by(study), 12)
        assert entry.cv.error == pytest.approx(alone.knn.cv.error) and entry.best_k == alone.best_k
    winner = comparison.entries[0]
    assert comparison.winner_test_error == curves_of(winner.adopted_by(study), (winner.best_k,)).knn.test[0]


def test_advice_goes_once_it_is_followed(mixed, tmp_path):
    days = (
        patients()
        .drop(columns="patient_id")
        .assign(date=[f"2021-{1 + d // 28:02}-{1 + d % 28:02}" for d in range(120)])
    )
    copied = patients().drop(columns="patient_id").iloc[[*range(120), *range(20)]]
    for study, action in (
        (example("wine").with_setting("model.scaling", Unscaled()), "Standardise"),
        (mixed, "Keep them together"),
        (study_of(written(days, tmp_path / "days.csv")), "Split in blocks"),
        (study_of(written(copied, tmp_path / "copied.csv")), "Drop the copies"),
    ):
        [advice] = advice_for(study, 1)
        assert advice.action == action and not advice_for(advice.fix(study), 1)


def test_a_large_table_is_first_scored_on_a_sample_with_all_rows_as_neighbours(monkeypatch):
    monkeypatch.setattr(validation_setup, "LONGEST_FULL_SCORING", 0)
    monkeypatch.setattr(validation_setup, "SAMPLED_SCORING", 0)
    study = Study.of(generate(replace(default_recipe("moons"), n=5000)))
    sampled, whole = (
        drain(row_table(ValidationSetup.of(replace(study, score_all=every)), 5)) for every in (False, True)
    )
    scored = ~np.isnan(sampled.values[5])
    assert (
        1000 <= scored.sum() <= 1002
        and "seeded sample" in curves_of(study, 5).sample_note
        and not whole.sample_note
    )
    assert np.array_equal(sampled.values[5][scored], whole.values[5][scored])


def test_the_cache_is_bounded_in_bytes_and_counts_shared_arrays_once():
    cache, shared = ResultCache(budget=2500), np.zeros(10_000)
    for key in range(6):
        cache.put(key, (shared, np.zeros(100)))
    assert [cache.get(key) is not None for key in range(6)] == [False, False, True, True, True, True]


@pytest.mark.parametrize("scheme", [Scheme.NONE, Scheme.FOLDS])
def test_every_partial_result_has_a_curve_to_draw(scheme):
    study = Study.of(generate(replace(default_recipe("mixture"), n=3000)))
    steps = error_curves(
        ValidationSetup.of(replace(study, splitting=replace(study.splitting, scheme=scheme)))
    )
    partials = [progress.partial.knn for progress in steps if progress.partial]
    assert partials and all(errors.cv or errors.train is not None for errors in partials)
