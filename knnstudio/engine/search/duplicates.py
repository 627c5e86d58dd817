"""Collapse equal rows into counted points. Without it, data on few distinct points turn quadratic."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array, blocks, places_in_runs
from knnstudio.engine.parallel import locked_cached_property


@dataclass(frozen=True, eq=False)
class Duplicates:
    """Groups of equal rows. Group g is the rows `order[starts[g]:][:counts[g]]`.

    Where all rows differ, group g is row g.
    """

    order: Array
    starts: Array
    counts: Array

    @classmethod
    def find(cls, x: Array, labels: Array | None = None) -> "Duplicates":
        """Group the rows of `x` that are equal and, given `labels`, equally labelled.

        Rows are brought together by a projection and then compared in full. So unequal rows never
        share a group, and equal rows that the projection leaves apart cost only time.
        """
        mix = np.cos(np.arange(1, x.shape[1] + 2) ** 1.5)
        keys = np.einsum("ij,j->i", x, mix[1:])
        if labels is not None:
            keys += mix[0] * labels
        if np.diff(np.sort(keys)).all():
            rows = np.arange(len(x))
            return cls(rows, rows, np.ones(len(x), np.intp))
        order = np.argsort(keys)
        suspects = np.flatnonzero(np.diff(keys[order]) == 0)
        opens_group = np.ones(len(x), bool)
        for part in blocks(len(suspects), x.shape[1]):
            before, after = order[suspects[part]], order[suspects[part] + 1]
            differs = (x[before] != x[after]).any(axis=1)
            if labels is not None:
                differs |= labels[before] != labels[after]
            opens_group[suspects[part] + 1] = differs
        starts = np.flatnonzero(opens_group)
        if len(starts) == len(x):
            order = starts
        return cls(order, starts, np.diff(starts, append=len(x)))

    @property
    def any(self) -> bool:
        return len(self.starts) < len(self.order)

    def distinct(self, values: Array) -> Array:
        """One row's value for each group."""
        return values[self.order[self.starts]] if self.any else values

    def means(self, values: Array) -> Array:
        return np.add.reduceat(values[self.order], self.starts) / self.counts if self.any else values

    def members(self, groups: Array) -> tuple[Array, Array]:
        """The rows of these groups, and for each the position of its group in `groups`."""
        if not self.any:
            return groups, np.arange(len(groups))
        counts = self.counts[groups]
        owner = np.repeat(np.arange(len(groups)), counts)
        return self.order[self.starts[groups][owner] + places_in_runs(counts)], owner

    @locked_cached_property
    def group_of(self) -> Array:
        groups = np.empty(len(self.order), np.intp)
        groups[self.order] = np.repeat(np.arange(len(self.starts)), self.counts)
        return groups
