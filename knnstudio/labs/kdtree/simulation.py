"""A kd-tree of the study's training rows, and one search in it."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.contours import NO_LINES, neighbourhood
from knnstudio.engine.maps.plane import Plane
from knnstudio.engine.metrics.fitted import Norm
from knnstudio.engine.progress import Progress, Steps
from knnstudio.labs import obstacles
from knnstudio.labs.kdtree import KdtreeView
from knnstudio.labs.kdtree.tree import Cell, Visit, build, search
from knnstudio.labs.monte_carlo import Requests
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.canvas.projection import CanvasSpec, projection_of
from knnstudio.study.canvas.scene import MARGIN
from knnstudio.study.data_split import DataSplit
from knnstudio.study.study import Study

MOST_ROWS = 1000
VISITS_AT_A_TIME = 100


@dataclass(frozen=True, eq=False)
class Tree:
    """The cells of a kd-tree, with the metric that holds its points, and the features' names."""

    names: tuple[str, ...]
    metric: Norm
    cells: tuple[Cell, ...]

    @property
    def points(self) -> Array:
        return self.metric.training

    @cached_property
    def splits(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.lesser is not None]


@dataclass(frozen=True, eq=False)
class Search:
    """The `visits` that a search has made so far, of `length` in all."""

    tree: Tree
    query: Array
    k: int
    visits: tuple[Visit, ...]
    length: int

    def after(self, steps: int) -> "Search":
        return replace(self, visits=self.visits[:steps])

    def cells(self, *, pruned: bool) -> list[Cell]:
        return [self.tree.cells[visit.cell] for visit in self.visits if visit.pruned == pruned]

    def rows(self, *, pruned: bool) -> Array:
        return np.concatenate([np.empty(0, np.intp), *(cell.rows for cell in self.cells(pruned=pruned))])

    @property
    def best(self) -> Array:
        return self.visits[-1].best if self.visits else np.empty(0, np.intp)

    @property
    def radius(self) -> float:
        return self.visits[-1].radius if self.visits else np.inf

    @property
    def ball(self) -> Array:
        if self.radius == np.inf:
            return NO_LINES
        return neighbourhood(self.tree.metric, Plane.along((0, 1), np.zeros(2)), self.query, self.radius)


def obstacle(study: Study) -> Advice | None:
    if reason := obstacles.outside_the_plane(study) or obstacles.too_many_rows(study, MOST_ROWS, 200):
        return reason
    if not study.model.metric.is_norm:
        text = f"This lab needs a Minkowski distance, and not {study.model.metric.label}."
        return obstacles.needs_euclidean(text)
    searching = study.labs.kdtree.view is KdtreeView.SEARCH
    return obstacles.without_rows(study, 1) or (obstacles.k_above_rows(study) if searching else None)


def requests(study: Study) -> Requests:
    settings = study.labs.kdtree
    spec = CanvasSpec(DataSplit.of(study).without_folds(), study.model, study.features, False, None)
    if settings.view is KdtreeView.BUILD:
        return {"tree": (grown, spec, settings.leaf_size)}
    return {"search": (searched, spec, settings.leaf_size, study.k, (settings.across, settings.up))}


def grown(spec: CanvasSpec, leaf_size: int) -> Steps[Tree]:
    yield Progress(0.0)
    return _tree(spec, leaf_size)


def searched(spec: CanvasSpec, leaf_size: int, k: int, shares: tuple[float, float]) -> Steps[Search]:
    tree, visits = (yield from grown(spec, leaf_size)), []
    low, high = tree.cells[0].box
    query = low + (high - low) * shares
    for visit in search(tree.cells, tree.metric, query, k):
        visits.append(visit)
        if len(visits) % VISITS_AT_A_TIME == 0:
            yield Progress(len(visits) / len(tree.cells))
    return Search(tree, query, k, tuple(visits), len(visits))


@lru_cache(maxsize=2)
def _tree(spec: CanvasSpec, leaf_size: int) -> Tree:
    metric = projection_of(spec).knn.metric
    assert isinstance(metric, Norm)
    low, high = metric.training.min(axis=0), metric.training.max(axis=0)
    margin = np.where(high > low, MARGIN * (high - low), np.maximum(1.0, MARGIN * np.abs(high)))
    cells = build(metric, np.array([low - margin, high + margin]), leaf_size)
    return Tree(tuple(column.name for column in spec.split.columns), metric, cells)
