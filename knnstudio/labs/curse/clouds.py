"""One training set with added features, and what they do to one query's neighbours."""

from dataclasses import dataclass

import numpy as np

from knnstudio.data.generators import truth_of
from knnstudio.data.recipe import Recipe
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.explanation import explain
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps
from knnstudio.labs.curse import MOST_FEATURES
from knnstudio.labs.curse.added_features import irrelevant, manifold_through
from knnstudio.labs.monte_carlo import sample_of

# The query is the most central of this many fresh points.
QUERIES = 20
# Of this many waves, the most curved come first, since a nearly flat one would be drawn as a plane.
CANDIDATE_WAVES = 8
MESH_LINES, MESH_VERTICES = 13, 40


@dataclass(frozen=True, eq=False)
class Cloud:
    """Training points and a query in p dimensions, of which the first three are kept, the `real` ones first.

    neighbours: the query's k nearest rows on all p features. kept: how many are so on the real ones too.
    mesh: (lines, vertices, 3) on the manifold, with no lines for noise.
    """

    p: int
    real: int
    x: Array
    y: Array
    classes: tuple[str, ...]
    query: Array
    neighbours: Array
    kept: int
    mesh: Array

    @property
    def k(self) -> int:
        return len(self.neighbours)


def clouds(recipe: Recipe, p: int, model: Params, k: int, seed: int) -> Steps[tuple[Cloud, Cloud]]:
    """The same points with irrelevant features, and on a manifold. A larger p only adds features."""
    require_rows(k, recipe.n)
    truth, n, random = truth_of(recipe), recipe.n, np.random.default_rng([seed, 9])
    x, y = truth.draw(n + QUERIES, random)
    real = x.shape[1]
    query = n + np.linalg.norm((x[n:] - x.mean(axis=0)) / x.std(axis=0), axis=1).argmin()
    noise, waves = irrelevant(x, MOST_FEATURES, random), manifold_through(x, MOST_FEATURES, random)
    heights = waves(x)
    order = np.append(_most_curved_first(x, heights[:, :CANDIDATE_WAVES]), range(CANDIDATE_WAVES, p))
    order = order.astype(int)[: p - real]
    grid = _grid_lines(x.min(axis=0), x.max(axis=0))
    mesh = np.concatenate([grid, waves(grid)[..., order[: 3 - real]]], axis=2)

    def nearest(rows: Array) -> Array:
        return explain(Knn(sample_of(truth, rows[:n], y[:n]), model), rows[query], k).rows[:k]

    true, classes = nearest(x), sample_of(truth, x, y).classes
    found: list[Cloud] = []
    for added, lines in ((noise[:, : p - real], mesh[:0]), (heights[:, order], mesh)):
        yield Progress(len(found) / 2)
        rows = np.hstack([x, added])
        near, drawn = nearest(rows), rows[:, :3].copy()
        kept = len(np.intersect1d(near, true))
        found.append(Cloud(p, real, drawn[:n], y[:n], classes, drawn[query], near, kept, lines))
    return found[0], found[1]


def _most_curved_first(x: Array, heights: Array) -> Array:
    """The columns of `heights`, by how far they are from a linear function of x."""
    linear = np.column_stack([np.ones(len(x)), x])
    return np.argsort(-(heights - linear @ np.linalg.lstsq(linear, heights)[0]).var(axis=0))


def _grid_lines(low: Array, high: Array) -> Array:
    """(lines, vertices, features) over the range of one feature, or across that of two."""
    along = np.linspace(0, 1, MESH_VERTICES)
    if len(low) == 1:
        return low + (high - low) * along[None, :, None]
    lines = np.stack(np.meshgrid(along, np.linspace(0, 1, MESH_LINES)), axis=2)
    return low + (high - low) * np.concatenate([lines, lines[..., ::-1]])
