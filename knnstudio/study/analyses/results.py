"""The predictions of kNN and the baselines at one k, on the same folds and the same test rows."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import gathered, require_rows
from knnstudio.engine.progress import Steps, portion
from knnstudio.engine.tally import Prediction
from knnstudio.engine.validation import baselines
from knnstudio.engine.validation.cross_validation import largest_k, out_of_fold
from knnstudio.engine.validation.predictors import CONSTANT, LINEAR, knn_predictor
from knnstudio.engine.validation.scores import Confusion, measures
from knnstudio.study.analyses.curves import folds_or_reason
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.data_split import split_rows
from knnstudio.study.numbers import Numbers, labelled


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The predictions and scores of several models on the same rows; kNN's come first."""

    on: str
    classes: tuple[str, ...]
    actual: Array
    models: tuple[str, ...]
    predicted: tuple[Array, ...]
    measures: tuple[dict[str, float], ...]
    confusion: Confusion | None

    @classmethod
    def of(
        cls, on: str, classes: tuple[str, ...], actual: Array, predicted: dict[str, Prediction]
    ) -> "Evaluation":
        values = tuple(each.value for each in predicted.values())
        scores = tuple(measures(actual, each, len(classes)) for each in predicted.values())
        confusion = Confusion.of(actual, values[0], len(classes)) if classes else None
        return cls(on, classes, actual, tuple(predicted), values, scores, confusion)

    def numbers(self) -> Numbers:
        if self.confusion is None:
            return [("actual", self.actual), ("predicted", self.predicted[0])]
        actual, predicted = np.indices(self.confusion.counts.shape).reshape(2, -1)
        return [
            ("actual", labelled(actual, self.classes)),
            ("predicted", labelled(predicted, self.classes)),
            ("rows", self.confusion.counts.ravel()),
        ]

    def by_class(self) -> Numbers:
        assert self.confusion
        return [
            ("Class", self.classes),
            ("Rows", self.confusion.counts.sum(axis=1)),
            ("Precision", self.confusion.precision),
            ("Recall", self.confusion.recall),
        ]

    def by_model(self) -> Numbers:
        scores = {name: [each[name] for each in self.measures] for name in self.measures[0]}
        return [("Model", self.models), *scores.items()]


@dataclass(frozen=True, eq=False)
class Results:
    """The evaluations at one k, by cross-validation and on the test rows."""

    k: int
    target: str
    cv: Evaluation | None
    test: Evaluation | None
    sample_note: str


def results(setup: ValidationSetup, k: int) -> Steps[Results]:
    training, scored = split_rows(setup.split).training, setup.rows(k)
    require_rows(k, len(training))
    predictors = {f"kNN, k = {k:,}": knn_predictor(setup.model, np.array([k]), probabilities=True)}
    if baselines.affordable(training):
        predictors["Linear"] = LINEAR
    predictors[setup.constant_name.capitalize()] = CONSTANT
    folds, notes = folds_or_reason(setup)
    if folds and k > largest_k(training, folds):
        folds, notes = None, (f"k is {k:,}, more than the smallest training fold has.",)
    if folds is None and not len(scored.test):
        raise InputError(" ".join([*notes, "Evaluating a model needs cross-validation or test rows."]))

    on_folds, on_test = {}, {}
    stretches = (0, 0.8), (0.8, 0.95), (0.95, 1)
    for (name, predictor), (start, end) in zip(predictors.items(), stretches, strict=False):
        middle = 0.3 * start + 0.7 * end
        if folds:
            steps = out_of_fold(predictor, training, folds, scored.training)
            rows, on_folds[name] = yield from portion(steps, start, middle)
        if len(scored.test):
            predicted = predictor.on_rows(training, scored.test.x)
            on_test[name] = yield from portion(gathered(predicted, len(scored.test)), middle, end)
    if folds and setup.leaving_out_upsets_majority:
        on_folds[setup.constant_name.capitalize()] = baselines.constant_prediction(training, len(rows))
    return Results(
        k,
        setup.split.dataset.target,
        Evaluation.of("Cross-validation", training.classes, training.y[rows], on_folds) if folds else None,
        Evaluation.of("Test rows", training.classes, scored.test.y, on_test) if on_test else None,
        scored.note,
    )
