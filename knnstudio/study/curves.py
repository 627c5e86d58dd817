"""Train, test and cross-validated error against k, with the baselines on the same rows."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine import linear
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.knn import Predicted, require_rows
from knnstudio.engine.model import VoteTies, Weights
from knnstudio.engine.sample import Sample
from knnstudio.engine.splits import Folds, Scheme
from knnstudio.engine.steps import Progress, Steps, portion
from knnstudio.engine.validation import (
    CONSTANT,
    LINEAR,
    Estimate,
    Predictor,
    chosen_ks,
    cross_validate,
    knn_predictor,
    largest_k,
    scored_rows,
)
from knnstudio.study.numbers import Numbers, padded
from knnstudio.study.problem import fitted, parts_of
from knnstudio.study.scoring import Scored, Scoring
from knnstudio.study.study import is_tiny_table

SMALL_DATA = 500
DEFAULT_K_LIMIT = 100
# From this many cells on, the curves are worth showing one by one.
SLOW_CELLS = 200_000
TINY_TABLE = "With so few rows, all of them train, and cross-validation leaves one out at a time."


@dataclass(frozen=True, eq=False)
class Errors:
    """One value per k, or a single one for a baseline. None where not computed; `cv` may stop early."""

    train: Array | None = None
    test: Array | None = None
    cv: Estimate | None = None

    def at(self, index: int) -> tuple[float, float, float, float]:
        """Train, test, CV and its band; NaN where not computed."""
        columns = (self.train, self.test, *((self.cv.error, self.cv.band) if self.cv else (None, None)))
        train, test, cv, band = (np.nan if c is None or index >= len(c) else float(c[index]) for c in columns)
        return train, test, cv, band


@dataclass(frozen=True, eq=False)
class Curves:
    """floor: the Bayes error or σ², where the truth is known. `notes` say what is missing, and why."""

    scoring: Scoring
    ks: Array
    training_rows: int
    knn: Errors
    linear: Errors = Errors()
    constant: Errors = Errors()
    floor: float | None = None
    best_k: int | None = None
    one_se_k: int | None = None
    could_try_more: bool = False
    sample_note: str = ""
    notes: tuple[str, ...] = ()

    @property
    def error_name(self) -> str:
        return self.scoring.error_name

    @property
    def n_over_k(self) -> Array:
        return self.training_rows / self.ks

    @property
    def zero_training_error(self) -> str:
        """Why the training curve starts at zero, where it does."""
        train, model = self.knn.train, self.scoring.model
        if train is None or train[0] > 1e-20:
            return ""
        if model.weights is Weights.DISTANCE:
            return "Training error is 0: each row is its own neighbour at distance 0, and decides alone."
        if self.ks[0] > 1:
            return ""
        if self.scoring.problem.dataset.classes and model.vote_ties is VoteTies.NEAREST:
            return (
                "Training error is 0 at k = 1 and 2: each row is its own nearest neighbour, and wins a tie."
            )
        return "Training error is 0 at k = 1: each row is its own nearest neighbour."

    def index_of(self, k: int) -> int | None:
        found = np.flatnonzero(self.ks == k)
        return int(found[0]) if len(found) else None

    def numbers(self) -> Numbers:
        count, cv = len(self.ks), self.knn.cv
        columns: Numbers = [
            ("k", self.ks),
            ("train_error", padded(self.knn.train, count)),
            ("test_error", padded(self.knn.test, count)),
            ("cv_error", padded(cv.error if cv else None, count)),
            ("cv_se", padded(cv.band if cv else None, count)),
            ("n_over_k", self.n_over_k),
        ]
        for name, errors in (("linear", self.linear), (self.scoring.constant_name, self.constant)):
            parts = zip(("train", "test", "cv"), errors.at(0), strict=False)
            columns += [(f"{name}_{part}_error", padded(value, count)) for part, value in parts]
        if self.floor is not None:
            columns.append(("bayes_error", padded(self.floor, count)))
        return columns


def k_range(training_rows: int, limit: int | None) -> Array:
    default = training_rows if training_rows <= SMALL_DATA else DEFAULT_K_LIMIT
    return np.arange(1, min(training_rows, limit or default) + 1)


def folds_or_reason(scoring: Scoring) -> tuple[Folds | None, tuple[str, ...]]:
    """Too few rows to cross-validate cost only the CV curve."""
    if scoring.problem.splitting.scheme is Scheme.NONE:
        return None, ()
    try:
        return scoring.problem.folds(), ()
    except InputError as error:
        return None, (str(error),)


def cv_curve(scoring: Scoring, ks: Array, folds: Folds | None, scored: Scored) -> Steps[Estimate | None]:
    """The CV error of each k up to the smallest training fold."""
    training = parts_of(scoring.problem).training
    if folds is None or not (possible := ks[ks <= largest_k(training, folds)]).size:
        return None
    predictor = knn_predictor(scoring.model, possible)
    return (yield from cross_validate(predictor, training, folds, scoring.score, scored.training))


def error_curves(scoring: Scoring, wanted: tuple[int, ...] | int | None = None) -> Steps[Curves]:
    """`wanted` is ascending values of k, or the largest of 1, 2, …; None for the default range."""
    training = parts_of(scoring.problem).training
    ks = np.array(wanted) if isinstance(wanted, tuple) else k_range(len(training), wanted)
    require_rows(int(ks.max(initial=1)), len(training))
    knn, scored = fitted(scoring.problem, scoring.model), scoring.rows(int(ks[-1]))
    folds, notes = folds_or_reason(scoring)
    if training.classes and (training.y == training.y[0]).all():
        notes = ("All training points are of one class, so every k predicts that class.", *notes)
    if scoring.problem.splitting.holdout and not scored.test_total:
        notes = (*notes, "No row could be held out, since every class must keep a training row.")
    if (
        folds
        and folds.of_row is None
        and not scoring.problem.splitting.holdout
        and is_tiny_table(scoring.problem.dataset)
    ):
        notes = (*notes, TINY_TABLE)
    slow = len(training) * len(ks) > SLOW_CELLS

    cv = yield from portion(cv_curve(scoring, ks, folds, scored), 0.0, 0.5)
    curves = Curves(scoring, ks, len(training), Errors(cv=cv), sample_note=scored.note, notes=notes)
    if cv and folds:
        best, one_se = chosen_ks(ks[: len(cv.error)], cv)
        more = best == ks[-1] < largest_k(training, folds)
        curves = replace(curves, best_k=best, one_se_k=one_se, could_try_more=more)
    yield Progress(0.5, curves if slow and cv else None)

    asked = training if scored.training.all() else training.take(scored.training)
    test = yield from portion(_error(knn.over_k(scored.test.x, ks), scored.test, scoring, len(ks)), 0.5, 0.65)
    train = yield from portion(_error(knn.over_k(asked.x, ks), asked, scoring, len(ks)), 0.65, 0.9)
    truth = scoring.problem.truth
    curves = replace(curves, knn=Errors(train, test, cv), floor=truth.least_error if truth else None)
    yield Progress(0.9, curves if slow else None)

    def baseline(predictor: Predictor) -> Steps[Errors]:
        train = yield from _error(predictor.on_rows(training, asked.x), asked, scoring, 1)
        test = None
        if len(scored.test):
            test = yield from _error(predictor.on_rows(training, scored.test.x), scored.test, scoring, 1)
        if folds is None or largest_k(training, folds) < 1:
            return Errors(train, test)
        cv = yield from cross_validate(predictor, training, folds, scoring.score, scored.training)
        return Errors(train, test, cv)

    curves = replace(curves, constant=(yield from portion(baseline(CONSTANT), 0.9, 0.92)))
    if not linear.affordable(training):
        return replace(curves, notes=(*notes, "There are too many columns or levels for a linear baseline."))
    return replace(curves, linear=(yield from portion(baseline(LINEAR), 0.92, 1.0)))


def _error(predicted: Predicted, asked: Sample, scoring: Scoring, width: int) -> Steps[Array | None]:
    if not len(asked):
        return None
    return (yield from scored_rows(predicted, asked, scoring.score, width)).error
