"""A textbook kd-tree that records its work. The engine's own is SciPy's, which can't be watched."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.metrics.fitted import Norm
from knnstudio.engine.neighbours import SLACK, TIE


@dataclass(frozen=True, eq=False)
class Cell:
    """A `box` (low and high corner) with its `rows`. Unless it is a leaf, it is cut on `axis` at `cut`.

    The cells are listed level by level, so the j-th split makes those at 2j + 1 and 2j + 2. `lesser` is the
    first of those.
    """

    box: Array
    rows: Array
    depth: int
    axis: int = 0
    cut: float = 0.0
    lesser: int | None = None


@dataclass(frozen=True, eq=False)
class Visit:
    """One step of a search: a cell is pruned, or a leaf's rows are measured.

    gap: from the query to the cell. best: the k nearest rows so far, with their ties.
    radius: the distance of the k-th of them; infinite until k have been measured.
    checks: how many gaps the search has worked out so far.
    """

    cell: int
    pruned: bool
    gap: float
    best: Array
    radius: float
    checks: int


def build(metric: Norm, box: Array, leaf_size: int) -> tuple[Cell, ...]:
    """Cut cells at the median of their most spread feature, down to `leaf_size` rows or to equal ones."""
    x, cells = metric.training, []
    waiting = [(box, np.arange(len(x)), 0)]
    for box, rows, depth in waiting:
        spread = np.ptp(metric.points[rows], axis=0) * metric.scale
        if len(rows) <= leaf_size or not spread.any():
            cells.append(Cell(box, rows, depth))
            continue
        axis = int(spread.argmax())
        values, counts = np.unique(x[rows, axis], return_counts=True)
        last = np.abs(np.cumsum(counts)[:-1] - len(rows) / 2).argmin()  # equal values stay together
        cut, below = float(values[last : last + 2].mean()), x[rows, axis] <= values[last]
        cells.append(Cell(box, rows, depth, axis, cut, len(waiting)))
        lesser, greater = box.copy(), box.copy()
        lesser[1, axis] = greater[0, axis] = cut
        waiting += [(lesser, rows[below], depth + 1), (greater, rows[~below], depth + 1)]
    return tuple(cells)


def search(cells: tuple[Cell, ...], metric: Norm, query: Array, k: int) -> Iterator[Visit]:
    """Depth first, and the query's side first. A cell wholly beyond the k-th best so far is pruned."""
    asked = metric.embed(query[None])
    best, distances, radius, checks = np.empty(0, np.intp), np.empty(0), np.inf, 0
    waiting: list[tuple[int, float | None]] = [(0, 0.0)]
    while waiting:
        index, gap = waiting.pop()
        cell = cells[index]
        if gap is None:
            gap, checks = (
                float(metric.lengths(metric.embed(query.clip(*cell.box)[None]) - asked)[0]),
                checks + 1,
            )
        if gap > radius * SLACK:
            yield Visit(index, True, gap, best, radius, checks)
        elif cell.lesser is not None:
            side = int(query[cell.axis] > cell.cut)
            waiting += [(cell.lesser + 1 - side, None), (cell.lesser + side, gap)]  # the near side is as near
        else:
            best = np.append(best, cell.rows)
            distances = np.append(distances, metric.lengths(metric.points[cell.rows] - asked))
            radius = float(np.sort(distances)[k - 1]) if len(best) >= k else np.inf
            kept = distances * (1 - TIE) <= radius
            best, distances = best[kept], distances[kept]
            yield Visit(index, False, gap, best, radius, checks)
