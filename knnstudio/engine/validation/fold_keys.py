"""A lasting key for each row, from which every shuffled split is derived.

Keys are given once, in a canonical order of the rows' contents. So splits don't depend on row order,
and adding, moving or deleting a row leaves every other row in its fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from knnstudio.engine.arrays import Array, freeze, places_in_runs, ranks


@dataclass(frozen=True, eq=False)
class SavedSplit:
    """A hold-out and folds from a study or course file, kept so that no change of library can alter them."""

    splitting: Any
    held_out: Array
    folds: Array | None


@dataclass(frozen=True, eq=False)
class FoldKeys:
    """The rows' keys: row i is number `serial[i]` of `stratum[i]`, which began with `issued[stratum]` rows.

    added: the stratum of every row that was added since, deleted ones too. The j-th has the serial
    `issued[stratum] + j`.
    """

    stratum: Array
    serial: Array
    issued: tuple[int, ...]
    added: Array
    saved: tuple[SavedSplit, ...] = ()

    def __post_init__(self) -> None:
        freeze(self.stratum, self.serial, self.added)

    @classmethod
    def issue(cls, x: Array, y: Array, class_count: int, names: Sequence[str] = ()) -> "FoldKeys":
        """Keys for a new dataset: one stratum per class, or a single one for regression."""
        stratum = y.astype(np.intp) if class_count else np.zeros(len(y), np.intp)
        issued = np.bincount(stratum, minlength=max(class_count, 1))
        serial = np.empty(len(y), np.intp)
        serial[_canonical_order(x, y, names)] = places_in_runs(issued)
        return cls(stratum, serial, tuple(issued.tolist()), np.empty(0, np.intp))

    @property
    def place_among_added(self) -> Array:
        """Negative for the rows that were there from the start."""
        return self.serial - np.array(self.issued)[self.stratum]

    @property
    def drawn(self) -> Array:
        return self.place_among_added >= 0

    def saved_like(self, splitting: Any) -> list[SavedSplit]:
        """The saved splits that hold out the same rows as `splitting`."""
        return [each for each in self.saved if each.splitting.without_folds() == splitting.without_folds()]

    def take(self, rows: Array) -> "FoldKeys":
        return FoldKeys(self.stratum[rows], self.serial[rows], self.issued, self.added)

    def extended(self, stratum: int, count: int) -> "FoldKeys":
        """These keys and `count` new ones in `stratum`."""
        issued, strata = self.issued + (0,) * (stratum + 1 - len(self.issued)), np.full(count, stratum)
        serials = issued[stratum] + len(self.added) + np.arange(count)
        return FoldKeys(
            np.append(self.stratum, strata),
            np.append(self.serial, serials),
            issued,
            np.append(self.added, strata),
        )


def _canonical_order(x: Array, y: Array, names: Sequence[str]) -> Array:
    """Rows sorted by target, then by columns in an order that their contents decide, or else their names."""
    if not len(y):
        return np.empty(0, np.intp)
    least = np.fmin.reduce(x)
    by_name = ranks(np.array(names)) if names else np.arange(x.shape[1])
    summaries = np.nan_to_num([by_name, least, np.fmax.reduce(x), (x == least).sum(axis=0)])
    columns = [x[:, column] for column in np.lexsort(summaries)]
    # Two keys usually tell all rows apart, and a key costs a sort.
    keys = [*columns[-1:], y]
    order = np.lexsort(keys)
    if np.any([np.abs(np.diff(key[order])) > 0 for key in keys], axis=0).all():
        return order
    return np.lexsort([*columns, y])
