"""Test error as the training set grows."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from knnstudio.data.generators import truth_of
from knnstudio.data.recipe import Recipe
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Steps
from knnstudio.engine.validation.predictors import LINEAR, Predictor, knn_predictor
from knnstudio.labs.growth import GrowthSettings
from knnstudio.labs.monte_carlo import ErrorCurves, Requests, TruthScorer, repeated, round_numbers, sample_of
from knnstudio.labs.obstacles import k_above, known_recipe, without_truth
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.study import Study

LEAST_N = 10
TEST_POINTS = 600
# The columns of `reference_curves`.
ONE, GROWING, LEAST_SQUARES = range(3)


def obstacle(study: Study) -> Advice | None:
    most = study.labs.growth.largest_n
    return without_truth(study, "This lab needs ever more training points.") or k_above(
        study, most, f"the largest training set has {most:,} points"
    )


def requests(study: Study) -> Requests:
    shared = replace(known_recipe(study), n=0, sample=0), study.model, study.labs.growth, study.labs.seed
    return {"reference": (reference_curves, *shared), "fixed": (fixed_k, *shared, study.k)}


def growing_k(n: int) -> int:
    """It grows while k / n shrinks to 0, which is all that consistency asks."""
    return round(math.sqrt(n))


def reference_curves(
    recipe: Recipe, model: Params, settings: GrowthSettings, seed: int
) -> Steps[ErrorCurves]:
    """The test errors of 1-NN, a growing k and least squares, which don't depend on the study's k."""

    def learners(n: int) -> list[Predictor]:
        return [knn_predictor(model, np.array([1, growing_k(n)])), LINEAR]

    return _curves(recipe, settings, seed, learners, None)


def fixed_k(recipe: Recipe, model: Params, settings: GrowthSettings, seed: int, k: int) -> Steps[ErrorCurves]:
    """On the same rows as `reference_curves`; NaN where n is below k."""
    return _curves(recipe, settings, seed, lambda n: [knn_predictor(model, np.array([k]))] * (k <= n), k)


def _curves(
    recipe: Recipe,
    settings: GrowthSettings,
    seed: int,
    learners: Callable[[int], list[Predictor]],
    k: int | None,
) -> Steps[ErrorCurves]:
    truth, ns = truth_of(recipe), round_numbers(LEAST_N, settings.largest_n)
    trials = np.full((settings.repeats, len(ns), 1 if k else 3), np.nan)

    def trial(repeat: int) -> Steps[None]:
        random = np.random.default_rng([seed, 3, repeat])
        scorer = TruthScorer(truth, truth.draw(TEST_POINTS, random)[0])
        everything = sample_of(truth, *truth.draw(settings.largest_n, random))
        for index, n in enumerate(ns.tolist()):
            errors: list[float] = []
            for learner in learners(n):
                predicted = learner.on_rows(everything.take(slice(n)), scorer.x)
                errors.extend((yield from scorer.errors(predicted)))
            trials[repeat, index, : len(errors)] = errors

    return repeated(settings.repeats, trial, lambda: ErrorCurves.of(truth, ns, trials, k))
