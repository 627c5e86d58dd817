from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.explanation import explain
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.quadtree import prediction_map
from knnstudio.engine.maps.slices import reduced
from knnstudio.engine.metrics.definitions import Tangent
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling
from knnstudio.engine.search import tangent
from knnstudio.engine.search.indexed import Method
from knnstudio.engine.search.selection import query_seconds
from knnstudio.engine.voting import Vote
from knnstudio.engine.weights import InverseDistance, Weighting
from tests import reference
from tests.samples import collected, random_sample, seeds

TANGENT = Params(Tangent())
models = st.builds(
    Params,
    st.just(Tangent()),
    scaling=st.sampled_from(Scaling.all()),
    weights=st.sampled_from(Weighting.all()),
    vote_ties=st.sampled_from(Vote.all()),
)


def awkward(random, missing=0.0):
    """Images with copies, blanks, and mirror images, which are equally far from a symmetric query."""
    side, n = random.choice([3, 4, 8]), 22
    sample = random_sample(random, n, side**2, random.choice([0, 2, 4]), random.choice([None, 2]), 0, missing)
    images = sample.x.reshape(n, side, side)
    images[:6] = images[6:12, :, ::-1]
    images[12 : random.integers(12, 20)] = images[6]
    images[20 : random.integers(20, 23)] = 4.7
    new = random_sample(random, 2, side**2, 0, 2).x.reshape(2, side, side)
    queries = np.vstack([new, (new + new[:, :, ::-1]) / 2, images[[6, 21]]]).reshape(-1, side**2)
    return sample, queries, np.unique([*random.integers(1, n - 1, size=4), 1, n - 1])


def distances_from(query, x, model=TANGENT):
    why = explain(Knn(Sample.numeric(x, np.zeros(len(x))), model), query, len(x))
    return why.distance[np.argsort(why.rows)]


@settings(max_examples=30)
@given(seeds, models, st.sampled_from([1, 5, 150]))
def test_every_k_follows_the_rules_in_any_row_order(seed, model, shortlist):
    random = np.random.default_rng(seed)
    sample, queries, ks = awkward(random, random.choice([0, 0.05]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tangent, "SHORTLIST", shortlist)
        expected = reference.predict(sample, queries, ks, model)
        for method in (None, *Method):
            knn = Knn(sample.take(random.permutation(len(sample))), model, method=method)
            assert collected(knn.over_k(queries, ks), len(queries)) == pytest.approx(expected, abs=1e-7)
            for column, k in enumerate(ks):
                assert drain(knn.predict(queries, k)).value == pytest.approx(expected[:, column], abs=1e-7)


@settings(max_examples=20)
@given(seeds, models, st.sampled_from([1, 5, 150]))
def test_leaving_a_row_out_equals_a_fit_without_it(seed, model, shortlist):
    sample, _, ks = awkward(np.random.default_rng(seed))
    rows = np.arange(len(sample))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tangent, "SHORTLIST", shortlist)
        left_out = collected(Knn(sample, model).left_out(rows, ks), len(rows))
        for row in rows:
            apart = collected(Knn(sample.take(rows != row), model).over_k(sample.x[[row]], ks), 1)
            assert left_out[row] == pytest.approx(apart[0], abs=1e-7)


@pytest.mark.parametrize("side", [8, 16, 28])
def test_distances_equal_least_squares_within_the_shortlist_and_euclidean_beyond(side):
    x = np.random.default_rng(side).random((171, side**2))
    found = distances_from(x[0], x[1:])
    assert found == pytest.approx(reference.tangent_distances(x[1:], x[0]), rel=1e-10)
    plain = np.array([np.linalg.norm(reference.blurred(row) - reference.blurred(x[0])) for row in x[1:]])
    assert (found < plain * (1 - 1e-6)).sum() == 150


def test_many_queries_get_what_each_gets_alone():
    sample = random_sample(np.random.default_rng(0), 400, 64, 0)
    knn = Knn(sample, TANGENT)
    alone = [explain(knn, query, 3).value for query in sample.x[::20] + 0.5]
    assert drain(knn.predict(sample.x + 0.5, 3)).value[::20] == pytest.approx(alone)


@pytest.mark.parametrize(("gain", "offset"), [(255, 0), (-1, 1), (1e-12, 0), (1, 1e9)])
def test_the_range_and_polarity_of_the_pixels_only_scale_the_distances(gain, offset):
    x = np.random.default_rng(0).integers(17, size=(30, 64)).astype(float)
    changed = gain * x + offset
    assert distances_from(changed[0], changed) == pytest.approx(
        abs(gain) * distances_from(x[0], x), rel=1e-9, abs=0
    )


def stroke(matrix=((1, 0), (0, 1)), shift=(0, 0), width=1.6):
    """A hook on 28 × 28 pixels, after an affine map."""
    path = np.array(
        [(-7, x) for x in np.linspace(-5, 5, 60)] + [(y, 2 - 0.43 * y) for y in np.linspace(-7, 8, 90)]
    )
    pixels = np.indices((28, 28)).reshape(2, -1).T - 13.5
    away = np.linalg.norm(pixels[:, None] - (path @ np.array(matrix) + shift), axis=2).min(axis=1)
    return ndimage.gaussian_filter(np.clip(width + 0.5 - away, 0, 1).reshape(28, 28), 0.5).ravel()


@pytest.mark.parametrize(
    "change",
    [
        {"shift": (0, 1)},
        {"shift": (1, 0)},
        {"matrix": ((0.99, 0.15), (-0.15, 0.99))},
        {"matrix": ((1.12, 0), (0, 1.12))},
        {"matrix": ((1.12, 0), (0, 0.88))},
        {"matrix": ((1, 0.15), (0.15, 1))},
        {"width": 2.0},
    ],
)
def test_each_small_transformation_is_mostly_forgiven(change):
    changed = stroke(**change)[None]
    assert distances_from(stroke(), changed) < 0.3 * distances_from(stroke(), changed, Params())


def test_another_shape_is_not_forgiven():
    other = stroke(matrix=((-1, 0), (0, 1)))[None]
    assert distances_from(stroke(), other) > 0.6 * distances_from(stroke(), other, Params())


def test_a_copy_is_at_distance_zero_and_no_feature_has_a_share():
    sample = random_sample(np.random.default_rng(0), 300, 64, 2)
    why = explain(Knn(sample, replace(TANGENT, weights=InverseDistance())), sample.x[7].copy(), 4)
    assert (why.rows[0], why.distance[0], why.weight[0], why.feature_shares) == (7, 0, 1, None)


@pytest.mark.parametrize(
    ("p", "categorical", "message"), [(10, 0, "square image.*has 10"), (4, 0, "has 4"), (9, 1, "numeric")]
)
def test_features_that_are_no_image_are_refused(p, categorical, message):
    with pytest.raises(InputError, match=message):
        Knn(random_sample(np.random.default_rng(0), 5, p, 2, categorical=categorical), TANGENT)


def test_no_shortcut_of_the_maps_is_taken():
    sample = random_sample(np.random.default_rng(0), 12, 9, 3)
    knn, plane, grid = Knn(sample, TANGENT), Plane.along((0, 4), sample.x[0]), Grid(-9, 9, -9, 9, 24, 24)
    with pytest.raises(InputError, match="no map"):
        reduced(knn, plane)
    direct = drain(knn.predict(plane.rows_at(grid.centres()), 3)).value
    assert drain(prediction_map(knn, 3, plane, grid)).value.ravel().tolist() == direct.tolist()


def test_its_estimated_cost_is_higher():
    sample = random_sample(np.random.default_rng(0), 5000, 256, 2)
    assert query_seconds(sample, TANGENT, 1) > 5 * query_seconds(sample, Params(), 1)
