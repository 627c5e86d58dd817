"""The true distributions behind generated data. Each can be sampled, and knows its least possible error."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.maps.plane import Grid

Random = np.random.Generator


@dataclass(frozen=True, eq=False)
class Surface:
    """A regression distribution: y = mean(x) + N(0, noise²), with x uniform from `low` to `high`."""

    mean: Callable[[Array], Array]
    low: tuple[float, ...]
    high: tuple[float, ...]
    noise: float
    class_count = 0

    def draw(self, n: int, random: Random) -> tuple[Array, Array]:
        x = random.uniform(self.low, self.high, (n, len(self.low)))
        return x, self.targets_at(x, random)

    def targets_at(self, x: Array, random: Random) -> Array:
        return self.mean(x) + self.noise * random.standard_normal(len(x))

    @property
    def least_error(self) -> float:
        return self.noise**2


class ClassDistribution:
    """The base of distributions whose classes are equally likely."""

    def posterior(self, x: Array) -> Array:
        """(m, classes): the true probabilities."""
        raise NotImplementedError

    def targets_at(self, x: Array, random: Random) -> Array:
        return (self.posterior(x)[:, :-1].cumsum(axis=1) < random.random((len(x), 1))).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Mixture(ClassDistribution):
    """A Gaussian mixture for each class, with `centres` (classes, m, 2) and a `spread` on each axis."""

    centres: Array
    spread: tuple[float, float]

    @property
    def class_count(self) -> int:
        return len(self.centres)

    def draw(self, n: int, random: Random) -> tuple[Array, Array]:
        y = random.integers(self.class_count, size=n)
        centres = self.centres[y, random.integers(self.centres.shape[1], size=n)]
        return centres + random.standard_normal((n, 2)) * self.spread, y

    def posterior(self, x: Array) -> Array:
        densities = np.empty((len(x), self.class_count))
        centres = self.centres.reshape(-1, 2) / self.spread
        for part in blocks(len(x), len(centres)):
            squares = cdist(centres, x[part] / self.spread, "sqeuclidean")
            # Relative to the nearest centre, so that far from all of them nothing becomes 0 / 0.
            kernels = np.exp(np.maximum(0.5 * (squares.min(axis=0) - squares), -300))
            densities[part] = kernels.reshape(self.class_count, -1, kernels.shape[1]).sum(axis=1).T
        return densities / densities.sum(axis=1, keepdims=True)

    @cached_property
    def least_error(self) -> float:
        """The Bayes error, integrated over the plane."""
        reach = 5 * np.array(self.spread)
        low, high = self.centres.min(axis=(0, 1)) - reach, self.centres.max(axis=(0, 1)) + reach
        grid = Grid(low[0], high[0], low[1], high[1], 400, 400)
        along = grid.places(np.arange(400), np.arange(400))
        # Each Gaussian is the product of one along x and one along y.
        x, y = (
            np.exp(-0.5 * ((along[:, a] - self.centres[..., [a]]) / self.spread[a]) ** 2) for a in range(2)
        )
        densities = np.where(x < 1e-100, 0, x).swapaxes(1, 2) @ np.where(y < 1e-100, 0, y)
        return max(0.0, float(1 - densities.max(axis=0).sum() / densities.sum()))


@dataclass(frozen=True, eq=False)
class Checkerboard(ClassDistribution):
    """Two classes on a board of unit squares, with a share `flipped` of the labels swapped."""

    squares: int
    flipped: float
    class_count = 2

    def draw(self, n: int, random: Random) -> tuple[Array, Array]:
        x = random.uniform(0, self.squares, (n, 2))
        return x, self.targets_at(x, random)

    def posterior(self, x: Array) -> Array:
        colour = np.floor(np.clip(x, 0, self.squares - 0.5)).sum(axis=1) % 2
        return np.where(colour[:, None] == np.arange(2), 1 - self.flipped, self.flipped)

    @property
    def least_error(self) -> float:
        return min(self.flipped, 1 - self.flipped)


Truth = Surface | Mixture | Checkerboard
