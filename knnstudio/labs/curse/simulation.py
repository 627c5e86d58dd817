"""The curse of dimensionality, and the way out of it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.generators import truth_of
from knnstudio.data.recipe import Recipe
from knnstudio.data.truths import Random
from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.estimator import require_rows
from knnstudio.engine.metrics.fitted import norm
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.validation.predictors import LINEAR, Predictor, knn_predictor
from knnstudio.labs.curse import CurseView
from knnstudio.labs.curse.added_features import Padding, irrelevant, on_manifold
from knnstudio.labs.curse.clouds import clouds
from knnstudio.labs.monte_carlo import (
    ErrorCurves,
    Requests,
    TruthScorer,
    paced,
    plain_norm,
    repeated,
    round_numbers,
    sample_of,
)
from knnstudio.labs.obstacles import beyond_simulation, known_recipe, without_truth
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.study import Study

CUBE_POINTS, DRAWN_POINTS = 5000, 1000
QUERIES_PER_REPEAT, POINTS_PER_QUERY = 5, 400
RELATIVE_BINS = np.linspace(0, 2.5, 101)
# Beyond this power a few coordinates decide a distance, and the central limit theorem is far off.
LARGEST_FORMULA_POWER = 6
MOST_ROWS = 1000
TEST_POINTS = 250
# The columns of `knn_errors`.
IRRELEVANT, MANIFOLD = range(2)
# The views that fit the study's model to its generator's data.
MODEL_VIEWS = (CurseView.MANIFOLD, CurseView.ERRORS)


def obstacle(study: Study) -> Advice | None:
    if study.labs.curse.view not in MODEL_VIEWS:
        return None
    need = "This view adds features to new training sets."
    return without_truth(study, need) or beyond_simulation(study, MOST_ROWS)


def requests(study: Study) -> Requests:
    own = study.labs.curse
    sweep = Sweep(own.largest_p, own.repeats, study.labs.seed)
    if own.view is CurseView.CUBE:
        return {"cube": (uniform_points, sweep.seed)}
    if own.view is CurseView.EDGES:
        return {"edges": (cube_edges, sweep)}
    if own.view is CurseView.DISTANCES:
        return {"distances": (concentration, sweep, plain_norm(study.model))}
    recipe = replace(known_recipe(study), sample=0)
    if own.view is CurseView.MANIFOLD:
        distance = Params(study.model.metric, study.model.p, study.model.scaling)
        return {"clouds": (clouds, recipe, own.p, distance, study.k, sweep.seed)}
    return {
        "knn": (knn_errors, recipe, sweep, study.model, study.k),
        "linear": (linear_errors, recipe, sweep),
    }


@dataclass(frozen=True)
class Sweep:
    """A simulation over the dimensions up to `largest_p`: its size and seed."""

    largest_p: int
    repeats: int
    seed: int

    def random(self, repeat: int) -> Random:
        return np.random.default_rng([self.seed, 5, repeat])


def edge_formula(share: Array | float, p: Array | float) -> Array:
    return np.power(share, 1 / p)


def uniform_points(seed: int) -> Steps[Array]:
    """Points to draw, in the unit cube of three dimensions around the origin."""
    yield Progress(0.0)
    return np.random.default_rng([seed, 10]).random((DRAWN_POINTS, 3)) - 0.5


def inside_cube(points: Array, share: float, p: int) -> Array:
    """Which points lie in the central cube of this volume, on their first p features."""
    return np.abs(points[:, :p]).max(axis=1) <= edge_formula(share, p) / 2


@dataclass(frozen=True, eq=False)
class CubeEdges:
    """Simulated cubes. edges[i, j] is the mean edge of the central one with j + 1 points, at ps[i]."""

    ps: Array
    edges: Array
    repeats: int

    def holding(self, share: Array | float) -> Array:
        return self.edges[:, np.maximum(np.round(np.multiply(share, CUBE_POINTS)).astype(int), 1) - 1]


def cube_edges(sweep: Sweep) -> Steps[CubeEdges]:
    ps = round_numbers(1, sweep.largest_p)
    sums, done = np.zeros((len(ps), CUBE_POINTS)), 0

    def trial(repeat: int) -> Steps[None]:
        nonlocal done
        random, reach, edges = sweep.random(repeat), np.zeros(CUBE_POINTS), []
        for added in np.diff(ps, prepend=0):
            for part in blocks(added, CUBE_POINTS):
                offsets = random.random((part.stop - part.start, CUBE_POINTS), np.float32) - 0.5
                reach = np.maximum(reach, np.abs(offsets).max(axis=0))  # the Chebyshev distance so far
                yield Progress(0.0)
            edges.append(2 * np.sort(reach))
        sums[:] += edges
        done += 1

    return repeated(sweep.repeats, trial, lambda: CubeEdges(ps, sums / done, done) if done else None)


@dataclass(frozen=True, eq=False)
class Concentration:
    """Distances between uniform points, as multiples of their mean. All arrays have a row for each p.

    nearest, farthest: among one query's points, on average. densities: over RELATIVE_BINS.
    """

    model: Params
    ps: Array
    nearest: Array
    farthest: Array
    sd: Array
    densities: Array

    @property
    def sd_formula(self) -> Array | None:
        """By the delta method, from E|u − v|^q = 2 / ((q + 1)(q + 2)) for uniform u and v."""
        power = self.model.metric.power(self.model.p)
        if power is None or power > LARGEST_FORMULA_POWER:
            return None
        mean, square = (2 / ((q + 1) * (q + 2)) for q in (power, 2 * power))
        return math.sqrt(square - mean**2) / (power * mean * np.sqrt(self.ps))


def concentration(sweep: Sweep, model: Params) -> Steps[Concentration]:
    ps, count = round_numbers(1, sweep.largest_p), QUERIES_PER_REPEAT * sweep.repeats
    distances: list[list[Array]] = []

    def work() -> Steps[None]:
        for query in range(count):
            points = sweep.random(query).random((POINTS_PER_QUERY + 1, sweep.largest_p))
            offsets = points[1:] - points[0]
            distances.append([norm(offsets[:, :p], model.metric.power(model.p) or 2) for p in ps])
            yield Progress((query + 1) / count)

    def summary() -> Concentration:
        relative: Array = np.array(distances).swapaxes(0, 1)
        relative /= relative.mean(axis=(1, 2), keepdims=True)
        counts = np.array([np.histogram(each, RELATIVE_BINS)[0] for each in relative])
        nearest, farthest = relative.min(axis=2).mean(axis=1), relative.max(axis=2).mean(axis=1)
        densities = counts / relative[0].size / np.diff(RELATIVE_BINS)
        return Concentration(model, ps, nearest, farthest, relative.std(axis=(1, 2)), densities)

    return (yield from paced(work(), summary))


def knn_errors(recipe: Recipe, sweep: Sweep, model: Params, k: int) -> Steps[ErrorCurves]:
    require_rows(k, recipe.n)
    return _errors(recipe, sweep, knn_predictor(model, np.array([k])), (irrelevant, on_manifold), k)


def linear_errors(recipe: Recipe, sweep: Sweep) -> Steps[ErrorCurves]:
    """With the same irrelevant features as kNN gets."""
    return _errors(recipe, sweep, LINEAR, (irrelevant,), None)


def _errors(
    recipe: Recipe, sweep: Sweep, learner: Predictor, paddings: tuple[Padding, ...], k: int | None
) -> Steps[ErrorCurves]:
    truth, n = truth_of(recipe), recipe.n
    ps = round_numbers(truth.draw(1, sweep.random(0))[0].shape[1], sweep.largest_p)
    trials = np.full((sweep.repeats, len(ps), len(paddings)), np.nan)

    def trial(repeat: int) -> Steps[None]:
        random = sweep.random(repeat)
        x, y = truth.draw(n + TEST_POINTS, random)
        scorer = TruthScorer(truth, x[n:])
        padded = [np.hstack([x, pad(x, ps[-1] - ps[0], random)]) for pad in paddings]
        for index, p in enumerate(ps):
            for column, wide in enumerate(padded):
                rows = np.ascontiguousarray(wide[:, :p])
                scoring = scorer.errors(learner.on_rows(sample_of(truth, rows[:n], y[:n]), rows[n:]))
                trials[repeat, index, column] = (yield from scoring)[0]

    return repeated(sweep.repeats, trial, lambda: ErrorCurves.of(truth, ps, trials, k))
