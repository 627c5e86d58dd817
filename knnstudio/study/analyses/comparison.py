"""Distances × scalings × weights, compared by cross-validation on the same folds."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.params import Metric, Params, Scaling, Weighting
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation.cross_validation import (
    Estimate,
    chosen_ks,
    cross_validate,
    error_of,
    knn_predictor,
    largest_k,
)
from knnstudio.study.analyses.curves import folds_or_reason, k_range
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.data_split import split_rows
from knnstudio.study.numbers import Numbers
from knnstudio.study.study import Study

MOST_QUICKLY_WHITENED = 300


@dataclass(frozen=True, eq=False)
class RankedModel:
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
    """`entries` are ranked, best first. Only the winner meets the test rows, so that they choose nothing."""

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


def comparison_key(study: Study) -> ValidationSetup:
    """Without the settings that are compared, so that adopting one recomputes nothing."""
    metric = Metric.TANGENT if study.allows(Metric.TANGENT) else Metric.EUCLIDEAN  # whether it contends
    return ValidationSetup.of(study).with_model(
        Params(metric, study.model.p, vote_ties=study.model.vote_ties)
    )


def contenders(base: Params, training: Sample) -> list[Params]:
    """One model for each search; the plainest come first, and win ties."""
    categorical, numbers = training.categorical, int((~training.categorical).sum())
    if not numbers:  # every Minkowski distance then ranks rows as Hamming does
        return [replace(base, metric=Metric.HAMMING)]
    if len(categorical) == 1:
        return [base]
    metrics = [Metric.EUCLIDEAN, Metric.MANHATTAN, Metric.CHEBYSHEV]
    scalings = [Scaling.STANDARD, Scaling.NONE, Scaling.MINMAX]
    models = [replace(base, metric=metric, scaling=scaling) for metric in metrics for scaling in scalings]
    if categorical.any() or numbers <= MOST_QUICKLY_WHITENED:
        models.append(replace(base, metric=Metric.HAMMING if categorical.any() else Metric.MAHALANOBIS))
    return [*models, base] if base.metric is Metric.TANGENT else models


def compare(setup: ValidationSetup, k_limit: int | None) -> Steps[Comparison]:
    training = split_rows(setup.split).training
    require_rows(1, len(training))
    folds, notes = folds_or_reason(setup)
    if folds is None:
        raise InputError(notes[0] if notes else "Comparing models needs cross-validation. Choose a scheme.")
    ks = k_range(len(training), k_limit)[: largest_k(training, folds)]
    require_rows(1, len(ks))
    models = contenders(setup.model, training)
    # The other distances have no matrix product to speed them up.
    scored = setup.with_model(replace(setup.model, metric=Metric.MANHATTAN)).rows(len(ks), len(models) / 4)
    entries: list[RankedModel] = []
    for done, model in enumerate(models):
        steps = cross_validate(
            knn_predictor(model, ks, tuple(Weighting)), training, folds, setup.score, scored.training
        )
        both = yield from portion(steps, done / len(models), (done + 1) / len(models))
        for weights, error, band in zip(
            Weighting, np.split(both.error, 2), np.split(both.band, 2), strict=True
        ):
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
