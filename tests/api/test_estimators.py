"""The estimators on every kind of input, against the naive reference."""

import pickle

import numpy as np
import pandas as pd
import pytest

from knnstudio import KNNClassifier, KNNRegressor
from knnstudio.engine.params import OPTIONS, Params
from knnstudio.engine.sample import Sample
from tests import reference

METRICS = [metric.name for metric in OPTIONS["metric"].all() if not metric.needs_images]
EVERY_OPTION = [
    {name: option.name}
    for name, kind in OPTIONS.items()
    for option in kind.all()
    if name != "metric" or option.name in METRICS
]
FRAME = pd.DataFrame({"size": [1.0, 2.0, 4.0, 8.0], "colour": ["red", "blue", "red", None]})
Y = [0, 1, 0, 1]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("rows", "values"), [(12, 2), (150, 4), (600, 1000)])
def test_neighbours_are_the_nearest_and_the_earlier_among_ties(metric, rows, values):
    random = np.random.default_rng(rows)
    x = 0.1 * random.integers(1, 1 + values, size=(rows, 3))
    model = KNNClassifier(metric=metric).fit(x, random.integers(3, size=rows))
    params = Params(OPTIONS["metric"].named(metric))
    exact = np.array([reference.distances(x, np.zeros(3, bool), row, params) for row in x])
    for queries, k in ((x, 1), (x, 7), (x, rows), (None, 1), (None, 7)):
        far = exact if queries is not None else exact + np.diag(np.full(rows, np.inf))
        expected = np.argsort(far.round(12), axis=1, kind="stable")[:, :k]
        distances, found = model.kneighbors(queries, k)
        np.testing.assert_array_equal(found, expected)
        np.testing.assert_allclose(distances, np.take_along_axis(far, expected, 1), atol=1e-9)


@pytest.mark.parametrize("options", EVERY_OPTION, ids=str)
@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
def test_every_option_maps_as_it_predicts_and_pickles(kind, options):
    random = np.random.default_rng(1)
    model = kind(4, **options).fit(random.random((60, 2)) * (8, 3), random.integers(3, size=60) * 10)
    centres = [(x + 0.5, y + 0.5) for y in range(3) for x in range(8)]
    grid = model.predict_grid((0, 8), (0, 3), shape=(3, 8))
    assert grid.flags.writeable
    np.testing.assert_allclose(grid, pickle.loads(pickle.dumps(model)).predict(centres).reshape(3, 8))


def test_categories_gaps_and_unseen_levels_follow_the_rules():
    new = pd.DataFrame({"extra": [[], [], []], "colour": ["green", None, "red"], "size": [2.2, None, 7]})
    coded = Sample(np.array([[1, 0], [2, 1], [4, 0], [8, 2.0]]), np.arange(4.0), np.array([False, True]))
    queries = np.array([[2.2, 3], [3, 2], [7, 0]])
    expected = [reference.distances(coded.x, coded.categorical, row, Params()) for row in queries]
    distances, _ = KNNRegressor(4).fit(FRAME, coded.y).kneighbors(new)
    np.testing.assert_allclose(distances, np.sort(expected))


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"island": "category", "sex": "category"}),
        lambda frame: frame.assign(sex=frame.sex.map({"male": True, "female": False}).astype("boolean")),
        lambda frame: frame.assign(island=pd.Categorical(pd.factorize(frame.island)[0])),
        lambda frame: frame.to_numpy(),
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: frame.to_numpy().astype(str),
    ],
)
def test_the_container_changes_no_number(penguins, convert):
    y, model = penguins.pop("species"), KNNClassifier(scaling="standard", weights="distance")
    expected = model.fit(penguins[::2], y[::2]).predict_proba(penguins[1::2])
    rows = convert(penguins)
    model = pickle.loads(pickle.dumps(model.fit(rows[::2], y[::2].astype("category"))))
    np.testing.assert_allclose(model.predict_proba(rows[1::2]), expected)
    assert hasattr(model, "feature_names_in_") == isinstance(rows, pd.DataFrame)


def test_a_category_is_found_under_another_type():
    model = KNNRegressor(1).fit(pd.DataFrame({"zip": ["10", "20"], "new": [True, False]}), [1, 2])
    distances, rows = model.kneighbors(pd.DataFrame({"zip": [20.0, 10.0], "new": [0, 1]}))
    assert (distances.tolist(), rows.tolist()) == ([[0], [0]], [[1], [0]])


def test_numbers_held_as_text_are_pointed_out():
    with pytest.warns(UserWarning, match="“a” holds numbers as text") as caught:
        KNNRegressor().fit(pd.DataFrame({"a": [*map(str, range(19)), "?"]}), range(20))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("y", [[7, None, 7, 9], pd.Series([7, None, 7, 9], dtype="Int64")])
def test_rows_without_a_target_are_left_out(y):
    with pytest.warns(UserWarning, match="Left out 1 row"):
        model = KNNClassifier(1).fit(FRAME, y)
        assert model.score(FRAME, y) == 1
    assert model.classes_.dtype.kind == "i"
    assert model.kneighbors(FRAME, return_distance=False).ravel().tolist() == [0, 0, 2, 3]


@pytest.mark.parametrize("wrap", [np.asarray, lambda x: pd.DataFrame(x, copy=False)])
def test_the_callers_arrays_stay_its_own(wrap):
    x, y, new = np.arange(8.0).reshape(4, 2), np.arange(4.0), np.array([[2.0, np.nan]])
    model = KNNRegressor(1).fit(wrap(x), y)
    assert model.predict(new).tolist() == [1] and np.isnan(new[0, 1])
    x[:] = y[:] = new[:] = 0
    assert model.predict([[6, 7]]).tolist() == [3]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda m: m.predict(FRAME[["size"]]), "lacks 1 feature of the model: “colour”"),
        (lambda m: m.predict(FRAME[["size", "colour", "size"]]), "More than one column is called “size”"),
        (lambda m: m.predict(FRAME.assign(size="big")), "“size” must hold numbers, but row 1"),
        (lambda m: m.predict(FRAME.assign(size=np.inf)), "“size” has a value that is infinite"),
        (lambda m: m.predict([[1, "red"], [2]]), "same length"),
        (lambda m: m.predict_grid((0, 1), (0, 1)), "two numeric features"),
        (lambda m: m.fit(np.eye(4, 2), Y).predict_grid((1, 0), (0, 1)), "the lower first"),
        (lambda m: m.kneighbors(n_neighbors=4), "only 3 training points"),
        (lambda m: m.score(FRAME, list("0101")), "y has labels like"),
        (lambda m: m.set_params(k=5).predict(FRAME), "only 4 training points"),
        (lambda m: m.set_params(k=1.5).fit(FRAME, Y), "k must be a whole number"),
        (lambda m: m.set_params(n_neighbors=1), "no parameter “n_neighbors”"),
        (lambda m: m.set_params(metric="taxi").fit(FRAME, Y), "Choose from euclidean"),
        (lambda m: m.set_params(metric="manhattan", p=2).fit(FRAME, Y), "p is the power"),
        (lambda m: m.set_params(metric="mahalanobis").fit(FRAME, Y), "needs numeric features"),
        (lambda m: m.fit(FRAME.assign(day=pd.Timestamp(0)), Y), "“day” holds datetime"),
        (lambda m: m.fit(FRAME, ["a", 1, "b", 2]), "all numbers or all text"),
        (lambda m: m.fit(FRAME, Y[:3]), "one value for each of 4 rows"),
        (lambda m: KNNRegressor().fit(FRAME, list("abab")), "Regression needs numbers"),
    ],
)
def test_bad_input_is_explained(use, message):
    with pytest.raises(ValueError, match=message):
        use(KNNClassifier(1).fit(FRAME, Y))
