"""Hold-outs and cross-validation folds."""

import heapq
from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array, freeze
from knnstudio.engine.errors import InputError
from knnstudio.engine.options import Choice
from knnstudio.engine.validation.fold_keys import FoldKeys

# Sub-sampling validates on one of this many parts of the training rows.
SUBSAMPLE_PARTS = 4
MAX_REPEATS = 1000


class Scheme(Choice):
    """A kind of cross-validation."""

    FOLDS = "folds", "Folds", "Each fold in turn is predicted from the others."
    LEAVE_ONE_OUT = "loo", "Leave one out", "Each row is predicted from all the others."
    SUBSAMPLE = "subsample", "Sub-sampling", "A random quarter is predicted from the rest, again and again."
    NONE = "none", "None", "No cross-validation."


@dataclass(frozen=True)
class Splitting:
    """The settings of the hold-out and of cross-validation.

    `repeats` reshuffles the folds; `draws` is the same for sub-sampling.
    `group` names a column whose equal values stay together. `in_order` cuts unshuffled blocks.
    """

    scheme: Scheme = Scheme.FOLDS
    folds: int = 10
    repeats: int = 1
    draws: int = 10
    seed: int = 0
    holdout: float = 0.0
    group: str | None = None
    in_order: bool = False

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {self.folds}.")
        if not (1 <= self.repeats <= MAX_REPEATS and 1 <= self.draws <= MAX_REPEATS):
            raise InputError(f"The number of repeats must be between 1 and {MAX_REPEATS:,}.")
        if not 0 <= self.holdout < 1:
            raise InputError(f"The hold-out must be a fraction from 0 to below 1, not {self.holdout:g}.")
        if self.seed < 0:
            raise InputError("The seed can't be negative.")
        if self.group is not None and self.in_order:
            raise InputError("Splits can keep groups together or run in order, but not both.")

    def without_folds(self) -> "Splitting":
        """Only what decides the hold-out."""
        if not self.holdout:
            return Splitting()
        return Splitting(seed=self.seed, holdout=self.holdout, group=self.group, in_order=self.in_order)


@dataclass(frozen=True, eq=False)
class Folds:
    """The folds of a cross-validation.

    of_row: (repeats, training rows), each row's fold, or −1 where it is never validated. None for
    leave-one-out by rows, which needs no refitting.
    """

    of_row: Array | None
    subsampled: bool = False

    def __post_init__(self) -> None:
        if self.of_row is not None:
            freeze(self.of_row)


class Splitter:
    """Splits the rows of one dataset. `groups` (n,) holds the group column's values, where there is one."""

    def __init__(self, fold_keys: FoldKeys, splitting: Splitting, groups: Array | None = None) -> None:
        self._fold_keys = fold_keys
        self._splitting = splitting
        self._groups = None if groups is None else _group_indices(groups, fold_keys)
        self._held_counts = _held_counts(np.array(fold_keys.issued), splitting.holdout)
        self._position = self._shuffled(fold_keys.serial, np.array(fold_keys.issued), self._random(0))
        saved = fold_keys.saved_like(splitting)
        self._saved_folds = next((each.folds for each in saved if each.splitting == splitting), None)
        self.held_out = saved[0].held_out if saved else self._hold_out() & ~fold_keys.drawn

    def folds(self) -> Folds:
        """The folds of the rows that aren't held out."""
        splitting, training = self._splitting, ~self.held_out
        groups = None if self._groups is None else np.unique(self._groups[training], return_inverse=True)[1]
        units = int(training.sum()) if groups is None else len(np.unique(groups))
        what = "training rows" if groups is None else f"values of “{splitting.group}” in the training rows"
        subsampled = splitting.scheme is Scheme.SUBSAMPLE
        parts = {Scheme.FOLDS: splitting.folds, Scheme.SUBSAMPLE: SUBSAMPLE_PARTS}.get(splitting.scheme, 2)
        if units < parts:
            name = f"{parts} folds need" if splitting.scheme is Scheme.FOLDS else "Cross-validation needs"
            raise InputError(
                f"{name} at least {parts} {what}, and there {'is' if units == 1 else 'are'} {units}."
            )
        if self._saved_folds is not None:
            return Folds(self._saved_folds, subsampled)
        if splitting.scheme is Scheme.LEAVE_ONE_OUT:
            return Folds(None if groups is None else groups[None])
        repeats = splitting.draws if subsampled else 1 if splitting.in_order else splitting.repeats
        dealt = np.array([self._deal(parts, self._random(1 + repeat))[training] for repeat in range(repeats)])
        if subsampled:
            dealt = np.where(dealt == dealt.min(axis=1, keepdims=True), 0, -1)
        return Folds(dealt, subsampled)

    def sampled(self, size: int) -> Array:
        """A mask of about `size` rows, stratified, to score in place of all."""
        issued = np.array(self._fold_keys.issued)
        position = self._shuffled(self._fold_keys.serial, issued, self._random(MAX_REPEATS + 1))
        quota = np.ceil(issued * size / max(issued.sum(), 1))
        return (position < quota[self._fold_keys.stratum]) | self._fold_keys.drawn

    def _random(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._splitting.seed, purpose])

    def _shuffled(self, positions: Array, sizes: Array, random: np.random.Generator) -> Array:
        """Permute positions 0 … size − 1 within each stratum; positions outside that range stay."""
        stratum = self._fold_keys.stratum
        permutations = np.concatenate([random.permutation(size) for size in sizes])
        inside = (positions >= 0) & (positions < sizes[stratum])
        shuffled = positions.copy()
        shuffled[inside] = permutations[((np.cumsum(sizes) - sizes)[stratum] + positions)[inside]]
        return shuffled

    def _hold_out(self) -> Array:
        stratum = self._fold_keys.stratum
        wanted = int(self._held_counts.sum())
        if not wanted or (self._groups is None and not self._splitting.in_order):
            return self._position < self._held_counts[stratum]
        original = ~self._fold_keys.drawn
        if self._groups is None:
            groups = np.arange(original.sum())
            held = groups >= len(groups) - wanted
        else:
            groups = np.unique(self._groups[original], return_inverse=True)[1]
            sizes = np.bincount(groups)
            order = self._random(0).permutation(len(sizes))
            taken = np.searchsorted(np.cumsum(sizes[order]) - sizes[order] / 2, wanted)
            held = np.isin(groups, order[: max(taken, 1)])
        for each in np.unique(stratum[original]):  # every class keeps a training row
            if held[members := stratum[original] == each].all():
                held &= groups != groups[members].min()
        everything = np.zeros(len(stratum), bool)
        everything[original] = held
        return everything

    def _deal(self, parts: int, random: np.random.Generator) -> Array:
        """The fold of every row; that of a held-out row means nothing."""
        fold_keys = self._fold_keys
        original = ~fold_keys.drawn & ~self.held_out
        folds = np.zeros(len(original), np.min_scalar_type(-parts))
        loads = np.zeros((len(fold_keys.issued), parts), np.intp)
        turn, later = random.integers(parts), np.random.default_rng(random.integers(1 << 32))
        if self._groups is not None:
            folds[original] = _pack(np.unique(self._groups[original], return_inverse=True)[1], parts, random)
        elif self._splitting.in_order:
            folds[original] = self._blocks(int(original.sum()), parts, random)
        else:  # round the folds, class after class
            sizes = np.array(fold_keys.issued) - self._held_counts
            starts = np.cumsum(sizes) - sizes + turn
            positions = self._shuffled(self._position - self._held_counts[fold_keys.stratum], sizes, random)
            folds[:] = (positions + starts[fold_keys.stratum]) % parts
            loads += (np.arange(parts) - starts[:, None]) % parts < sizes[:, None] % parts
        folds[fold_keys.drawn] = _top_up(loads, fold_keys.added, later)[
            fold_keys.place_among_added[fold_keys.drawn]
        ]
        return folds

    def _blocks(self, rows: int, parts: int, random: np.random.Generator) -> Array:
        """For sub-sampling, fold 0 is one stretch that starts anywhere."""
        if self._splitting.scheme is not Scheme.SUBSAMPLE:
            return np.arange(rows) * parts // max(rows, 1)
        since = np.arange(rows) - random.integers(rows - rows // parts + 1)
        return (since < 0) | (since >= rows // parts)


def _top_up(loads: Array, strata: Array, random: np.random.Generator) -> Array:
    """Give each added row to the fold with the fewest of its class, and then the fewest in all.

    `loads` is (strata, folds). A row's fold depends only on those before it.
    """
    folds, totals = np.empty(len(strata), np.intp), loads.sum(axis=0)
    weighted = loads * float(len(strata) + len(loads) + 1)
    for index, stratum in enumerate(strata.tolist()):
        folds[index] = fold = (weighted[stratum] + totals + random.random(len(totals))).argmin()
        weighted[stratum, fold] += len(strata) + len(loads) + 1
        totals[fold] += 1
    return folds


def _held_counts(sizes: Array, share: float) -> Array:
    """Rows to hold out of each stratum, by largest remainder, leaving each a training row."""
    exact = sizes * share
    counts = np.floor(exact).astype(np.intp)
    roomy = np.flatnonzero(counts < sizes - 1)
    spare = round(exact.sum()) - counts.sum()
    counts[roomy[np.argsort((counts - exact)[roomy], kind="stable")[:spare]]] += 1
    return counts


def _group_indices(values: Array, fold_keys: FoldKeys) -> Array:
    """Groups numbered in sorted order; a row without a value is a group of its own."""
    groups = np.unique(values, return_inverse=True)[1]
    alone = np.flatnonzero(np.isnan(values))
    in_key_order = alone[np.lexsort((fold_keys.serial[alone], fold_keys.stratum[alone]))]
    groups[in_key_order] += np.arange(len(alone))
    return groups


def _pack(groups: Array, parts: int, random: np.random.Generator) -> Array:
    """Give each group, in random order, to the fold that is smallest so far."""
    sizes = np.bincount(groups).tolist()
    fold_of = np.empty(len(sizes), np.intp)
    loads = [(0, fold) for fold in range(parts)]
    for group in random.permutation(len(sizes)).tolist():
        load, fold_of[group] = loads[0]
        heapq.heapreplace(loads, (load + sizes[group], loads[0][1]))
    return fold_of[groups]
