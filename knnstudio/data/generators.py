"""Seeded synthetic data. A new generator is one entry in GENERATORS."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from knnstudio.data.dataset import Column, Dataset, Rows, class_name
from knnstudio.data.recipe import Recipe
from knnstudio.data.truths import Checkerboard, Mixture, Random, Surface, Truth
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps

TEST_ROWS = 10_000
MAX_ROWS = 1_000_000
# Curved classes are chains of this many Gaussians, which makes their Bayes rule exact.
ALONG = np.linspace(0, 1, 120)


@dataclass(frozen=True)
class Generator:
    """A kind of synthetic data.

    truth: builds the true distribution from a recipe and the random numbers of its `population` seed.
    noise: the least, default and greatest noise.
    """

    label: str
    summary: str
    truth: Callable[[Recipe, Random], Truth]
    noise: tuple[float, float, float]
    noise_means: str = "The standard deviation of the noise"
    features: tuple[str, ...] = ("x1", "x2")
    random_truth: bool = False
    class_counts: tuple[int, int] | None = None
    first_population: int = 0


def _curve(label: str, summary: str, mean: Callable[[Array], Array], end: float, noise: float) -> Generator:
    def truth(recipe: Recipe, _: Random) -> Truth:
        return Surface(lambda x: mean(x[:, 0]), (0.0,), (end,), recipe.noise)

    return Generator(label, summary, truth, (0.0, noise, 5.0), features=("x",))


def _chains(label: str, summary: str, chains: list[Array], noise: float) -> Generator:
    """Classes along curves, each given as complex numbers."""
    centres = np.stack([np.real(chains), np.imag(chains)], axis=-1)
    return Generator(label, summary, lambda r, _: Mixture(centres, (r.noise, r.noise)), (0.02, noise, 1.0))


def _hills(recipe: Recipe, _: Random) -> Truth:
    return Surface(lambda x: 2 * np.sin(x[:, 0]) * np.cos(x[:, 1]), (-3.0, -3.0), (3.0, 3.0), recipe.noise)


def _mixture(recipe: Recipe, random: Random) -> Truth:
    return Mixture(np.eye(2)[:, None, :] + random.standard_normal((2, 10, 2)), (recipe.noise, recipe.noise))


def _blobs(recipe: Recipe, random: Random) -> Truth:
    count = recipe.class_count
    angles = 2 * np.pi * (np.arange(count) / count + random.random())
    ring = (1.1 + 0.28 * count) * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return Mixture((ring + random.normal(0, 0.45, (count, 2)))[:, None, :], (recipe.noise, recipe.noise))


def _unequal_scales(recipe: Recipe, _: Random) -> Truth:
    centres = np.array([[[48_000, 1.62]], [[52_000, 1.80]]])
    return Mixture(centres, (15_000 * recipe.noise, 0.07 * recipe.noise))


_SPIRAL = np.sqrt(0.02 + ALONG) * np.exp(3j * np.pi * np.sqrt(0.02 + ALONG)) * 2

GENERATORS: dict[str, Generator] = {
    "mixture": Generator(
        "Two-class mixture",
        "Each class is a mixture of ten Gaussians with random centres.",
        _mixture,
        (0.05, 0.2**0.5, 2.0),
        random_truth=True,
        first_population=1972,  # a Bayes error near the textbook's 0.21, and a clear U in the test error
    ),
    "blobs": Generator(
        "Blobs", "One Gaussian per class.", _blobs, (0.05, 1.0, 4.0), random_truth=True, class_counts=(2, 8)
    ),
    "moons": _chains(
        "Moons",
        "Two interleaved half circles.",
        [np.exp(1j * np.pi * ALONG), 1 + 0.5j - np.exp(1j * np.pi * ALONG)],
        0.25,
    ),
    "circles": _chains(
        "Circles",
        "One ring inside another: no line can separate them.",
        [radius * np.exp(2j * np.pi * ALONG[:-1]) for radius in (1.0, 0.5)],
        0.16,
    ),
    "spirals": _chains("Spirals", "Two arms that wind around each other.", [_SPIRAL, -_SPIRAL], 0.16),
    "checkerboard": Generator(
        "Checkerboard",
        "A 4 × 4 board with some labels flipped.",
        lambda recipe, _: Checkerboard(4, recipe.noise),
        (0.0, 0.05, 0.5),
        noise_means="The share of labels that are flipped",
    ),
    "scales": Generator(
        "Unequal scales",
        "Height tells the classes apart, but income has the large numbers.",
        _unequal_scales,
        (0.1, 1.0, 3.0),
        noise_means="The spread of each class, relative to the default",
        features=("income", "height"),
    ),
    "sine": _curve("Sine", "y = 2 sin x + noise.", lambda x: 2 * np.sin(x), 2 * np.pi, 1.0),
    "step": _curve("Step", "A jump from −1 to 1.", lambda x: np.where(x < 0.5, -1.0, 1.0), 1.0, 0.5),
    "linear": _curve("Line", "y = 1 + 3x + noise: the linear model is right.", lambda x: 1 + 3 * x, 1.0, 0.5),
    "chirp": _curve(
        "Varying frequency",
        "A wave that quickens, so that no one k suits all of it.",
        lambda x: 2 * np.sin(12 * np.pi * x**3),
        1.0,
        0.5,
    ),
    "hills": Generator("Hills (2D)", "y = 2 sin x1 cos x2 + noise.", _hills, (0.0, 0.5, 5.0)),
}


def default_recipe(generator: str) -> Recipe:
    if generator not in GENERATORS:
        raise InputError(f"There is no generator called “{generator}”. Choose from {', '.join(GENERATORS)}.")
    entry = GENERATORS[generator]
    return Recipe(generator, 200, entry.noise[1], 3 if entry.class_counts else 2, entry.first_population)


def check_recipe(recipe: Recipe, features: int, classes: int) -> None:
    """Refuse a saved recipe that is out of range, or can't give this many features and classes."""
    default_recipe(recipe.generator)
    entry = GENERATORS[recipe.generator]
    fewest, most = entry.class_counts or (2, 2)
    in_range = 1 <= recipe.n <= MAX_ROWS and entry.noise[0] <= recipe.noise <= entry.noise[2]
    if in_range and fewest <= recipe.class_count <= most and min(recipe.population, recipe.sample) >= 0:
        known = truth_of(recipe).class_count
        if len(entry.features) == features and known <= classes and bool(known) == bool(classes):
            return
    raise InputError("Its generator's settings are not valid.")


def truth_of(recipe: Recipe) -> Truth:
    return _truth(replace(recipe, n=0, sample=0))


@lru_cache(maxsize=16)
def _truth(recipe: Recipe) -> Truth:
    return GENERATORS[recipe.generator].truth(recipe, np.random.default_rng([recipe.population, 0]))


def generate(recipe: Recipe) -> Dataset:
    entry, truth = GENERATORS[recipe.generator], truth_of(recipe)
    x, y = truth.draw(recipe.n, np.random.default_rng([recipe.population, 1, recipe.sample]))
    test = truth.draw(TEST_ROWS, np.random.default_rng([recipe.population, 2, recipe.sample]))
    dataset = _dataset(entry.label, entry.features, x, y, truth.class_count)
    return replace(dataset, recipe=recipe, test=Rows("fresh test rows", *test))


def generating(recipe: Recipe) -> Steps[Dataset]:
    yield Progress(0.0)
    return generate(recipe)


def blank(*, classification: bool) -> Dataset:
    features = ("x1", "x2") if classification else ("x",)
    class_count = 2 if classification else 0
    return _dataset("Drawing", features, np.empty((0, len(features))), np.empty(0), class_count)


def _dataset(name: str, features: tuple[str, ...], x: Array, y: Array, class_count: int) -> Dataset:
    classes = tuple(class_name(index) for index in range(class_count))
    return Dataset.of(name, tuple(map(Column, features)), x, "class" if classes else "y", y, classes)
