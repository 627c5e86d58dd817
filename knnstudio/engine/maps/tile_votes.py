"""Predict all the pixels of a tile from the points nearest its centre.

This is a shortcut for clear cases only. A pixel is marked doubtful, and left to the ordinary
prediction, where rounding or an unlisted point could matter.
"""

import math

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.tile_bounds import Candidates
from knnstudio.engine.metrics.fitted import norm
from knnstudio.engine.params import TIE, Vote, Weighting

# Higher powers would underflow.
MAX_POWER = 12


class TileVoter:
    """For tiles of `size` × `size` pixels. `pixel_steps` (2, p) lead one pixel right and one up."""

    def __init__(self, knn: Knn, k: int, size: int, pixel_steps: Array, confidence: bool) -> None:
        self.size = size
        self._knn, self._k, self._confidence = knn, k, confidence
        self._power = knn.space.power
        self._steps = knn.space.differences(pixel_steps.copy())
        up, right = np.divmod(np.arange(size * size), size)
        self._shifts = np.stack([right, up], axis=1) - (size - 1) / 2
        self._offsets = self._shifts @ self._steps
        self._offset_lengths = norm(self._offsets, self._power)
        self.radius = float(self._offset_lengths.max())
        self._weighted = knn.model.weights is Weighting.DISTANCE
        # Pixels are ranked by distance to this power, which spares the root.
        self._exponent = 1.0 if self._power == math.inf else self._power

    def vote(self, candidates: Candidates) -> tuple[Array, Array | None, Array]:
        """The value, the confidence and the doubt of each pixel, each (tiles, pixels)."""
        # Lengths are measured in units that put every candidate within 1 of every pixel.
        unit = (candidates.distance[:, -1] + self.radius + 1e-300)[:, None]
        counted = candidates.count is not None and bool((candidates.count > 1).any())
        precise = counted or self._weighted or 2 < self._power < math.inf
        measure = self._measure(candidates, unit, np.float64 if precise else np.float32)
        rounding = 16 * np.finfo(measure.dtype).eps + 2 * self._exponent * candidates.blur[:, None] / unit
        error = (rounding + 4 * self._exponent * TIE).astype(measure.dtype)
        if counted:
            weights, last, doubtful = self._share_places(candidates, measure, rounding, error)
        else:
            weights, last, doubtful = self._fill_places(measure, error)
        clear = (candidates.horizon[:, None] - self._offset_lengths) / unit
        doubtful |= ~(last + 2 * error < np.maximum(clear, 0) ** self._exponent)
        if self._weighted:
            # So near a point, its weight would magnify the rounding.
            doubtful |= measure.min(axis=2) < (1e-5 if self._power == 2 else 1e-4**self._exponent)
            weights /= np.maximum(measure, 1e-200) ** (1 / self._exponent)
        if self._knn.sample.classes:
            return self._classify(candidates.target, weights, measure, rounding, error, doubtful)
        sums = weights @ np.stack([candidates.target, np.ones_like(candidates.target)], axis=2)
        return sums[:, :, 0] / sums[:, :, 1], None, doubtful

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
        share = (self._k - nearer @ counts) / np.maximum(tied @ counts, 1)
        return (nearer + share * tied) * counts.swapaxes(1, 2), last, doubtful

    def _measure(self, candidates: Candidates, unit: Array, precision: type) -> Array:
        """(tiles, pixels, width): (distance / unit) ** exponent."""
        raw = self._knn.search.gather(candidates.point)
        raw -= candidates.centre[:, None, :]
        relative = self._knn.space.differences(raw)
        if self._power == 2:
            # |point − pixel|² expands into four products, however many features there are.
            pixel_terms = np.column_stack(
                [self._shifts, (self._offset_lengths / (self.radius or 1)) ** 2, np.ones(len(self._shifts))]
            )
            point_terms: Array = np.empty((len(unit), 4, relative.shape[1]), precision)
            for axis in range(2):
                point_terms[:, axis] = (
                    np.einsum("twp,p->tw", relative, self._steps[axis]) / unit * (-2 / unit)
                )
            point_terms[:, 2] = (self.radius / unit) ** 2
            point_terms[:, 3] = (norm(relative, 2) / unit) ** 2
            return pixel_terms.astype(precision) @ point_terms
        combine = np.maximum if self._power == math.inf else np.add
        measure: Array = np.zeros((len(unit), self.size, self.size, relative.shape[1]), precision)
        for feature, offsets in enumerate(self._offsets.T):
            # A feature that changes along one axis of the tile only is worked out once per line.
            right, up = self._steps[:, feature] != 0
            offsets = offsets.reshape(self.size, self.size, 1)[: None if up else 1, : None if right else 1]
            term = np.abs(relative[:, None, None, :, feature] - offsets) / unit[:, :, None, None]
            combine(measure, (term**self._exponent).astype(precision), out=measure)
        return measure.reshape(len(unit), self.size**2, -1)

    def _classify(
        self, labels: Array, weights: Array, measure: Array, rounding: Array, error: Array, doubtful: Array
    ) -> tuple[Array, Array | None, Array]:
        precedence = self._knn.sample.precedence
        present = np.flatnonzero(np.bincount(labels.ravel()))
        present = present[np.argsort(precedence[present])]
        members = labels[:, None, :] == present[:, None]
        totals = (members.astype(weights.dtype) @ weights.swapaxes(1, 2)).swapaxes(0, 1)
        most = totals.max(axis=0)
        leading = totals >= most * (1 - 1e-12)
        value = np.empty(most.shape, labels.dtype)
        for label, leads in zip(present[::-1], leading[::-1], strict=True):
            value[leads] = label
        leaders = leading.sum(axis=0, dtype=np.uint8 if len(present) < 256 else int)
        if weights.dtype == np.float64:  # float32 holds only whole votes
            close = (totals >= most * (1 - 1e-6)).sum(axis=0, dtype=leaders.dtype)
            doubtful |= close > (1 if self._weighted else leaders)
        even = (leaders > 1) & ~doubtful
        if self._knn.model.vote_ties is Vote.NEAREST and even.any():
            tile, pixel = np.nonzero(even)
            slots = np.zeros(len(precedence), np.intp)
            slots[present] = np.arange(len(present))
            slot = slots.take(labels)[tile]
            eligible = leading[:, tile, pixel].T.take(slot + len(present) * np.arange(len(tile))[:, None])
            contest = np.where(eligible, measure[tile, pixel], np.inf)
            nearest, unsure = _tied_with(contest.min(axis=1), contest, rounding[tile, 0], error[tile, 0])
            value[tile, pixel] = present.take(np.where(nearest, slot, len(present) - 1).min(axis=1))
            doubtful[tile, pixel] = unsure
        return value, most / totals.sum(axis=0, dtype=float) if self._confidence else None, doubtful


def _tied_with(one: Array, measure: Array, rounding: Array, error: Array) -> tuple[Array, Array]:
    """Which of `measure` (..., width) tie with `one` (...) of them, and where rounding leaves that open."""
    gap = np.abs(measure - one[..., None])
    tied, sure = gap <= 2 * error[..., None], TIE / 2 * one - 2 * rounding
    return tied, (gap.max(axis=-1, where=tied, initial=0) > sure) & (tied.sum(axis=-1) > 1)
