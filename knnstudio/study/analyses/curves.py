"""Train, test and cross-validated error against k, with the baselines on the same rows."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Predicted, require_rows
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation import baselines
from knnstudio.engine.validation.cross_validation import chosen_ks, cross_validate, largest_k
from knnstudio.engine.validation.predictors import CONSTANT, LINEAR, Predictor, knn_predictor
from knnstudio.engine.validation.scores import Estimate, error_of
from knnstudio.engine.validation.splits import Folds, Scheme
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.data_split import fitted, split_rows
from knnstudio.study.numbers import Numbers, padded
from knnstudio.study.study import is_tiny_table

SMALL_DATA = 500
DEFAULT_K_LIMIT = 100
# From this many cells on, the curves are worth showing one by one.
SLOW_CELLS = 200_000
TINY_TABLE = "With so few rows, all of them train, and cross-validation leaves one out at a time."


@dataclass(frozen=True, eq=False)
class Errors:
    """A model's train, test and CV errors: one for each k, or one for a baseline. `cv` may stop early."""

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
    """The errors of kNN against k, and those of the baselines.

    floor: the Bayes error or σ², where the true distribution is known. notes: what is missing, and why.
    """

    setup: ValidationSetup
    ks: Array
    training_rows: int
    knn: Errors
    linear: Errors = Errors()
    constant: Errors = Errors()
    floor: float | None = None
    best_k: int | None = None
    one_se_k: int | None = None
    could_try_more: bool = False
    majority_is_upset: bool = False
    sample_note: str = ""
    notes: tuple[str, ...] = ()

    @property
    def error_name(self) -> str:
        return self.setup.error_name

    @property
    def n_over_k(self) -> Array:
        return self.training_rows / self.ks

    @property
    def zero_training_error(self) -> str:
        """Why the training curve starts at zero, where it does."""
        train, model = self.knn.train, self.setup.model
        if train is None or train[0] > 1e-20:
            return ""
        if model.weights.interpolates:
            return "Training error is 0: each row is its own neighbour at distance 0, and decides alone."
        if self.ks[0] > 1:
            return ""
        nearest_wins = model.vote_ties.uses_nearest or not model.weights.is_uniform
        if len(train) > 1 and train[1] == 0 and nearest_wins:
            return "Training error is 0 at k = 1 and 2: each row is its own nearest neighbour, and wins."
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
        for name, errors in (("linear", self.linear), (self.setup.constant_name, self.constant)):
            parts = zip(("train", "test", "cv"), errors.at(0), strict=False)
            columns += [(f"{name}_{part}_error", padded(value, count)) for part, value in parts]
        if self.floor is not None:
            columns.append(("bayes_error", padded(self.floor, count)))
        return columns


def k_range(training_rows: int, limit: int | None) -> Array:
    default = training_rows if training_rows <= SMALL_DATA else DEFAULT_K_LIMIT
    return np.arange(1, min(training_rows, limit or default) + 1)


def folds_or_reason(setup: ValidationSetup) -> tuple[Folds | None, tuple[str, ...]]:
    """The folds, or None and a note on why there are too few rows for them."""
    if setup.split.splitting.scheme is Scheme.NONE:
        return None, ()
    try:
        return setup.split.folds(), ()
    except InputError as error:
        return None, (str(error),)


def error_curves(setup: ValidationSetup, wanted: tuple[int, ...] | int | None = None) -> Steps[Curves]:
    """The errors at `wanted`: ascending values of k, the largest of 1, 2, …, or None for the default."""
    training = split_rows(setup.split).training
    ks = np.array(wanted) if isinstance(wanted, tuple) else k_range(len(training), wanted)
    require_rows(int(ks.max(initial=1)), len(training))
    knn, scored = fitted(setup.split, setup.model), setup.rows(int(ks[-1]))
    folds, notes = folds_or_reason(setup)
    if training.classes and (training.y == training.y[0]).all():
        notes = ("All training points are of one class, so every k predicts that class.", *notes)
    if setup.split.splitting.holdout and not scored.test_total:
        notes = (*notes, "No row could be held out, since every class must keep a training row.")
    leaves_one_out = folds is not None and folds.of_row is None
    if leaves_one_out and not setup.split.splitting.holdout and is_tiny_table(setup.split.dataset):
        notes = (*notes, TINY_TABLE)
    slow = len(training) * len(ks) > SLOW_CELLS

    # Cross-validation can go up to the size of the smallest training fold.
    most = largest_k(training, folds) if folds else 0
    cv, cv_ks = None, ks[ks <= most]
    curves = Curves(setup, ks, len(training), Errors(), sample_note=scored.note, notes=notes)
    if folds and len(cv_ks):
        predictor = knn_predictor(setup.model, cv_ks)
        steps = cross_validate(predictor, training, folds, setup.score, scored.training)
        cv = yield from portion(steps, 0.0, 0.5)
        best, one_se = chosen_ks(cv_ks, cv)
        more = best == ks[-1] < most
        curves = replace(curves, knn=Errors(cv=cv), best_k=best, one_se_k=one_se, could_try_more=more)
    yield Progress(0.5, curves if slow and cv else None)

    rows = training if scored.training.all() else training.take(scored.training)
    test = yield from portion(_error(knn.over_k(scored.test.x, ks), scored.test, setup, len(ks)), 0.5, 0.65)
    train = yield from portion(_error(knn.over_k(rows.x, ks), rows, setup, len(ks)), 0.65, 0.9)
    truth = setup.split.truth
    curves = replace(curves, knn=Errors(train, test, cv), floor=truth.least_error if truth else None)
    yield Progress(0.9, curves if slow else None)

    def baseline(predictor: Predictor) -> Steps[Errors]:
        train = yield from _error(predictor.on_rows(training, rows.x), rows, setup, 1)
        test = None
        if len(scored.test):
            test = yield from _error(predictor.on_rows(training, scored.test.x), scored.test, setup, 1)
        if folds is None or most < 1:
            return Errors(train, test)
        cv = yield from cross_validate(predictor, training, folds, setup.score, scored.training)
        return Errors(train, test, cv)

    constant = yield from portion(baseline(CONSTANT), 0.9, 0.92)
    curves = replace(curves, constant=constant, majority_is_upset=setup.leaving_out_upsets_majority)
    if not baselines.affordable(training):
        return replace(curves, notes=(*notes, "There are too many columns or levels for a linear baseline."))
    return replace(curves, linear=(yield from portion(baseline(LINEAR), 0.92, 1.0)))


def _error(predicted: Predicted, rows: Sample, setup: ValidationSetup, width: int) -> Steps[Array | None]:
    if not len(rows):
        return None
    return (yield from error_of(predicted, rows, setup.score, width)).error
