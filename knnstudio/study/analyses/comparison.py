"""Distances × scalings × weights, compared by cross-validation on the same folds."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.metrics.definitions import Euclidean, Manhattan, Metric
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling, Standard, Unscaled
from knnstudio.engine.validation.cross_validation import chosen_ks, cross_validate, largest_k
from knnstudio.engine.validation.predictors import knn_predictor
from knnstudio.engine.validation.scores import Estimate, error_of
from knnstudio.engine.weights import Uniform, Weighting
from knnstudio.study.analyses.curves import folds_or_reason, k_range
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.data_split import split_rows
from knnstudio.study.numbers import Numbers
from knnstudio.study.study import Study


@dataclass(frozen=True, eq=False)
class RankedModel:
    """One compared model, with its CV error at each k and its best k."""

    model: Params
    cv: Estimate
    best_k: int

    @property
    def error(self) -> float:
        return float(self.cv.error[self.best_k - 1])

    @property
    def band(self) -> float:
        return float(self.cv.band[self.best_k - 1])

    def adopted_by(self, study: Study) -> Study:
        return replace(study, model=self.model, k=self.best_k, picked=self.model)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The compared models, best first. Only the winner is scored on the test rows, so they bias no choice."""

    setup: ValidationSetup
    ks: Array
    entries: tuple[RankedModel, ...]
    sample_note: str
    winner_test_error: float | None = None
    complete: bool = False

    def numbers(self) -> Numbers:
        return [("k", self.ks), *((entry.model.description, entry.cv.error) for entry in self.entries)]

    def ranking(self) -> Numbers:
        models = [entry.model for entry in self.entries]
        return [
            ("Rank", np.arange(len(models)) + 1),
            ("Distance", [model.metric.label for model in models]),
            ("Scaling", [model.scaling.label if model.metric.uses_scaling else "" for model in models]),
            ("Weights", [model.weights.label for model in models]),
            ("Best k", [entry.best_k for entry in self.entries]),
            ("CV error", [entry.error for entry in self.entries]),
            ("±", [entry.band for entry in self.entries]),
        ]


def comparison_key(study: Study) -> tuple[ValidationSetup, bool]:
    """The arguments of `compare`. They omit the compared settings, so adopting a model recomputes nothing."""
    base = replace(study.model, metric=Euclidean(), scaling=Unscaled(), weights=Uniform())
    return replace(ValidationSetup.of(study), model=base), study.images


def candidate_models(base: Params, training: Sample, images: bool) -> list[Params]:
    """The candidate models: each distance and scaling that suits the data. The simplest come first."""
    categorical = training.categorical
    if len(categorical) == 1 and not categorical.any():
        return [base]

    def is_candidate(metric: Metric) -> bool:
        if categorical.all():  # every norm then ranks rows as a count of mismatches does
            return metric.only_matches
        suits = not metric.needs_numbers if categorical.any() else not metric.only_matches
        quick = len(categorical) <= metric.most_compared
        return suits and quick and not metric.takes_p and (images or not metric.needs_images)

    scalings = list(dict.fromkeys([Standard(), *Scaling.all()]))
    return [
        replace(base, metric=metric, scaling=scaling)
        for metric in filter(is_candidate, Metric.all())
        for scaling in (scalings if metric.uses_scaling else [base.scaling])
    ]


def compare(setup: ValidationSetup, images: bool, k_limit: int | None) -> Steps[Comparison]:
    training = split_rows(setup.split).training
    require_rows(1, len(training))
    folds, notes = folds_or_reason(setup)
    if folds is None:
        raise InputError(notes[0] if notes else "Comparing models needs cross-validation. Choose a scheme.")
    ks = k_range(len(training), k_limit)[: largest_k(training, folds)]
    require_rows(1, len(ks))
    models, weightings = candidate_models(setup.model, training, images), tuple(Weighting.all())
    # Budget as for Manhattan, which has no matrix product to speed it up.
    scored = replace(setup, model=replace(setup.model, metric=Manhattan())).rows(len(ks), len(models) / 4)
    entries: list[RankedModel] = []
    for done, model in enumerate(models):
        predictor = knn_predictor(model, ks, weightings)
        steps = cross_validate(predictor, training, folds, setup.score, scored.training)
        found = yield from portion(steps, done / len(models), (done + 1) / len(models))
        errors, bands = (part.reshape(len(weightings), -1) for part in (found.error, found.band))
        for weights, error, band in zip(weightings, errors, bands, strict=True):
            cv = Estimate(error, band)
            entries.append(RankedModel(replace(model, weights=weights), cv, chosen_ks(ks, cv)[0]))
        ranked = sorted(entries, key=lambda entry: float(f"{entry.error:.12g}"))
        comparison = Comparison(setup, ks, tuple(ranked), scored.note)
        yield Progress((done + 1) / len(models), comparison)
    if not len(scored.test):
        return replace(comparison, complete=True)
    winner = comparison.entries[0]
    predicted = Knn(training, winner.model).over_k(scored.test.x, np.array([winner.best_k]))
    test = yield from portion(error_of(predicted, scored.test, setup.score, 1), 1, 1)
    return replace(comparison, winner_test_error=float(test.error[0]), complete=True)
