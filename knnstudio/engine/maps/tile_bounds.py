"""The points nearest the centres of a map's tiles, and what the triangle inequality proves from them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.summed_area import SummedAreaTable
from knnstudio.engine.metrics.fitted import norm
from knnstudio.engine.neighbours import SLACK
from knnstudio.engine.parallel import locked_cached_property
from knnstudio.engine.search.duplicates import Duplicates
from knnstudio.engine.search.indexed import IndexedSearch, Method
from knnstudio.engine.search.kdtree import fast_power
from knnstudio.engine.tally import class_totals
from knnstudio.engine.voting import FittedVote

# Widths are multiples of this, so that tiles fall into few batches.
WIDTH_STEP = 16
# Up to this many points, sorting them all is quicker than any search.
FEW_POINTS = 512
# From this many points on, counting them by area repays its set-up.
DENSE_POINTS = 3000


@dataclass(frozen=True, eq=False)
class Candidates:
    """For each tile, the distinct points nearest its centre (tiles, p), in order.

    offsets: (tiles, pixels, p) from the centre to each pixel, scaled; with one row if all tiles are alike.
    distance, point, target, count: (tiles, width). `count` is the rows at each point, or None for one.
    kth: the distance of the last row that matters; infinite if the list has fewer rows.
    horizon: no other point is nearer. blur: how far rounding may misplace a pixel.
    """

    centre: Array
    offsets: Array
    offset_lengths: Array
    radius: Array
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
            name: part[tiles, :width] if name in ("distance", "point", "target", "count") else part[tiles]
            for name, part in vars(self).items()
            if part is not None and len(part) == len(self.centre)
        }
        if width < self.distance.shape[1]:
            parts["horizon"] = self.distance[tiles, width]
        return replace(self, **parts)

    def rows_so_far(self, of_class: Array) -> tuple[Array, Array]:
        """(tiles, width): running counts of each tile's class's rows, and of all the others."""
        is_own = self.target == of_class[:, None]
        if self.count is None:
            own = np.cumsum(is_own, axis=1, dtype=np.int32)
            return own, np.arange(1, own.shape[1] + 1, dtype=np.int32) - own
        own = np.cumsum(self.count * is_own, axis=1)
        return own, np.cumsum(self.count, axis=1) - own


class TileBounds:
    """Finds tiles' candidates, and the tiles in which one class is sure to win everywhere."""

    def __init__(self, knn: Knn, search: IndexedSearch, k: int) -> None:
        self._knn, self._k, self._metric = knn, k, search.metric
        self._depth = min(k + knn.params.weights.depends_on_k, search.rows)
        self._search, self._counts, per_site = search.uncounted(), search.counts, 1
        if self._counts is not None:
            sites = Duplicates.find(search.points)  # one site holds a point for each of its classes
            per_site = math.ceil(np.median(sites.counts[sites.group_of]))
        # Where points stand for several rows, fewer of them hold k.
        points = max(search.points_for(self._depth), 3 * per_site if per_site > 1 else 1)
        self.usual_width = int(self._rounded(np.array(points + 3.5 * math.sqrt(points))))

    def around(self, centres: Array, offsets: Array, width: int) -> Candidates:
        distance, point = self._nearest(centres, width)
        count = None if self._counts is None else self._counts.take(point)
        running = np.arange(1, width + 1)[None] if count is None else np.cumsum(count, axis=1)
        kth = _reaching(distance, running, self._depth, np.inf)
        horizon = distance[:, -1] if width < len(self._search.points) else np.full(len(centres), np.inf)
        blur = self._metric.rounding(centres) + 1e-15 * self._metric.lengths(np.abs(centres))
        lengths = norm(offsets, self._metric.power)
        pixels = centres, offsets, lengths, np.broadcast_to(lengths.max(axis=1), len(centres))
        return Candidates(*pixels, distance, point, self._knn.targets.take(point), count, kth, horizon, blur)

    def proven(self, vote: FittedVote, candidates: Candidates, *, unanimous: bool) -> tuple[Array, Array]:
        """The class ahead at each centre, and whether it wins all over the tile; if asked, unanimously."""
        winner, distance = self._leaders(vote, candidates), candidates.distance
        own, rivals = candidates.rows_so_far(winner)
        shift = 2 * candidates.radius + candidates.blur
        needed = np.full(len(winner), self._k if unanimous else self._k // 2 + 1)
        if self._k % 2 == 0 and not unanimous:  # half the votes are enough for a class that wins its ties
            if vote.uses_nearest:
                nearest_rival = _reaching(distance, rivals, 1, candidates.horizon)
                needed -= nearest_rival > (distance[:, 0] + shift) * SLACK
            else:
                needed -= vote.precedence[winner] == 0
        reach = (_reaching(distance, own, needed[:, None], np.nan) + shift) * SLACK
        proven = _reaching(distance, rivals, self._k - needed[:, None] + 1, candidates.horizon) > reach
        if len(self._search.points) >= DENSE_POINTS and 2 <= candidates.centre.shape[1] <= 3:
            # Among dense points a list ends too soon to show that rivals are far.
            near = self._counts_by_area.others_within(
                self._metric.coordinates(candidates.centre), reach, winner
            )
            proven |= (near <= self._k - needed) & np.isfinite(reach)
        return winner, proven

    def width_for(self, candidates: Candidates, room: Array) -> Array:
        """About how many points lie within `room` beyond the k-th, if they go on as densely as those seen."""
        distance, width = candidates.distance, candidates.distance.shape[1]
        with np.errstate(all="ignore"):
            beyond = (candidates.kth + room) ** 2 - distance[:, -1] ** 2
            density = (width - 1 - width // 4) / (distance[:, -1] ** 2 - distance[:, width // 4] ** 2)
            estimate = np.nan_to_num(width + beyond * density, nan=2 * width, posinf=2 * width)
        return self._rounded(np.maximum(estimate, self.usual_width))

    def _leaders(self, vote: FittedVote, candidates: Candidates) -> Array:
        """The class that is likeliest to be proven: the one with most rows at each centre."""
        class_count, target = len(vote.precedence), candidates.target
        if candidates.count is None:
            totals = 2 * class_totals(target[:, : self._k], class_count)
        else:
            within = candidates.distance <= candidates.kth[:, None]
            totals = 2 * class_totals(target, class_count, candidates.count * within)
        totals[np.arange(len(totals)), target[:, 0] if vote.uses_nearest else vote.precedence.argmin()] += 1
        return totals.argmax(axis=1)

    @locked_cached_property
    def _counts_by_area(self) -> SummedAreaTable:
        places = self._metric.coordinates(self._search.points)
        return SummedAreaTable(places, self._knn.targets, self._counts, len(self._knn.sample.classes))

    def _nearest(self, centres: Array, width: int) -> tuple[Array, Array]:
        metric, points = self._metric, self._search.points
        # These are exact but for the rounding that `blur` allows for.
        if metric.power == fast_power(metric.power):
            if len(points) <= FEW_POINTS:
                placed = metric.coordinates(centres), metric.coordinates(points)
                return _least_first(cdist(*placed, "minkowski", p=metric.power), width)
            if self._search.method_for(width) is Method.TREE:
                return self._search.tree.query(centres, width)
        distance, point = np.empty((len(centres), width)), np.empty((len(centres), width), np.intp)
        for tiles, found in self._search.nearest(centres, width):
            distance[tiles], point[tiles] = found.distance[:, :width], found.point[:, :width]
        return distance, point

    def _rounded(self, widths: Array) -> Array:
        step = WIDTH_STEP * 2 ** np.floor(np.log2(np.maximum(widths / (4 * WIDTH_STEP), 1)))
        return np.minimum(step * np.ceil(widths / step), len(self._search.points)).astype(np.intp)


def _reaching(distance: Array, running: Array, count: Array | int, otherwise: Array | float) -> Array:
    """The distance at which a running count of rows reaches `count`."""
    reached = running >= count
    return np.where(reached[:, -1], distance[np.arange(len(distance)), reached.argmax(axis=1)], otherwise)


def _least_first(measured: Array, width: int) -> tuple[Array, Array]:
    """The least `width` of each row's non-negative float64s, and their columns. Overwrites `measured`.

    Each column's index rides in the lowest bits of its value, so that one sort orders both.
    """
    low = (1 << measured.shape[1].bit_length()) - 1
    keys = measured.view(np.int64)
    keys &= ~low
    keys |= np.arange(measured.shape[1])
    keys.sort(axis=1)
    return (keys[:, :width] & ~low).view(np.float64), keys[:, :width] & low
