"""How much a shuffle moves the cross-validation curve. The lab's other view is in `splits`."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import require_rows
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Steps, portion
from knnstudio.engine.validation.cross_validation import chosen_ks, cross_validate, largest_k
from knnstudio.engine.validation.predictors import knn_predictor
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import SUBSAMPLE_PARTS, Scheme, Splitting
from knnstudio.labs.folds import FoldsView
from knnstudio.labs.folds.splits import one_split, split_errors
from knnstudio.labs.monte_carlo import Requests, paced
from knnstudio.labs.obstacles import k_above, training_rows, without_rows
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.projection import CanvasSpec
from knnstudio.study.data_split import DataSplit
from knnstudio.study.study import Study

# Hundreds of cross-validations are run, so larger data is sampled.
MOST_SHUFFLED_ROWS = 2000
USUAL_REPEATS = 5
MOST_REPEATS = 20
LARGEST_K = 100


def obstacle(study: Study) -> Advice | None:
    def use(text: str, action: str, scheme: Scheme) -> Advice:
        return Advice(text, action, lambda s: s.with_setting("splitting.scheme", scheme))

    if too_few := without_rows(study, 2):
        return too_few
    splitting, rows = DataSplit.of(study).splitting, training_rows(study)
    if splitting.scheme is Scheme.NONE:
        return use("Cross-validation is switched off.", f"Use {splitting.folds} folds", Scheme.FOLDS)
    part_counts = {Scheme.FOLDS: splitting.folds, Scheme.SUBSAMPLE: SUBSAMPLE_PARTS}
    if rows < (parts := part_counts.get(splitting.scheme, max(1, rows))):
        return use(f"{rows} rows can't be cut into {parts} parts.", "Leave one out", Scheme.LEAVE_ONE_OUT)
    if study.labs.folds.view is FoldsView.SHUFFLES:
        return None
    # Splits by groups may leave fewer rows still, which the analysis then says.
    left = max(1, rows - math.ceil(rows / parts))
    return k_above(study, left, f"a split leaves only {left:,} rows to train on")


def requests(study: Study) -> Requests:
    split, own = DataSplit.of(study), study.labs.folds
    if own.view is FoldsView.SPLITS:
        return {
            "split": (one_split, split, CanvasSpec.of(study), study.k, own.split),
            "errors": (split_errors, ValidationSetup.of(study), study.k),
        }
    repeats = min(split.splitting.repeats, MOST_REPEATS) if split.splitting.repeats > 1 else USUAL_REPEATS
    # Every scheme is run, so the study's own stays out of the request.
    split = replace(split, splitting=replace(split.splitting, scheme=Scheme.FOLDS, repeats=repeats))
    return {"shuffles": (reshuffle, split, study.model, ValidationSetup.of(study).score, own.shuffles)}


@dataclass(frozen=True, eq=False)
class SchemeCurves:
    """One scheme's CV curves (shuffles, ks) and the k that each chooses. Leave-one-out has one curve."""

    splitting: Splitting
    curves: Array
    chosen: Array

    @property
    def name(self) -> str:
        scheme, folds, repeats = self.splitting.scheme, self.splitting.folds, self.splitting.repeats
        if scheme is not Scheme.FOLDS:
            return scheme.label
        return f"{folds} folds" + f" × {repeats}" * (repeats > 1)

    @property
    def ks(self) -> Array:
        return np.arange(1, self.curves.shape[1] + 1)

    @property
    def mean(self) -> Array:
        return self.curves.mean(axis=0)

    @property
    def sd(self) -> Array:
        """The curve's standard deviation from one shuffle to the next."""
        return self.curves.std(axis=0, ddof=min(1, len(self.curves) - 1))


@dataclass(frozen=True, eq=False)
class ShuffleResults:
    """The CV curves of many shuffles, under each scheme that `rows` rows are enough for."""

    schemes: tuple[SchemeCurves, ...]
    rows: int

    def under(self, splitting: Splitting) -> SchemeCurves:
        """The scheme most like this one."""
        same = [each for each in self.schemes if each.splitting.scheme is splitting.scheme] or self.schemes
        return same[-1] if splitting.repeats > 1 else same[0]


def reshuffle(split: DataSplit, model: Params, score: Score, shuffles: int) -> Steps[ShuffleResults]:
    """Cross-validate under many seeds, on the same training rows, although a seed also picks the hold-out."""
    splitter = split.splitter()
    left_out = splitter.held_out
    if (training := int((~left_out).sum())) > MOST_SHUFFLED_ROWS:
        left_out = left_out | ~splitter.sampled(MOST_SHUFFLED_ROWS * len(left_out) // training)
    dataset = split.dataset.without(np.flatnonzero(left_out)).with_new_fold_keys()
    require_rows(1, len(dataset))
    sample, repeated = split.sample(dataset.x, dataset.y), replace(split.splitting, holdout=0)
    once = replace(repeated, repeats=1)
    others = (replace(once, scheme=scheme) for scheme in (Scheme.SUBSAMPLE, Scheme.LEAVE_ONE_OUT))
    wanted = [once, repeated, *others]
    found: dict[Splitting, list[tuple[Array, int]]] = {splitting: [] for splitting in wanted}
    seeds = np.random.default_rng([repeated.seed, 4]).integers(2**31, size=shuffles).tolist()

    def work() -> Steps[None]:
        for index, seed in enumerate(seeds):
            for splitting in wanted[:-1] if index else wanted:
                try:
                    folds = DataSplit(dataset, split.features, replace(splitting, seed=seed)).folds()
                except InputError:
                    if splitting.scheme is Scheme.LEAVE_ONE_OUT:  # which needs the fewest rows
                        raise
                    continue
                ks = np.arange(1, min(LARGEST_K, largest_k(sample, folds)) + 1)
                validating = cross_validate(knn_predictor(model, ks), sample, folds, score)
                estimate = yield from portion(validating, index / shuffles, index / shuffles)
                found[splitting].append((estimate.error, chosen_ks(ks, estimate)[0]))

    def summary() -> ShuffleResults | None:
        schemes = []
        for splitting, runs in found.items():
            if runs:
                curves, chosen = zip(*runs, strict=True)
                shortest = min(map(len, curves))  # groups make folds of other sizes each time
                schemes.append(
                    SchemeCurves(splitting, np.array([c[:shortest] for c in curves]), np.array(chosen))
                )
        return ShuffleResults(tuple(schemes), len(sample)) if schemes else None

    return (yield from paced(work(), summary))
