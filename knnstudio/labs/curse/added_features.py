"""Two ways to add features to data: noise, and smooth functions of the real features."""

import math
from collections.abc import Callable

import numpy as np

from knnstudio.data.truths import Random
from knnstudio.engine.arrays import Array

# Radians per standard deviation: the manifold curls, but doesn't fold back on itself.
BEND = 0.6

Padding = Callable[[Array, int, Random], Array]


def irrelevant(x: Array, count: int, random: Random) -> Array:
    """Noise, as widely spread as the narrowest real feature."""
    return x.std(axis=0).min() * random.standard_normal((len(x), count))


def on_manifold(x: Array, count: int, random: Random) -> Array:
    """Features as widely spread, which are smooth functions of the real ones."""
    return manifold_through(x, count, random)(x)


def manifold_through(x: Array, count: int, random: Random) -> Callable[[Array], Array]:
    """The function that gives those features at any place: random cosine waves, scaled to suit `x`."""
    spread = x.std(axis=0)
    slopes, phases = random.normal(0, BEND, (x.shape[1], count)), random.uniform(0, 2 * np.pi, count)

    def waves(places: Array) -> Array:
        return np.cos(places / spread @ slopes + phases)

    height = spread.min() / math.sqrt(waves(x).var(axis=0).mean())
    return lambda places: waves(places) * height
