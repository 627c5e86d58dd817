"""Test error as the training set grows. The lab's other views are in `bound` and `linear`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.generators import truth_of
from knnstudio.data.recipe import Recipe
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Steps
from knnstudio.engine.validation.predictors import LINEAR, Predictor, knn_predictor
from knnstudio.labs.growth import GrowthView
from knnstudio.labs.growth.bound import errors_by_p
from knnstudio.labs.growth.linear import both_fits, linear_truth
from knnstudio.labs.monte_carlo import ErrorCurves, Requests, TruthScorer, repeated, round_numbers, sample_of
from knnstudio.labs.obstacles import (
    beyond_simulation,
    k_above,
    known_recipe,
    without_truth,
    without_two_classes,
)
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.study import Study

LEAST_N = 10
TEST_POINTS = 600
MOST_DRAWN_ROWS = 10_000
# The columns of `reference_curves`.
ONE, GROWING, LEAST_SQUARES = range(3)


def obstacle(study: Study) -> Advice | None:
    view, most = study.labs.growth.view, study.labs.growth.largest_n
    if unknown := without_truth(study, "This lab needs ever more training points."):
        return unknown
    if view is GrowthView.LINEAR:
        return beyond_simulation(study, MOST_DRAWN_ROWS)
    if view is GrowthView.BOUND:
        return without_two_classes(study, "2p(1 − p) is the error of 1-NN between two classes.")
    return k_above(study, most, f"the largest training set has {most:,} points")


def requests(study: Study) -> Requests:
    recipe, model, own, seed = known_recipe(study), study.model, study.labs.growth, study.labs.seed
    if own.view is GrowthView.LINEAR:
        recipe = replace(recipe, sample=recipe.sample + seed)
        recipes = {"straight": linear_truth(recipe, bool(study.dataset.classes)), "own": recipe}
        return {name: (both_fits, each, model, study.k) for name, each in recipes.items()}
    recipe = replace(recipe, n=0, sample=0)
    shared = recipe, model, Sizes(own.largest_n, own.repeats), seed
    requests: Requests = {"reference": (reference_curves, *shared)}
    if own.view is GrowthView.BOUND:
        return {"by_p": (errors_by_p, recipe, model, own.largest_n, seed)} | requests
    return requests | {"fixed": (fixed_k, *shared, study.k)}


@dataclass(frozen=True)
class Sizes:
    """Where the curves end, and how many training sets of each size they average."""

    largest_n: int
    repeats: int


def growing_k(n: int) -> int:
    """It grows while k / n shrinks to 0, which is all that consistency asks."""
    return round(math.sqrt(n))


def reference_curves(recipe: Recipe, model: Params, sizes: Sizes, seed: int) -> Steps[ErrorCurves]:
    """The test errors of 1-NN, a growing k and least squares, which don't depend on the study's k."""

    def learners(n: int) -> list[Predictor]:
        return [knn_predictor(model, np.array([1, growing_k(n)])), LINEAR]

    return _curves(recipe, sizes, seed, learners, None)


def fixed_k(recipe: Recipe, model: Params, sizes: Sizes, seed: int, k: int) -> Steps[ErrorCurves]:
    """On the same rows as `reference_curves`; NaN where n is below k."""
    return _curves(recipe, sizes, seed, lambda n: [knn_predictor(model, np.array([k]))] * (k <= n), k)


def _curves(
    recipe: Recipe,
    sizes: Sizes,
    seed: int,
    learners: Callable[[int], list[Predictor]],
    k: int | None,
) -> Steps[ErrorCurves]:
    truth, ns = truth_of(recipe), round_numbers(LEAST_N, sizes.largest_n)
    trials = np.full((sizes.repeats, len(ns), 1 if k else 3), np.nan)

    def trial(repeat: int) -> Steps[None]:
        random = np.random.default_rng([seed, 3, repeat])
        scorer = TruthScorer(truth, truth.draw(TEST_POINTS, random)[0])
        everything = sample_of(truth, *truth.draw(sizes.largest_n, random))
        for index, n in enumerate(ns.tolist()):
            errors: list[float] = []
            for learner in learners(n):
                predicted = learner.on_rows(everything.take(slice(n)), scorer.x)
                errors.extend((yield from scorer.errors(predicted)))
            trials[repeat, index, : len(errors)] = errors

    return repeated(sizes.repeats, trial, lambda: ErrorCurves.of(truth, ns, trials, k))
