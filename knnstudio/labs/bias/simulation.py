"""Bias and variance, from fits to many training sets.

What is fitted is a list of responses: the target; with two classes, the second one's probability; with
more, each one's. Squared errors are summed over them, which for classes is the Brier score.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from knnstudio.data.generators import generate, truth_of
from knnstudio.data.recipe import Recipe
from knnstudio.data.truths import Random, Surface, Truth
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps import contours
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.quadtree import prediction_map
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.sample import Sample
from knnstudio.labs.bias import BiasView
from knnstudio.labs.monte_carlo import Requests, ks_up_to, largest_k, paced, sample_of
from knnstudio.labs.obstacles import beyond_simulation, known_recipe, without_truth
from knnstudio.labs.smoother import Smoother
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.study import Study

MOST_ROWS = 10_000
LINE_POINTS, PLANE_POINTS = 200, 400
LINE_CELLS, MAP_SIDE, BOUNDARY_SIDE = 300, 52, 192
FAN_LINES, FAN_BOUNDARIES = 25, 12
SHOWN_POINTS = 300
BINS = 30


def obstacle(study: Study) -> Advice | None:
    need = "Bias is the gap to the truth, and variance shows only across many training sets."
    return without_truth(study, need) or beyond_simulation(study, MOST_ROWS)


def requests(study: Study) -> Requests:
    recipe, own = known_recipe(study), study.labs.bias
    experiment = Experiment(recipe, study.model, own.sets, own.fixed_x, study.labs.seed)
    requests: Requests = {"spread": (spread, experiment, study.k)}
    if own.view is BiasView.TRADEOFF:
        requests["tradeoff"] = tradeoff, experiment, largest_k(recipe.n, study.k)
    return requests


@dataclass(frozen=True)
class Experiment:
    """A series of training sets, and their model. With `fixed_x`, all have the x of the recipe's sample."""

    recipe: Recipe
    model: Params
    sets: int
    fixed_x: bool
    seed: int

    def random(self, purpose: int) -> Random:
        return np.random.default_rng([self.seed, self.recipe.population, self.recipe.sample, 7, purpose])

    def training_sets(self) -> Iterator[tuple[Sample, Smoother]]:
        truth, n, random = truth_of(self.recipe), self.recipe.n, self.random(0)
        fixed = generate(self.recipe).x if self.fixed_x else None
        smoother = None
        for _ in range(self.sets):
            rows = truth.draw(n, random) if fixed is None else (fixed, truth.targets_at(fixed, random))
            sample = sample_of(truth, *rows)
            if fixed is None or smoother is None:
                smoother = Smoother(sample, self.model)
            yield sample, smoother


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """The error's parts at each k, averaged over x. `measured` is the error on fresh targets.

    often_tied: the nearest neighbour is tied at many x, so that more than k points are averaged.
    """

    experiment: Experiment
    sets: int
    ks: Array
    noise: float
    bias_squared: Array
    variance: Array
    measured: Array
    often_tied: bool

    @property
    def total(self) -> Array:
        return self.noise + self.bias_squared + self.variance

    @property
    def noise_over_k(self) -> Array:
        return self.noise / self.ks


@dataclass(frozen=True, eq=False)
class PointPredictions:
    """The predictions at one place, as a histogram. `label` is the class whose probability they are."""

    place: Array
    label: int | None
    truth: float
    mean: float
    variance: float
    edges: Array
    counts: Array

    def normal_counts(self, variance: float) -> tuple[Array, Array]:
        """The histogram's outline, were the predictions normal with this variance."""
        scores = np.linspace(-4, 4, 81)
        area, sd = self.counts.sum() * (self.edges[1] - self.edges[0]), math.sqrt(variance)
        return self.mean + sd * scores, area * np.exp(-(scores**2) / 2) / (sd * math.sqrt(2 * math.pi))


@dataclass(frozen=True, eq=False)
class GridFits:
    """The fits at one k, on the m cells of a grid that has a single row for one feature.

    fits: (sets, m, responses). truth, mean: (m, responses). bias_squared, variance: (m,).
    For classes, instability (m,) is the share of sets that disagree with the commonest prediction, and
    boundaries are the first sets', the mean fit's and Bayes's. `first` is some of the first training set.
    """

    experiment: Experiment
    k: int
    grid: Grid
    first: Sample
    fits: Array
    truth: Array
    mean: Array
    bias_squared: Array
    variance: Array
    instability: Array | None = None
    boundaries: tuple[Array, Array, Array] | None = None

    @property
    def noise_over_k(self) -> float | None:
        return None if self.first.classes else self.experiment.recipe.noise**2 / self.k

    def cell(self, across: float, up: float) -> tuple[int, int]:
        """The row and column at these shares of the grid."""
        rows, columns = self.grid.rows, self.grid.columns
        return min(int(up * rows), rows - 1), min(int(across * columns), columns - 1)

    def point(self, across: float, up: float) -> PointPredictions:
        row, column = self.cell(across, up)
        cell = row * self.grid.columns + column
        response = int(self.truth[cell].argmax())
        fits, truth = self.fits[:, cell, response].astype(float), float(self.truth[cell, response])
        if self.first.classes:
            # A whole number of votes to a bin, or the histogram would have teeth.
            votes = math.ceil(self.k / BINS)
            edges = (np.arange(0, self.k + votes + 1, votes) - 0.5) / self.k
            edges = edges if self.k >= 5 else (np.arange(14) - 0.5) / 12
        else:
            reach = max(2 * self.experiment.recipe.noise, 1.02 * np.abs(fits - truth).max(), 1e-3)
            edges = truth + np.linspace(-reach, reach, 2 * BINS)
        label = {0: None, 2: 1}.get(len(self.first.classes), response)
        place, counts = self.grid.places(np.array(column), np.array(row)), np.histogram(fits, edges)[0]
        return PointPredictions(
            place, label, truth, float(fits.mean()), float(fits.var(ddof=1)), edges, counts
        )


class _Moments:
    """Running sums of errors, whose first axis is the responses."""

    def __init__(self, *shape: int) -> None:
        self.count, self._sums, self._squares = 0, np.zeros(shape), np.zeros(shape)

    def add(self, errors: Array) -> None:
        self.count += 1
        self._sums += errors
        self._squares += errors**2

    @property
    def bias(self) -> Array:
        return self._sums / self.count

    def parts(self) -> tuple[Array, Array]:
        """Bias² and variance, both unbiased: the mean's own variance would otherwise pass for bias."""
        variance = np.maximum(self._squares - self._sums * self.bias, 0).sum(axis=0) / (self.count - 1)
        return (self.bias**2).sum(axis=0) - variance / self.count, variance


def tradeoff(experiment: Experiment, most_k: int) -> Steps[Tradeoff]:
    truth, ks, random = truth_of(experiment.recipe), ks_up_to(most_k), experiment.random(1)
    x = typical_points(truth, random)
    best = _expected(truth, x)
    noise = truth.noise**2 if isinstance(truth, Surface) else float((best * (1 - best)).sum(axis=0).mean())
    moments, measured = _Moments(*best.shape, len(ks)), np.zeros(len(ks))
    tied = np.zeros(len(x), bool)

    def work() -> Steps[None]:
        errors = np.empty((*best.shape, len(ks)))
        for sample, smoother in experiment.training_sets():
            responses = _responses(sample)
            for rows, found in smoother.neighbours(x, most_k):
                if not moments.count:
                    tied[rows] = found.has_ties(1)
                for index, response in enumerate(responses):
                    errors[index, rows] = smoother.means(found, response, ks) - best[index, rows, None]
                yield Progress(moments.count / experiment.sets)
            moments.add(errors)
            errors -= (_responses(sample_of(truth, x, truth.targets_at(x, random))) - best)[..., None]
            measured[:] += np.einsum("rmk,rmk->k", errors, errors) / len(x)

    def summary() -> Tradeoff | None:
        if moments.count < 2:
            return None
        bias_squared, variance = (np.maximum(part.mean(axis=0), 0) for part in moments.parts())
        parts = noise, bias_squared, variance, measured / moments.count
        return Tradeoff(experiment, moments.count, ks, *parts, often_tied=bool(tied.mean() > 0.1))

    return (yield from paced(work(), summary))


def spread(experiment: Experiment, k: int) -> Steps[GridFits]:
    truth = truth_of(experiment.recipe)
    grid = _frame(truth)
    x = grid.centres()[:, : 1 if grid.rows == 1 else 2]
    best, ks = _expected(truth, x), np.array([k])
    fits = np.empty((experiment.sets, *best.T.shape), np.float32)
    moments, chosen = _Moments(*best.shape), np.zeros((len(x), truth.class_count), int)
    firsts: list[Sample] = []
    fan: list[Array] = []

    def work() -> Steps[None]:
        fitted, winners = np.empty(best.shape), np.empty(len(x), np.intp)
        for sample, smoother in experiment.training_sets():
            responses, done = _responses(sample), moments.count / experiment.sets
            firsts[:] = firsts or [sample.take(slice(SHOWN_POINTS))]
            for rows, found in smoother.neighbours(x, k):
                fitted[:, rows] = [smoother.means(found, response, ks)[:, 0] for response in responses]
                if sample.classes:
                    winners[rows] = smoother.winners(found, sample, k)
                yield Progress(done)
            fits[moments.count] = fitted.T
            moments.add(fitted - best)
            if sample.classes:
                chosen[np.arange(len(x)), winners] += 1
                if len(fan) < FAN_BOUNDARIES:
                    fan.append((yield from portion(_boundary(sample, experiment.model, k, grid), done, done)))

    def summary() -> GridFits | None:
        if moments.count < 2:
            return None
        mean, (bias_squared, variance) = (best + moments.bias).T, moments.parts()
        instability = boundaries = None
        if truth.class_count:
            instability = 1 - chosen.max(axis=1) / moments.count
            scores = mean if truth.class_count > 2 else np.hstack([1 - mean, mean])
            boundaries = np.concatenate(fan), contours.decision_boundary(scores, grid), _bayes_boundary(truth)
        parts = np.maximum(bias_squared, 0), variance, instability, boundaries
        return GridFits(experiment, k, grid, firsts[0], fits[: moments.count], best.T, mean, *parts)

    return (yield from paced(work(), summary))


def typical_points(truth: Truth, random: Random) -> Array:
    """Points to average over: evenly spaced on a line, or else a draw that is stratified by the truth."""
    if isinstance(truth, Surface) and len(truth.low) == 1:
        steps = np.arange(LINE_POINTS)[:, None] + 0.5
        return truth.low + np.subtract(truth.high, truth.low) * steps / LINE_POINTS
    x = truth.draw(9 * PLANE_POINTS, random)[0]
    return x[np.argsort(_expected(truth, x).max(axis=0))[4::9]]


def _expected(truth: Truth, x: Array) -> Array:
    """(responses, m): their true means."""
    if isinstance(truth, Surface):
        return truth.mean(x)[None]
    return truth.posterior(x).T[truth.class_count == 2 :]


def _responses(sample: Sample) -> Array:
    """(responses, n)."""
    count = len(sample.classes)
    return (sample.y == np.arange(count == 2, count)[:, None]).astype(float) if count else sample.y[None]


def _frame(truth: Truth, side: int = MAP_SIDE) -> Grid:
    if not isinstance(truth, Surface):
        x = truth.draw(4000, np.random.default_rng(0))[0]
        low, high = np.quantile(x, [0.001, 0.999], axis=0).tolist()
    elif len(truth.low) == 1:
        return Grid(truth.low[0], truth.high[0], 0, 1, LINE_CELLS, 1)
    else:
        low, high = truth.low, truth.high
    return Grid(low[0], high[0], low[1], high[1], side, side)


def _boundary(sample: Sample, model: Params, k: int, grid: Grid) -> Steps[Array]:
    fine = Grid(grid.left, grid.right, grid.bottom, grid.top, BOUNDARY_SIDE, BOUNDARY_SIDE)
    found = yield from prediction_map(Knn(sample, model), k, Plane.along((0, 1), np.zeros(2)), fine)
    return contours.borders(found.value, fine)


@lru_cache(maxsize=2)
def _bayes_boundary(truth: Truth) -> Array:
    assert not isinstance(truth, Surface)
    grid = _frame(truth, 2 * MAP_SIDE)
    return contours.decision_boundary(truth.posterior(grid.centres()), grid)
