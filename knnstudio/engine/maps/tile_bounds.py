"""The points nearest the centres of a map's tiles, and what they prove."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from knnstudio.engine import tally
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.summed_area import SummedAreaTable
from knnstudio.engine.parallel import once
from knnstudio.engine.params import SLACK, Vote
from knnstudio.engine.search.duplicates import Duplicates
from knnstudio.engine.search.exact import Method
from knnstudio.engine.search.grid import least_first
from knnstudio.engine.search.kdtree import fast_power

# Widths are multiples of this, so that tiles fall into few batches.
WIDTH_STEP = 16
# Up to this many points, sorting them all is quicker than any search.
FEW_POINTS = 512
CENSUS_POINTS = 3000


@dataclass(frozen=True, eq=False)
class Candidates:
    """For each tile, the distinct points nearest its centre, in order.

    count: the rows at each point, or None for one.
    kth: the k-th row's distance; infinite if the list has fewer rows. horizon: no other point is nearer.
    blur: how far rounding may misplace a pixel.
    """

    k: int
    centre: Array
    distance: Array
    point: Array
    target: Array
    count: Array | None
    kth: Array
    horizon: Array
    blur: Array

    def take(self, tiles: Array, width: int) -> "Candidates":
        """The first `width` candidates of these tiles."""
        parts: dict[str, Any] = {
            name: part[tiles, :width] if part.ndim == 2 and name != "centre" else part[tiles]
            for name, part in vars(self).items()
            if isinstance(part, np.ndarray)
        }
        if width < self.distance.shape[1]:
            parts["horizon"] = self.distance[tiles, width]
        return replace(self, **parts)

    def leaders(self, class_count: int) -> Array:
        """The class ahead at each centre; of those that are level, the nearest point's."""
        if self.count is None:
            totals = 2 * tally.class_totals(self.target[:, : self.k], class_count)
        else:
            totals = 2 * tally.class_totals(
                self.target, class_count, self.count * (self.distance <= self.kth[:, None])
            )
        totals[np.arange(len(totals)), self.target[:, 0]] += 1
        return totals.argmax(axis=1)

    def rows_so_far(self, of_class: Array) -> tuple[Array, Array]:
        """(tiles, width): running counts of each tile's class's rows, and of all the others."""
        is_own = self.target == of_class[:, None]
        if self.count is None:
            own = np.cumsum(is_own, axis=1, dtype=np.int32)
            return own, np.arange(1, own.shape[1] + 1, dtype=np.int32) - own
        own = np.cumsum(self.count * is_own, axis=1)
        return own, np.cumsum(self.count, axis=1) - own


class TileBounds:
    def __init__(self, knn: Knn, k: int) -> None:
        self._knn, self._k = knn, k
        self._search = knn.search.uncounted()
        self._counts, per_site = None, 1
        if knn.duplicates.any:
            sites = Duplicates.find(self._search.points)  # one site holds a point for each of its classes
            self._counts, per_site = knn.duplicates.counts, math.ceil(np.median(sites.counts[sites.group_of]))
        # Where points stand for several rows, fewer of them hold k.
        points = max(knn.search.points_for(k), 3 * per_site if per_site > 1 else 1)
        self.usual_width = int(self._rounded(np.array(points + 3.5 * math.sqrt(points))))

    def around(self, centres: Array, width: int) -> Candidates:
        distance, point = self._nearest(centres, width)
        count = None if self._counts is None else self._counts.take(point)
        running = np.arange(1, width + 1)[None] if count is None else np.cumsum(count, axis=1)
        kth = _reaching(distance, running, self._k, np.inf)
        horizon = distance[:, -1] if width < len(self._search.points) else np.full(len(centres), np.inf)
        space, target = self._knn.space, self._knn.targets.take(point)
        blur = space.rounding(centres) + 1e-15 * space.lengths(np.abs(centres))
        return Candidates(self._k, centres, distance, point, target, count, kth, horizon, blur)

    def proven(self, candidates: Candidates, radius: float, *, unanimous: bool) -> tuple[Array, Array]:
        """The class ahead at each centre, and whether it wins everywhere within `radius` of there."""
        winner, distance = candidates.leaders(len(self._knn.sample.classes)), candidates.distance
        own, rivals = candidates.rows_so_far(winner)
        shift = 2 * radius + candidates.blur
        needed = np.full(len(winner), self._k if unanimous else self._k // 2 + 1)
        if self._k % 2 == 0 and not unanimous and self._knn.model.vote_ties is Vote.NEAREST:
            # Half the votes are enough for the class that is sure to have the nearest point.
            needed -= _reaching(distance, rivals, 1, candidates.horizon) > (distance[:, 0] + shift) * SLACK
        reach = (_reaching(distance, own, needed[:, None], np.nan) + shift) * SLACK
        proven = _reaching(distance, rivals, self._k - needed[:, None] + 1, candidates.horizon) > reach
        if len(self._search.points) >= CENSUS_POINTS and 2 <= candidates.centre.shape[1] <= 3:
            # Among dense points a list ends too soon to show that rivals are far.
            near = self._census.others_within(self._knn.space.coordinates(candidates.centre), reach, winner)
            proven |= (near <= self._k - needed) & np.isfinite(reach)
        return winner, proven

    @once
    def _census(self) -> SummedAreaTable:
        knn = self._knn
        return SummedAreaTable(
            knn.space.coordinates(self._search.points), knn.targets, self._counts, len(knn.sample.classes)
        )

    def _nearest(self, centres: Array, width: int) -> tuple[Array, Array]:
        space, points = self._knn.space, self._search.points
        # These are exact but for the rounding that `blur` allows for.
        if space.power == fast_power(space.power):
            if len(points) <= FEW_POINTS:
                placed = space.coordinates(centres), space.coordinates(points)
                return least_first(cdist(*placed, "minkowski", p=space.power), width)
            if self._search.method_for(width) is Method.TREE:
                return self._search.tree.query(centres, width)
        distance, point = np.empty((len(centres), width)), np.empty((len(centres), width), np.intp)
        for tiles, found in self._search.neighbours(centres, width):
            distance[tiles], point[tiles] = found.distance[:, :width], found.point[:, :width]
        return distance, point

    def width_for(self, candidates: Candidates, room: float) -> Array:
        """About how many points lie within `room` beyond the k-th, if they go on as densely as those seen."""
        distance, width = candidates.distance, candidates.distance.shape[1]
        with np.errstate(all="ignore"):
            beyond = (candidates.kth + room) ** 2 - distance[:, -1] ** 2
            density = (width - 1 - width // 4) / (distance[:, -1] ** 2 - distance[:, width // 4] ** 2)
            estimate = np.nan_to_num(width + beyond * density, nan=2 * width, posinf=2 * width)
        return self._rounded(np.maximum(estimate, self.usual_width))

    def _rounded(self, widths: Array) -> Array:
        step = WIDTH_STEP * 2 ** np.floor(np.log2(np.maximum(widths / (4 * WIDTH_STEP), 1)))
        return np.minimum(step * np.ceil(widths / step), len(self._search.points)).astype(np.intp)


def _reaching(distance: Array, running: Array, count: Array | int, otherwise: Array | float) -> Array:
    """The distance at which a running count of rows reaches `count`."""
    reached = running >= count
    return np.where(reached[:, -1], distance[np.arange(len(distance)), reached.argmax(axis=1)], otherwise)
