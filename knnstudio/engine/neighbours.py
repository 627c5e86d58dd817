"""Sorted neighbour lists, and the rule by which tied rows share the last places."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.parallel import locked_cached_property

# Distances, and totals in a vote, that differ by less than this share are tied.
TIE = 1e-9
# What is this many times as far is surely not tied.
SLACK = 1 + 4 * TIE


def tie_share(k: Array | int, nearer: Array, tied: Array) -> Array:
    """How much each of the `tied` rows counts: they divide the places that the `nearer` ones leave."""
    return (k - nearer) / tied


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each of m queries, the nearest distinct points in order. All arrays are (m, width).

    A list holds every point up to the k-th row's distance, ties included, and perhaps some more.
    count: the rows at each point; None when each has one. Padding is infinitely far and counts 0.
    untied: known to need no tie rule, so that the k nearest rows are the first k columns.
    """

    distance: Array
    point: Array
    count: Array | None
    untied: bool = False

    def __len__(self) -> int:
        return len(self.distance)

    def take(self, queries: Array | slice) -> "Neighbours":
        count = None if self.count is None else self.count[queries]
        return Neighbours(self.distance[queries], self.point[queries], count)

    def without(self, own_point: Array) -> "Neighbours":
        """The lists with one row removed from each query's own point."""
        is_own = self.point == own_point[:, None]
        if self.count is None:
            shape = (len(self), -1)
            return Neighbours(self.distance[~is_own].reshape(shape), self.point[~is_own].reshape(shape), None)
        count = self.count - is_own
        order = np.argsort(count == 0, axis=1, kind="stable")
        distance = np.where(count > 0, self.distance, np.inf)
        return Neighbours(self.at(distance, order), self.at(self.point, order), self.at(count, order))

    def columns_of(self, ks: Array) -> Array:
        """(m, len(ks)): the column that holds the k-th nearest row."""
        if self.count is None:
            return np.broadcast_to(ks - 1, (len(self), len(ks)))
        # One sorted search serves all queries, as the running count only grows from list to list.
        running = np.cumsum(self.count)
        width = self.count.shape[1]
        before = running[::width] - self.count[:, 0]
        return np.searchsorted(running, before[:, None] + ks) - width * np.arange(len(self))[:, None]

    def at(self, values: Array, columns: Array) -> Array:
        """values[i, columns[i, j]] for values with a row per query."""
        return values.take(columns + values.shape[1] * np.arange(len(self))[:, None])

    def as_untied(self, width: int) -> "Neighbours":
        return Neighbours(self.distance[:, :width], self.point[:, :width], None, untied=True)

    def sorted(self) -> "Neighbours":
        if not (self.distance[:, 1:] < self.distance[:, :-1]).any():
            return self
        order = np.argsort(self.distance, axis=1) + self.distance.shape[1] * np.arange(len(self))[:, None]
        count = None if self.count is None else self.count.take(order)
        return Neighbours(self.distance.take(order), self.point.take(order), count)

    def has_ties(self, k: int) -> Array:
        """(m,): which lists need the rule for ties at some k up to this one."""
        tied: Any = self.tied_with_next[:, :k].any(axis=1)
        return tied if self.count is None else tied | (self.count[:, :k] != 1).any(axis=1)

    def rows_within(self, k: int) -> Array:
        """(m,): the number of rows that are nearer than the k-th or tied with it."""
        end = self.at(self.tie_spans[1], self.columns_of(np.array([k])))
        return (end if self.count is None else self.at(_running_sums(self.count), end))[:, 0]

    @locked_cached_property
    def tied_with_next(self) -> Array:
        """(m, width − 1)."""
        return self.distance[:, 1:] * (1 - TIE) <= self.distance[:, :-1]

    @locked_cached_property
    def tie_spans(self) -> tuple[Array, Array]:
        """For each column, the first column tied with it and the one after the last."""
        m, width = self.distance.shape
        opens = np.ones((m, width), bool)
        np.logical_not(self.tied_with_next, out=opens[:, 1:])
        starts = np.flatnonzero(opens)
        sizes = np.diff(starts, append=m * width)
        first = np.repeat(starts % width, sizes).reshape(m, width)
        end = first + np.repeat(sizes, sizes).reshape(m, width)
        # Nearness isn't transitive: a chain of tiny gaps may span more than the tolerance.
        flat = self.distance.ravel()
        for query in np.unique(starts[flat[starts + sizes - 1] * (1 - TIE) > flat[starts]] // width):
            row = self.distance[query]
            first[query] = np.searchsorted(row, row * (1 - TIE), "left")
            end[query] = np.searchsorted(row, row * (1 + TIE), "right")
        return first, end


@dataclass(frozen=True, eq=False)
class Membership:
    """Which neighbours count at each of several k, and by how much.

    Columns before `first` are neighbours in full. Those from `first` up to `end` are tied for the
    last places, and each counts `share`. Where nothing is tied, the three are None.
    """

    ks: Array
    first: Array | None = None
    end: Array | None = None
    share: Array | None = None

    @classmethod
    def of(cls, neighbours: Neighbours, ks: Array) -> "Membership":
        if neighbours.untied:
            return cls(ks)
        columns = neighbours.columns_of(ks)
        first, end = (neighbours.at(span, columns) for span in neighbours.tie_spans)
        nearer, within = first, end
        if neighbours.count is not None:
            running = _running_sums(neighbours.count)
            nearer, within = neighbours.at(running, first), neighbours.at(running, end)
        return cls(ks, first, end, tie_share(ks, nearer, within - nearer))

    def take(self, queries: Array) -> "Membership":
        if self.first is None or self.end is None or self.share is None:
            return self
        return Membership(self.ks, self.first[queries], self.end[queries], self.share[queries])

    def at(self, index: int) -> "Membership":
        """The membership at one of the ks."""
        parts = (None if part is None else part[:, [index]] for part in (self.first, self.end, self.share))
        return Membership(self.ks[[index]], *parts)

    def bandwidths(self, neighbours: Neighbours) -> Array:
        """(m, len(ks)): the distance of the nearest row beyond the k-th and its ties.

        Where no row is left, it is (k + 1) / k times the k-th's distance, or 1 if that is 0.
        """
        distance, width = neighbours.distance, neighbours.distance.shape[1]
        end = self.ks[None] if self.end is None else self.end
        beyond = np.where(end < width, neighbours.at(distance, np.minimum(end, width - 1)), np.inf)
        if np.isfinite(beyond).all():
            return beyond
        last = neighbours.at(distance, end - 1)
        return np.where(np.isfinite(beyond), beyond, np.where(last, last * (1 + 1 / self.ks), 1.0))

    def totals(self, values: Array) -> Array:
        """(m, len(ks)): the sum of values (m, width) over each neighbourhood."""
        if self.first is None or self.end is None or self.share is None:
            if len(self.ks) == 1:
                return values[:, : self.ks[0]].sum(axis=1, keepdims=True, dtype=float)
            sums = np.cumsum(values[:, : self.ks[-1]], axis=1, dtype=float)
            return sums if len(self.ks) == self.ks[-1] else sums[:, self.ks - 1]
        running = _running_sums(values)
        rows = running.shape[1] * np.arange(len(running))[:, None]
        return (1 - self.share) * running.take(rows + self.first) + self.share * running.take(rows + self.end)

    def at_last_k(self, width: int) -> Array:
        """How much each column counts at the last k; broadcasts to (m, width)."""
        columns = np.arange(width)
        if self.first is None or self.end is None or self.share is None:
            return (columns < self.ks[-1])[None].astype(float)
        return np.where(columns < self.first[:, -1:], 1.0, self.share[:, -1:] * (columns < self.end[:, -1:]))


def _running_sums(values: Array) -> Array:
    sums = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=sums[:, 1:])
    return sums
