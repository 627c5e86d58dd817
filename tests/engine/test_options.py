"""Options that claim no property get right answers from the plain paths. These have no names."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.explanation import explain
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.quadtree import prediction_map
from knnstudio.engine.maps.slices import reduced
from knnstudio.engine.metrics.definitions import Metric
from knnstudio.engine.params import OPTIONS, Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.voting import Vote
from knnstudio.engine.weights import Weighting
from tests import reference
from tests.samples import collected, models, random_sample, seeds


class Canberra(Metric):
    def between(self, queries, points):
        return (np.abs(queries - points) / (1 + np.abs(queries) + np.abs(points))).sum(axis=-1)


class Tricube(Weighting):
    depends_on_k = True

    def weigh(self, distance):
        return (1 - distance**3) ** 3


class Decaying(Weighting):
    def weigh(self, distance):
        return 1 / (1 + distance)


class Balanced(Vote):
    def class_factors(self, sizes):
        return 1 / np.maximum(sizes, 1)


def canberra(x, categorical, query, model):
    rows, asked = reference.scaled(x, x, model), reference.scaled(x, query[None], model)[0]
    return np.array(
        [sum(abs(u - v) / (1 + abs(u) + abs(v)) for u, v in zip(row, asked, strict=True)) for row in rows]
    )


UNREGISTERED = [
    ("metric", Canberra(), reference.METRICS, canberra),
    ("weights", Tricube(), reference.WEIGHTINGS, lambda d, h: (1 - (d / h) ** 3) ** 3),
    ("weights", Decaying(), reference.WEIGHTINGS, lambda d, h: 1 / (1 + d)),
    (
        "vote_ties",
        Balanced(),
        reference.VOTES,
        lambda place, weight, nearest, share: (weight / share, -place),
    ),
]


@settings(max_examples=60)
@given(seeds, models, st.sampled_from(UNREGISTERED))
def test_a_bare_definition_is_enough_for_curves_maps_and_explanations(seed, model, unregistered):
    field, option, table, definition = unregistered
    random, model = np.random.default_rng(seed), replace(model, **{field: option})
    sample = random_sample(random, 70, 2, random.choice([0, 2, 6]), random.choice([None, 9]))
    knn, ks = Knn(sample, model), np.arange(1, 31, 2)
    (left, bottom), (right, top) = sample.x.min(axis=0), sample.x.max(axis=0)
    grid = Grid(left, right, bottom, top, 41, 37)
    queries = grid.centres()[::97]
    curve = collected(knn.over_k(queries, ks), len(queries))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(option), "name", "unregistered", raising=False)
        patch.setitem(table, "unregistered", definition)
        assert curve == pytest.approx(reference.predict(sample, queries, ks, model), abs=1e-7)
        left_out = collected(knn.left_out(np.arange(len(sample)), ks[:3]), len(sample))
        assert left_out == pytest.approx(reference.left_out(sample, ks[:3], model), abs=1e-7)
    flat, plane = reduced(knn, Plane.along((0, 1), np.zeros(2)))
    pixels = drain(prediction_map(flat, 5, plane, grid)).value.ravel()
    assert pixels == pytest.approx(drain(knn.predict(grid.centres(), 5)).value, abs=1e-8)
    assert explain(knn, queries[0], 5).value == pytest.approx(curve[0, 2])


def test_equal_weight_is_no_tie_where_the_classes_count_differently():
    sample = Sample.numeric(np.array([[0.0], [1], [9]]), np.array([0, 1, 0]), ("a", "b"))
    why = explain(Knn(sample, Params(vote_ties=Balanced())), np.zeros(1), 2)
    assert (why.value, why.votes.tolist(), len(why.tied_classes)) == (1, [0.5, 0.5], 0)


@pytest.mark.parametrize("kind", OPTIONS.values())
def test_each_option_is_found_by_its_name_and_describes_itself(kind):
    options = kind.all()
    assert [kind.named(str(option)) for option in options] == options
    assert (
        len({option.label for option in options})
        == len({option.summary for option in options})
        == len(options)
    )
    with pytest.raises(InputError, match=f"called “nope”. Choose from {options[0]}, "):
        kind.named("nope")


@given(seeds, models)
def test_a_used_model_can_be_pickled(seed, model):
    sample = random_sample(np.random.default_rng(seed), 40, 3, 2)
    knn = Knn(sample, model)
    before = drain(knn.predict(sample.x + 0.1, 3)).value
    assert (drain(pickle.loads(pickle.dumps(knn)).predict(sample.x + 0.1, 3)).value == before).all()
