"""What can be validated: kNN and the baselines, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn, Predicted
from knnstudio.engine.params import Params
from knnstudio.engine.sample import Sample
from knnstudio.engine.tally import Prediction
from knnstudio.engine.validation import baselines
from knnstudio.engine.weights import Weighting


@dataclass(frozen=True)
class Predictor:
    """A learner as functions of a training sample: of new rows, and of its own rows each left out.

    Both yield blocks of predictions with `width` columns, and with class probabilities if it has any.
    """

    width: int
    on_rows: Callable[[Sample, Array], Predicted]
    left_out: Callable[[Sample, Array], Predicted]


def knn_predictor(
    params: Params, ks: Array, weightings: tuple[Weighting, ...] = (), *, probabilities: bool = False
) -> Predictor:
    return Predictor(
        len(ks) * max(1, len(weightings)),
        lambda sample, queries: Knn(sample, params, weightings=weightings).over_k(queries, ks, probabilities),
        lambda sample, rows: Knn(sample, params, weightings=weightings).left_out(rows, ks, probabilities),
    )


def _at_once(predicted: Prediction) -> Predicted:
    yield np.arange(len(predicted.value)), predicted[:, None]


def _linear_left_out(sample: Sample, rows: Array) -> Predicted:
    steps = baselines.Linear(sample).left_out(rows)
    try:
        while next(steps):
            yield rows[:0], Prediction(np.empty((0, 1)))  # nothing yet, but a chance to cancel
    except StopIteration as stop:
        yield from _at_once(Prediction(stop.value))


LINEAR = Predictor(
    1, lambda sample, x: _at_once(Prediction(baselines.Linear(sample).predict(x))), _linear_left_out
)
CONSTANT = Predictor(
    1,
    lambda sample, queries: _at_once(baselines.constant_prediction(sample, len(queries))),
    lambda sample, rows: _at_once(baselines.constant_left_out(sample, rows)),
)
