"""The written arithmetic, done as a calculator would do it, against the engine."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from knnstudio.data.dataset import Column, Dataset
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.metrics.definitions import Metric, Minkowski
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.scaling import Scaling
from knnstudio.engine.weights import Weighting
from knnstudio.labs.hand import simulation
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.study import Study
from tests.awkward import AWKWARD
from tests.labs.common import results
from tests.tables import patients, study_of, written

METRICS = [metric for metric in Metric.all() if not metric.needs_images and metric.power(3) is not None]
GRID = np.array([(a, b) for a in range(4) for b in range(-1, 3)] + [(1, 1)], float)


def calculated(text):
    text = re.sub(r"\[(.*?) ≠ (.*?)\]", lambda match: str(int(match[1] != match[2])), text)
    text = re.sub(r"\|(.*?)\|", r"abs(\1)", text)
    text = re.sub(
        "[⁰¹²³⁴-⁹]+", lambda match: "^" + match[0].translate(str.maketrans("⁰¹²³⁴⁵", "012345")), text
    )
    for sign, python in {"−": "-", "×": "*", "√": "sqrt", "^": "**", "%": "/100"}.items():
        text = text.replace(sign, python)
    return eval(text, {"sqrt": math.sqrt, "exp": math.exp, "max": lambda *terms: max(terms)})


def assert_sides(text, value):
    for side in text.split(" = "):
        assert calculated(side) == pytest.approx(value, rel=0.005, abs=1e-12 * (value == 0)), text


def checked(study, query=()):
    """The working, once every line of it has been compared with a model fitted afresh."""
    working = results(simulation.requests(study.with_setting("labs.hand.query", query)))["working"]
    training, asked = split_rows(DataSplit.of(study)).training, working.probe.query[None]
    knn = Knn(training, study.model)
    points = knn.metric.points[None].copy()
    distances = knn.metric.reported(knn.metric.between(knn.metric.prepare(asked)[:, None], points))[0]
    for row, distance in enumerate(distances):
        assert_sides(f"{working.arithmetic[row]} = {working.distance_texts[row]}", distance)
        assert_sides(working.weight_texts[row], working.weight[row])
    assert (np.diff(distances[working.order]) >= -1e-9 * distances.max()).all()
    assert working.membership.sum() == pytest.approx(study.k)
    predicted = drain(knn.predict(asked, study.k, probabilities=bool(training.classes)))
    if training.classes:
        assert working.tally[0][0] == training.classes[predicted.value[0]]
        for name, votes, share in working.tally:
            probability = predicted.probabilities[0, training.classes.index(name)]
            assert_sides(votes, probability * working.weight.sum())
            assert_sides(share, probability)
    else:
        assert_sides(working.tally[0][1], working.weight.sum())
        assert_sides(working.tally[1][1], predicted.value[0])
    return working


def on_the_grid(classes=(), k=3, **model):
    y = np.arange(len(GRID)) % 3 if classes else 2 * GRID[:, 0] + np.arange(len(GRID)) / 7 + 1
    dataset = Dataset.of("Grid", (Column("a"), Column("b")), GRID, "y", y, classes)
    return replace(Study.of(dataset), k=k, model=Params(**model))


@pytest.mark.parametrize("scaling", Scaling.all(), ids=str)
@pytest.mark.parametrize("metric", METRICS, ids=str)
def test_every_distance_is_written_as_it_is_measured(metric, scaling, tmp_path):
    table = study_of(written(patients(30), tmp_path / "patients.csv"))
    table = table.with_features((0, 1, 2)) if metric.needs_numbers else table
    for query in ((41.5, None, -3, 1), ()):
        checked(replace(table, model=Params(metric, scaling=scaling)), query)
    checked(on_the_grid(metric=metric, scaling=scaling), (0, 0))


@pytest.mark.parametrize("classes", [(), ("c", "a", "b")])
@pytest.mark.parametrize("weights", Weighting.all(), ids=str)
def test_every_weighting_adds_up_to_the_prediction_through_ties_and_exact_matches(weights, classes):
    for query in ((1, 1), (1.5, 0.5), (0.3, 1.9)):
        for k in (1, 3, 6):
            checked(on_the_grid(classes, k, weights=weights, metric=Minkowski(), p=1.5), query)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_is_written_out_or_has_an_obstacle_that_can_be_cleared(name):
    study = AWKWARD[name]
    for _ in range(2):
        study = obstacle.fix(study) if (obstacle := simulation.obstacle(study)) else study
    checked(replace(study, k=1))


def test_the_plain_case_reads_as_on_a_blackboard():
    working = checked(on_the_grid(("a", "b", "c"), k=3), (1.5, 0))
    assert (working.arithmetic[0], working.distance_texts[0]) == ("√((1.5 − 0)² + (0 − (−1))²)", "1.8")
    assert working.rank[working.order[:8]].tolist() == [1, 1, 3, 3, 3, 3, 3, 8]
    assert [working.weight_texts[row] for row in working.order[:8]] == ["1", "1", *["1/5"] * 5, "0"]


def test_a_near_miss_does_not_look_like_a_tie():
    working = checked(on_the_grid(k=1), (0.50001, -1))
    assert [working.distance_texts[row] for row in working.order[:2]] == ["0.49999", "0.50001"]


def test_a_query_too_large_to_measure_is_refused():
    with pytest.raises(InputError, match="doesn't fit"):
        checked(on_the_grid(), (1e300, 0))
