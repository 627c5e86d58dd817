"""Predicting all the pixels of a tile from the points nearest its centre.

This is a shortcut for clear cases only. A pixel is marked doubtful, and left to the ordinary
prediction, where rounding or an unlisted point could matter.
"""

import math

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.tile_bounds import Candidates
from knnstudio.engine.metrics.fitted import Norm, norm
from knnstudio.engine.neighbours import TIE, tie_share
from knnstudio.engine.tally import nearest_members
from knnstudio.engine.voting import FittedVote

# Higher powers would underflow.
MAX_POWER = 12


class TileVoter:
    """Applies a model's rules to whole tiles at once. With `confidence`, it gives the winner's probability.

    Pixels rank their candidates by a measure: the distance raised to the norm's power, which spares the root.
    """

    def __init__(self, knn: Knn, metric: Norm, k: int, confidence: bool) -> None:
        self._knn, self._metric, self._k, self._confidence = knn, metric, k, confidence
        self._weighting = knn.params.weights
        self._exponent = 1.0 if metric.power == math.inf else metric.power

    def vote(self, candidates: Candidates) -> tuple[Array, Array | None, Array]:
        """The value, the confidence and the doubt of each pixel, each (tiles, pixels)."""
        vote, weighted = self._knn.vote, not self._weighting.is_uniform
        # Lengths are measured in units that put every candidate within 1 of every pixel.
        unit = (candidates.distance[:, -1] + candidates.radius + candidates.blur)[:, None]
        unit[unit == 0] = 1
        counted = candidates.count is not None and bool((candidates.count > 1).any())
        precise = counted or weighted or 2 < self._metric.power < math.inf or (vote and not vote.is_plurality)
        measure = self._measure(candidates, unit, np.float64 if precise else np.float32)
        rounding = 16 * np.finfo(measure.dtype).eps + 2 * self._exponent * candidates.blur[:, None] / unit
        error = (rounding + 4 * self._exponent * TIE).astype(measure.dtype)
        if counted:
            weights, last, doubtful = self._share_places(candidates, measure, rounding, error)
        else:
            weights, last, doubtful = self._fill_places(measure, error)
        if weighted:
            last = self._weigh(weights, doubtful, measure, last, unit, rounding)
        clear = (candidates.horizon[:, None] - candidates.offset_lengths) / unit
        doubtful |= ~(last + 2 * error < np.clip(clear, 0, 2) ** self._exponent)
        if vote:
            return self._classify(vote, candidates.target, weights, measure, rounding, error, doubtful)
        sums = weights @ np.stack([candidates.target, np.ones_like(candidates.target)], axis=2)
        return sums[:, :, 0] / np.maximum(sums[:, :, 1], 1e-300), None, doubtful

    def _fill_places(self, measure: Array, error: Array) -> tuple[Array, Array, Array]:
        """Each candidate's membership, the k-th measure, and whether the next comes too close to it."""
        ordered, k = np.sort(measure, axis=2), self._k
        last = ordered[:, :, k - 1]
        following = ordered[:, :, k] if k < ordered.shape[2] else np.inf
        return (measure <= last[:, :, None]).astype(measure.dtype), last, following - last < 2 * error

    def _share_places(
        self, candidates: Candidates, measure: Array, rounding: Array, error: Array
    ) -> tuple[Array, Array, Array]:
        """The same where points stand for several rows. Ties are then common, and share the last places."""
        assert candidates.count is not None
        # Each count rides in the lowest bits of its measure, so that one sort orders both.
        bits = int(self._k).bit_length()
        keys = np.maximum(measure, 0).view(np.int64) >> bits << bits
        keys |= np.minimum(candidates.count, self._k)[:, None, :]
        keys.sort(axis=2)
        short = np.cumsum(keys & (1 << bits) - 1, axis=2) < self._k
        place = np.minimum(short.argmin(axis=2), keys.shape[2] - 1)[:, :, None]
        last = np.take_along_axis(keys, place, axis=2).view(np.float64)[:, :, 0]
        truncation = 2.0 ** (bits - 51) * last
        tied, doubtful = _tied_with(last, measure, rounding + truncation, error + truncation)
        nearer, counts = (measure < last[:, :, None]) & ~tied, candidates.count[:, :, None].astype(float)
        share = tie_share(self._k, nearer @ counts, np.maximum(tied @ counts, 1))
        return (nearer + share * tied) * counts.swapaxes(1, 2), last, doubtful

    def _weigh(
        self, members: Array, doubtful: Array, measure: Array, last: Array, unit: Array, rounding: Array
    ) -> Array:
        """Weigh the `members` and add to the `doubtful`, in place. Return the last measure needed."""

        def distance_of(measures: Array) -> Array:
            lengths = np.maximum(measures, 1e-200)
            lengths **= 1 / self._exponent
            lengths *= unit[:, :, None]
            return self._metric.reported(lengths)

        # So near a point, or so near the bandwidth, a weight would magnify the rounding.
        least, distance = measure.min(axis=2), distance_of(measure)
        doubtful |= least < (1e-5 if self._metric.power == 2 else 1e-4**self._exponent)
        if self._weighting.depends_on_k:
            last = np.where(members, 4.0, measure).min(axis=2)  # past any measure, if no row is left
            doubtful |= (last == 4) | (last - least < 1e8 * rounding)
            distance /= np.maximum(distance_of(last[:, :, None]), 1e-300)
            np.minimum(distance, 1, out=distance)
        members *= self._weighting.weigh(distance)
        return last

    def _measure(self, candidates: Candidates, unit: Array, precision: type) -> Array:
        """(tiles, pixels, width): (distance / unit) ** exponent."""
        raw = self._knn.search.gather(candidates.point)
        raw -= candidates.centre[:, None, :]
        relative, offsets = self._metric.differences(raw) / unit[:, :, None], candidates.offsets
        if self._metric.power == 2:
            # |point − pixel|² expands into one matrix product.
            reach = np.where(reach := candidates.offset_lengths.max(axis=1, keepdims=True), reach, 1.0)
            pixel_terms: Array = np.ones((*offsets.shape[:2], offsets.shape[2] + 2), precision)
            pixel_terms[:, :, :-2] = offsets / reach[:, :, None]
            pixel_terms[:, :, -2] = (candidates.offset_lengths / reach) ** 2
            point_terms: Array = np.empty((len(unit), offsets.shape[2] + 2, relative.shape[1]), precision)
            size = candidates.radius[:, None] / unit
            point_terms[:, :-2] = relative.swapaxes(1, 2) * (-2 * size[:, :, None])
            point_terms[:, -2], point_terms[:, -1] = size**2, norm(relative, 2) ** 2
            return pixel_terms @ point_terms
        combine, side = np.maximum if self._metric.power == math.inf else np.add, math.isqrt(offsets.shape[1])
        measure: Array = np.zeros((len(unit), side, side, relative.shape[1]), precision)
        for feature in range(offsets.shape[2]):
            along = offsets[:, :, feature].reshape(-1, side, side, 1)
            # A feature that changes along one axis of the tile only is worked out once per line.
            along = along[:, :1] if (along == along[:, :1]).all() else along
            along = along[:, :, :1] if (along == along[:, :, :1]).all() else along
            term = np.abs(relative[:, None, None, :, feature] - along / unit[:, :, None, None])
            combine(measure, (term**self._exponent).astype(precision), out=measure)
        return measure.reshape(len(unit), side**2, -1)

    def _classify(
        self,
        vote: FittedVote,
        labels: Array,
        weights: Array,
        measure: Array,
        rounding: Array,
        error: Array,
        doubtful: Array,
    ) -> tuple[Array, Array | None, Array]:
        present = np.flatnonzero(np.bincount(labels.ravel())).astype(labels.dtype)
        members = labels[:, None, :] == present[:, None]
        totals = (members.astype(weights.dtype) @ weights.swapaxes(1, 2)).swapaxes(0, 1)
        leading = vote.leading(totals, present)
        value = vote.winners(leading, present)
        if weights.dtype == np.float64:  # float32 holds only whole votes
            close = vote.leading(totals, present, 1e-6).sum(axis=0, dtype=np.uint16)
            doubtful |= close > (leading.sum(axis=0, dtype=np.uint16) if self._weighting.is_uniform else 1)
        if vote.uses_nearest and (even := (leading.sum(axis=0, dtype=np.uint16) > 1) & ~doubtful).any():
            tile, slots = np.nonzero(even)[0], np.searchsorted(present, labels)
            nearest = nearest_members(slots[tile], np.maximum(measure[even], 0), len(present))
            value[even] = vote.winners(leading[:, even], present, nearest)
            contest = np.where(leading[:, even], nearest, np.inf).T
            doubtful[even] = _tied_with(contest.min(axis=1), contest, rounding[tile, 0], error[tile, 0])[1]
        if not self._confidence:
            return value, None, doubtful
        return value, totals.max(axis=0) / np.maximum(totals.sum(axis=0, dtype=float), 1e-300), doubtful


def _tied_with(one: Array, measure: Array, rounding: Array, error: Array) -> tuple[Array, Array]:
    """Which of `measure` (..., width) tie with `one` (...) of them, and where rounding leaves that open."""
    gap = np.abs(measure - one[..., None])
    tied, sure = gap <= 2 * error[..., None], TIE / 4 * one - 2 * rounding
    return tied, (gap.max(axis=-1, where=tied, initial=0) > sure) & (tied.sum(axis=-1) > 1)
