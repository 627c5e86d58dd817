from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.explanation import explain
from knnstudio.engine.metrics.definitions import Hamming, Mahalanobis, Metric, Minkowski
from knnstudio.engine.metrics.fitted import norm
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling, Unscaled
from knnstudio.engine.search.indexed import Method
from knnstudio.engine.voting import FirstClass, Vote
from knnstudio.engine.weights import InverseDistance, Uniform, Weighting
from tests import reference
from tests.samples import collected, models, random_sample, seeds

METHODS = [None, *Method]


def awkward(seed, model):
    random = np.random.default_rng(seed)
    n, p = random.integers(8, 60), random.choice([1, 2, 3, 9])
    categorical = 0 if model.metric.needs_numbers else random.choice([0, 0, 1, p])
    levels = random.choice([None, 2, 4])
    both = random_sample(
        random, n + 10, p, random.choice([0, 2, 5]), levels, categorical, random.choice([0, 0.1])
    )
    ks = np.unique(random.integers(1, random.choice([5, n]), size=6))
    return both.take(slice(n)), both.x[n - 5 :], ks


@settings(max_examples=250)
@given(seeds, models)
def test_every_search_follows_the_rules_on_ties_in_any_row_and_column_order(seed, model):
    sample, queries, ks = awkward(seed, model)
    expected, expected_out = (
        reference.predict(sample, queries, ks, model),
        reference.left_out(sample, ks, model),
    )
    random = np.random.default_rng(seed)
    for method in METHODS:
        rows, columns = random.permutation(len(sample)), random.permutation(sample.x.shape[1])
        shuffled = replace(
            sample.take(rows), x=sample.x[rows][:, columns], categorical=sample.categorical[columns]
        )
        knn = Knn(shuffled, model, method=method)
        assert collected(knn.over_k(queries[:, columns], ks), len(queries)) == pytest.approx(
            expected, abs=1e-7
        )
        left_out = collected(knn.left_out(np.arange(len(sample)), ks), len(sample))
        assert left_out == pytest.approx(expected_out[rows], abs=1e-7)


@settings(max_examples=120)
@given(seeds, models)
def test_the_curve_over_every_k_equals_separate_fits(seed, model):
    sample, queries, _ = awkward(seed, model)
    knn, ks = Knn(sample, model), np.arange(1, len(sample) + 1)
    curve = collected(knn.over_k(queries, ks), len(queries))
    for k in ks[:: 1 + len(ks) // 12]:
        alone = drain(knn.predict(queries, k, probabilities=True))
        assert curve[:, k - 1] == pytest.approx(alone.value, abs=1e-9)
    assert curve[:, -1] == pytest.approx(reference.predict(sample, queries, ks[-1:], model)[:, 0], abs=1e-7)
    if sample.classes:
        shares = collected(knn.over_k(queries, ks, probabilities=True), len(queries), "probabilities")
        assert shares[:, k - 1] == pytest.approx(alone.probabilities, abs=1e-9)
        winners = np.take_along_axis(shares, curve[:, :, None], axis=2)[:, :, 0]
        assert not knn.vote.is_plurality or (winners == shares.max(axis=2)).all()


@pytest.mark.parametrize("weights", Weighting.all(), ids=str)
def test_a_curve_holds_where_distances_span_a_hundred_orders_of_magnitude(weights):
    sample = Sample.numeric(np.geomspace(1e-50, 1e50, 40)[:, None], np.arange(40.0))
    model, ks, queries = Params(weights=weights), np.arange(1, 41), np.array([[0.0], [-1e-30], [-1e70]])
    found = collected(Knn(sample, model).over_k(queries, ks), 3)
    assert found[[0, 2]] == pytest.approx(reference.predict(sample, queries[[0, 2]], ks, model), abs=1e-7)
    assert np.isfinite(found).all()


@given(seeds, models)
def test_probabilities_and_explanations_are_the_shares_of_weight(seed, model):
    sample, queries, ks = awkward(seed, model)
    knn, k = Knn(sample, model), int(ks[-1])
    predicted = drain(knn.predict(queries, k, probabilities=True))
    for index, query in enumerate(queries):
        weight = reference.weights(reference.distances(sample.x, sample.categorical, query, model), k, model)
        why = explain(knn, query, k)
        assert np.bincount(why.rows, why.weight, len(sample)) == pytest.approx(weight, abs=1e-7)
        assert why.membership.sum() == pytest.approx(k)
        assert why.value == pytest.approx(predicted.value[index])
        if sample.classes:
            votes = np.bincount(sample.y, weight, len(sample.classes))
            assert predicted.probabilities[index] == pytest.approx(votes, abs=1e-7)
            assert all(0 <= share <= 1 for share in [*predicted.probabilities[index], *why.votes])
    assert 3 not in explain(knn, sample.x[3], k, leave_out=3).rows


@pytest.mark.parametrize("weights", [Uniform(), InverseDistance()], ids=str)
@pytest.mark.parametrize(
    "metric", [m for m in Metric.all() if not (m.only_matches or m.needs_images)], ids=str
)
@pytest.mark.parametrize(("class_count", "p"), [(0, 2), (4, 3), (2, 30)])
def test_agrees_with_scikit_learn_without_ties(metric, weights, class_count, p):
    random = np.random.default_rng(1)
    sample, queries = random_sample(random, 1500, p, class_count), random.standard_normal((200, p))
    options = {"metric": metric.name, "weights": weights.name, "algorithm": "brute"}
    if metric == Minkowski():
        options["p"] = 3
    if metric == Mahalanobis():
        covariance = np.cov(sample.x.T, ddof=0)
        options["metric_params"] = {"VI": np.linalg.inv(covariance + 1e-6 * np.diag(np.diag(covariance)))}
    peer = KNeighborsClassifier if class_count else KNeighborsRegressor
    ks = np.array([1, 4, 25])
    expected = np.column_stack([peer(k, **options).fit(sample.x, sample.y).predict(queries) for k in ks])
    model = Params(metric, weights=weights, vote_ties=FirstClass())
    sample = replace(sample, classes=tuple("0123")[:class_count])
    by_method = [collected(Knn(sample, model, method=method).over_k(queries, ks), 200) for method in Method]
    assert by_method[0] == pytest.approx(expected)
    assert by_method[0] == pytest.approx(by_method[1], rel=1e-12)


@pytest.mark.parametrize("weights", Weighting.all())
def test_a_unanimous_vote_has_a_probability_of_exactly_one(weights):
    x = np.random.default_rng(0).standard_normal((60, 2))
    knn = Knn(Sample.numeric(x[:40], np.zeros(40, int), ("a", "b")), Params(weights=weights))
    for k in range(1, 41):
        assert (drain(knn.predict(x[40:], k, probabilities=True)).probabilities == [1, 0]).all()


def test_rows_tied_for_the_last_places_share_them():
    x = np.array([[0.5, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [5, 5]])
    why = explain(Knn(Sample.numeric(x, np.arange(6.0)), Params()), np.zeros(2), 3)
    assert why.membership.tolist() == [1, 0.5, 0.5, 0.5, 0.5]
    assert why.value == pytest.approx((0 + (1 + 2 + 3 + 4) / 2) / 3)


@pytest.mark.parametrize("method", METHODS)
def test_distances_are_exact_far_from_the_origin(method):
    x = np.vstack([[1e8, 1e8 + 1], np.random.default_rng(0).normal(0, 1e7, (500, 2))])
    knn = Knn(Sample.numeric(x, x[:, 0]), Params(), method=method)
    assert explain(knn, np.array([1e8 + 1, 1e8]), 1).distance.tolist() == [2**0.5]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scaling", Scaling.all())
@pytest.mark.parametrize("huge", [1e15, 1e100])
def test_one_huge_value_leaves_the_other_rows_tied(method, scaling, huge):
    x = np.append(np.arange(100.0), huge)[:, None]
    knn = Knn(Sample.numeric(x, np.arange(101.0)), Params(scaling=scaling), method=method)
    assert drain(knn.predict(np.arange(99)[:, None] + 0.5, 1)).value == pytest.approx(np.arange(99) + 0.5)


@pytest.mark.parametrize("power", [1, 1.01, 1.5, 2, 3, 7.3, 20, 21, np.inf])
@pytest.mark.parametrize("spread", [1, 1e-4, 1e-9])
def test_brute_force_keeps_the_neighbours_that_float32_cannot_tell_apart(power, spread):
    random = np.random.default_rng(0)
    clusters = random.standard_normal((3, 30))[random.integers(3, size=720)]
    x = clusters + spread * random.standard_normal(clusters.shape)
    shell = random.standard_normal((300, 30))
    shell *= (1 + 1e-7 * random.permutation(300)[:, None]) / np.linalg.norm(shell, power, 1, keepdims=True)
    x[:300], queries = x[-1] + spread * shell, np.vstack([x[700:], np.full(30, 1e60)])
    sample, model = Sample.numeric(x[:700], random.standard_normal(700)), Params(Minkowski(), power)
    knn, ks = Knn(sample, model, method=Method.BRUTE), np.array([1, 7])
    nearest = [
        [reference.vote(norm(sample.x - query, power), sample.y, (), k, model) for k in ks]
        for query in queries
    ]
    assert collected(knn.over_k(queries, ks), len(queries)) == pytest.approx(np.array(nearest))


@pytest.mark.parametrize("noise", [0, 0.05, 30])
def test_the_nearest_of_many_columns_is_exact(noise):
    random = np.random.default_rng(0)
    x = random.integers(3, size=(3000, 12)) @ np.linalg.qr(random.standard_normal((240, 12)))[0].T + 1e3
    x += noise * random.standard_normal(x.shape)
    x[-1] = 1e60
    sample, queries = Sample.numeric(x[:2000], random.standard_normal(2000)), x[2000:]
    knn = Knn(sample, Params())
    found = drain(knn.predict(queries, 1)).value
    checked = np.arange(9, 1000, 10)
    expected = [reference.vote(row, sample.y, (), 1, Params()) for row in cdist(queries[checked], sample.x)]
    assert found[checked] == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
def test_a_chain_of_near_ties_is_not_one_tie(method):
    x = 1 + 7e-10 * np.arange(40)[:, None]
    sample, ks = Sample.numeric(x, np.arange(40.0) ** 2), np.arange(1, 15)
    found = collected(Knn(sample, Params(), method=method).over_k(np.zeros((1, 1)), ks), 1)
    assert found == pytest.approx(reference.predict(sample, np.zeros((1, 1)), ks, Params()))


@pytest.mark.parametrize(
    "model", [*(Params(scaling=each) for each in Scaling.all() if each != Unscaled()), Params(Mahalanobis())]
)
def test_a_constant_column_adds_nothing_and_a_tiny_one_counts(model):
    sample = random_sample(np.random.default_rng(0), 1000, 2, 0)
    padded = Sample.numeric(np.column_stack([sample.x * [1, 1e-12], np.full(1000, 14.62)]), sample.y)
    plain, other = (drain(Knn(s, model).predict(s.x, 5)).value for s in (sample, padded))
    assert other == pytest.approx(plain)


def test_refusals_name_their_cause():
    sample = random_sample(np.random.default_rng(0), 5, 2, 2, categorical=1)
    with pytest.raises(InputError, match="k is 6, but there are only 5"):
        drain(Knn(sample, Params()).predict(sample.x, 6))
    with pytest.raises(InputError, match="no training points"):
        Knn(sample.take(slice(0)), Params())
    with pytest.raises(InputError, match="needs numeric features"):
        Knn(sample, Params(Mahalanobis()))
    with pytest.raises(InputError, match="at most 1,024 features"):
        Knn(Sample.numeric(np.zeros((3, 1025)), np.zeros(3)), Params(Mahalanobis()))
    with pytest.raises(InputError, match="at least 1"):
        Params(p=0.5)


@given(seeds, st.sampled_from([0, 3]))
def test_many_copies_of_few_points_are_searched_as_few(seed, class_count):
    sample = random_sample(np.random.default_rng(seed), 3000, 2, class_count, levels=4)
    knn, ks = Knn(sample, Params()), np.array([1, 100, 700])
    assert len(knn.search.points) == 16 * max(class_count, 1)
    found = collected(knn.over_k(sample.x[:5], ks), 5)
    assert found == pytest.approx(reference.predict(sample, sample.x[:5], ks, Params()))


@pytest.mark.parametrize("vote_ties", Vote.all())
@pytest.mark.parametrize("class_count", [5, 8])
def test_many_classes_vote_by_the_rules_at_every_k(vote_ties, class_count):
    sample = random_sample(np.random.default_rng(class_count), 90, 2, class_count)
    model, ks = Params(vote_ties=vote_ties), np.arange(1, 71)
    found = collected(Knn(sample.take(slice(70)), model).over_k(sample.x[70:], ks), 20)
    assert np.array_equal(found, reference.predict(sample.take(slice(70)), sample.x[70:], ks, model))


@pytest.mark.parametrize("weights", Weighting.all())
@pytest.mark.parametrize("class_count", [0, 3])
def test_hamming_on_measurements_merges_the_rows_that_match_no_query(weights, class_count):
    sample = random_sample(np.random.default_rng(0), 600, 3, class_count, levels=1500)
    sample.x[:40] = sample.x[40:80]
    model, ks = Params(Hamming(), weights=weights), np.array([1, 2, 3, 30])
    knn, queries = Knn(sample, model), np.vstack([sample.x[:150], sample.x[:150] + np.array([0, 0, 1e-3])])
    assert knn.metric.rarely_matches
    found = collected(knn.over_k(queries, ks), len(queries))
    assert found == pytest.approx(reference.predict(sample, queries, ks, model))
    left_out = collected(knn.left_out(np.arange(len(sample)), ks), len(sample))
    assert left_out == pytest.approx(reference.left_out(sample, ks, model))


@pytest.mark.parametrize("rows", [30, 400])
def test_mahalanobis_on_many_columns_keeps_copies_at_zero_and_near_rows_tied(rows):
    random = np.random.default_rng(rows)
    x = random.integers(2**20, size=(rows, 60)) / 2**10
    step = random.integers(1, 9, size=60) / 2**40
    x[:2] = x[2] + step, x[2] - step
    sample, model = Sample.numeric(x, random.standard_normal(rows)), Params(Mahalanobis())
    why = explain(Knn(sample, model), x[2], 2)
    assert (why.distance[0], why.membership.tolist()) == (0, [1, 0.5, 0.5])
    far = explain(Knn(sample, model), x[5] + 100, 9)
    expected = reference.distances(x, sample.categorical, x[5] + 100, model)
    assert far.distance == pytest.approx(np.sort(expected)[:9], rel=1e-6)
