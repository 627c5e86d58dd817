"""The prediction at every pixel of a plane, exactly, by a quadtree of tiles.

No distance changes by more than a tile's radius r within the tile. So a tile whose winner leads by
more than 2r is filled at once. Other tiles are quartered until the points nearest their centre can
serve all their pixels. What that leaves in doubt gets an ordinary prediction.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from knnstudio.engine.arrays import Array, blocks, freeze
from knnstudio.engine.estimator import Knn, require_rows
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.tile_bounds import Candidates, TileBounds
from knnstudio.engine.maps.tile_votes import MAX_POWER, TileVoter
from knnstudio.engine.metrics.fitted import Norm
from knnstudio.engine.parallel import in_parallel, strides, threads_for
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.search.indexed import IndexedSearch

LARGEST_TILE = 32
# A tile shares its candidates once they reach this many radii beyond its k-th neighbour.
ROOM = 1.1
# By a tile's size, how many times the usual number of candidates cost less than quartering it.
WIDEST = {16: 1.0, 8: 3.0, 4: 8.0, 2: 4.0}
BATCH_CELLS, SECONDS_PER_CANDIDATE = 100_000, 3e-8
# With more features than this, embedding each pixel at every level costs more than it saves.
MOST_EMBEDDED = 8
QUARTERS = np.array([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]])


@dataclass(frozen=True, eq=False)
class Map:
    """Predictions on a grid. value: (rows, columns). confidence: the greatest probability, if asked for."""

    grid: Grid
    value: Array
    confidence: Array | None = None

    def __post_init__(self) -> None:
        freeze(self.value, *([] if self.confidence is None else [self.confidence]))


def prediction_map(knn: Knn, k: int, plane: Plane, grid: Grid, *, confidence: bool = False) -> Steps[Map]:
    """For a slice through many features, pass `reduced(knn, plane)`."""
    require_rows(k, len(knn.sample))
    return _Painter(knn, k, plane, grid, confidence and bool(knn.sample.classes)).paint()


class _Painter:
    """One map in the making, padded to whole tiles."""

    def __init__(self, knn: Knn, k: int, plane: Plane, grid: Grid, confidence: bool) -> None:
        self._knn, self._k, self._plane, self._grid = knn, k, plane, grid
        shape = [-(-side // LARGEST_TILE) * LARGEST_TILE for side in (grid.rows, grid.columns)]
        self._value = np.zeros(shape, knn.targets.dtype)
        self._confidence = np.ones(shape) if confidence else None
        self._doubtful = np.zeros(shape, bool)
        self._done = 0
        # Weights and probabilities change within a tile unless all k neighbours are of one class.
        by_majority = knn.params.weights.is_uniform and bool(knn.vote and knn.vote.is_plurality)
        self._unanimous = confidence or not by_majority
        self._largest_shared = 16 if self._unanimous else 8

    def paint(self) -> Steps[Map]:
        search, grid = self._knn.search, self._grid
        if isinstance(search, IndexedSearch) and self._has_bounds(search.metric) and grid.rows > 1:
            yield from self._descend(search)
        else:
            self._doubtful[:] = True
        visible = np.s_[: grid.rows, : grid.columns]
        row, column = np.divmod(np.flatnonzero(self._doubtful[visible]), grid.columns)
        self._done = self._value.size - len(row)
        for part in blocks(len(row), len(self._plane.origin)):
            yield from self._predict(column[part], row[part])
        confidence = None if self._confidence is None else self._confidence[visible]
        return Map(grid, self._value[visible], confidence)

    def _has_bounds(self, metric: Norm) -> bool:
        """Whether distances change gradually across the plane, and can be measured by tile."""
        affordable = metric.embedding is None or len(self._plane.origin) <= MOST_EMBEDDED
        return affordable and not metric.nominal.any() and not MAX_POWER < metric.power < math.inf

    def _descend(self, search: IndexedSearch) -> Steps[None]:
        bounds, size, metric = TileBounds(self._knn, search, self._k), LARGEST_TILE, search.metric
        voter = TileVoter(self._knn, metric, self._k, self._confidence is not None)
        # Each tile's row, column and number of candidates.
        tiles = np.indices([side // size for side in self._value.shape]).reshape(2, -1).T
        tiles = np.column_stack([tiles, np.full(len(tiles), bounds.usual_width)])
        while len(tiles) and size > 1:
            alike = [tiles[tiles[:, 2] == width] for width in np.unique(tiles[:, 2])]
            cost = max(1, size**2 // 32) if size <= self._largest_shared else 1
            batches = [
                batch
                for each in alike
                for batch in np.array_split(
                    each, np.clip(each[:, 2].sum() * cost // BATCH_CELLS, 1, len(each))
                )
            ]
            parents, threads = [], threads_for(SECONDS_PER_CANDIDATE * cost * tiles[:, 2].sum())
            settle = partial(map, partial(self._settle, metric, bounds, voter, size))
            for asked, left in in_parallel(settle, strides(batches, threads), threads):
                parents.append(left)
                self._done += (asked - len(left)) * size**2
                yield self._progress()
            tiles = (np.concatenate(parents)[:, None] * (2, 2, 1) + QUARTERS).reshape(-1, 3)
            size //= 2
            tiles = tiles[(tiles[:, :2] * size < (self._grid.rows, self._grid.columns)).all(axis=1)]
        self._doubtful[tiles[:, 0], tiles[:, 1]] = True

    def _pixels(self, metric: Norm, tiles: Array, size: int) -> tuple[Array, Array]:
        """The tiles' centres as points, and the scaled offsets of their pixels from there."""

        def points_at(cells: Array) -> Array:
            return metric.embed(self._plane.rows_at(self._grid.places(cells[:, 1], cells[:, 0])))

        middles = tiles[:, :2] * size + (size - 1) / 2
        centres, shifts = points_at(middles), np.indices((size, size)).reshape(2, -1).T - (size - 1) / 2
        if metric.embedding is None:  # all tiles are alike
            steps = metric.differences(self._plane.axes * np.array(self._grid.cell)[:, None])
            return centres, (shifts[:, 1:] * steps[0] + shifts[:, :1] * steps[1])[None]
        pixels = points_at((middles[:, None] + shifts).reshape(-1, 2)).reshape(len(tiles), size**2, -1)
        return centres, metric.differences(pixels - centres[:, None])

    def _settle(
        self, metric: Norm, bounds: TileBounds, voter: TileVoter, size: int, tiles: Array
    ) -> tuple[int, Array]:
        """Paint what can be. Return how many tiles came, and those to quarter, with their next widths."""
        candidates = bounds.around(*self._pixels(metric, tiles, size), int(tiles[0, 2]))
        unsettled = np.ones(len(tiles), bool)
        if self._knn.vote:
            winner, proven = bounds.proven(self._knn.vote, candidates, unanimous=self._unanimous)
            unsettled = ~proven
            _tiled(self._value, size)[*tiles[~unsettled, :2].T] = winner[~unsettled, None, None]
        if size <= self._largest_shared:
            roomy = candidates.horizon - candidates.kth > (ROOM if size > 2 else 0.5) * candidates.radius
            self._share(voter, candidates, size, tiles, np.flatnonzero(unsettled & roomy))
            unsettled &= ~roomy
        widths = np.full(len(tiles), bounds.usual_width)
        if 2 <= size // 2 <= self._largest_shared:
            # More than the quarters need, since their centres lie elsewhere.
            wanted = bounds.width_for(
                candidates, 1.2 * ROOM * candidates.radius * (size - 2) / (2 * size - 2)
            )
            widths = np.where(wanted <= WIDEST[size // 2] * max(32, bounds.usual_width), wanted, widths)
        return len(tiles), np.column_stack([tiles[:, :2], widths])[unsettled]

    def _share(
        self, voter: TileVoter, candidates: Candidates, size: int, tiles: Array, chosen: Array
    ) -> None:
        pictures = self._value, self._confidence, self._doubtful
        # Candidates beyond this reach can matter to no pixel. Tiles that need alike many go together.
        reach = candidates.kth[chosen, None] * (1 + 1e-5) + 2 * candidates.radius[chosen, None]
        needed = (candidates.distance[chosen] <= reach).sum(axis=1)
        chosen, needed = chosen[np.argsort(needed)], np.sort(needed)
        for part in blocks(len(chosen), size**2 * candidates.point.shape[1], 1 << 18):
            voted = voter.vote(candidates.take(chosen[part], needed[part.stop - 1]))
            for picture, pixels in zip(pictures, voted, strict=True):
                if picture is not None and pixels is not None:
                    _tiled(picture, size)[*tiles[chosen[part], :2].T] = pixels.reshape(-1, size, size)

    def _predict(self, column: Array, row: Array) -> Steps[None]:
        queries = self._plane.rows_at(self._grid.places(column, row))
        steps = self._knn.predict(queries, self._k, probabilities=self._confidence is not None)
        start, self._done = self._progress().fraction, self._done + len(row)
        predicted = yield from portion(steps, start, self._progress().fraction)
        self._value[row, column] = predicted.value
        if self._confidence is not None and predicted.probabilities is not None:
            self._confidence[row, column] = predicted.probabilities.max(axis=1)

    def _progress(self) -> Progress:
        return Progress(self._done / self._value.size)


def _tiled(picture: Array, size: int) -> Array:
    """A view (tile row, tile column, size, size)."""
    rows, columns = picture.shape
    return picture.reshape(rows // size, size, columns // size, size).swapaxes(1, 2)
