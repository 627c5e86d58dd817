"""Cross-validation laid open: which rows each split holds out, and how much a shuffle matters."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Steps, portion
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation.cross_validation import chosen_ks, cross_validate, largest_k
from knnstudio.engine.validation.predictors import knn_predictor
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import Folds, Scheme, Splitting
from knnstudio.labs.simulation import paced

# More rows or splits than this would be thinner than a pixel.
DIAGRAM_SIDE = 200
USUAL_REPEATS = 5
MOST_REPEATS = 20
LARGEST_K = 100


class Splits:
    """Every fit of a cross-validation, numbered from 0."""

    def __init__(self, sample: Sample, folds: Folds) -> None:
        self._sample, self._of_row = sample, folds.of_row
        # Rows stand in the order of their first fold, so that the diagram shows blocks.
        keys = [sample.y] if sample.classes else [np.arange(len(sample))]
        if folds.of_row is None:
            self._per_repeat = self.count = len(sample)
        else:
            self._per_repeat = int(folds.of_row.max()) + 1
            self.count = len(folds.of_row) * self._per_repeat
            keys.append(np.where(folds.of_row[0] < 0, 1, folds.of_row[0]))
        self._order = np.lexsort(keys)

    def held_out(self, split: int, rows: Array) -> Array:
        """Which of these rows the split validates on."""
        if self._of_row is None:
            return rows == self._order[split]
        repeat, fold = divmod(split, self._per_repeat)
        return self._of_row[repeat, rows] == fold

    def diagram(self, split: int) -> "Diagram":
        """A page of the splits that includes this one."""
        first = split - split % DIAGRAM_SIDE
        splits, n = np.arange(first, min(first + DIAGRAM_SIDE, self.count)), len(self._sample)
        places = splits if self._of_row is None else np.linspace(0, n - 1, min(n, DIAGRAM_SIDE)).round()
        rows = self._order[places.astype(int)]
        held = np.array([self.held_out(each, rows) for each in splits.tolist()])
        return Diagram(splits, rows, held, self._sample.take(rows), self.count, n)


@dataclass(frozen=True, eq=False)
class Diagram:
    """held: (splits, rows), for some of `split_count` splits and of `row_count` training rows."""

    splits: Array
    rows: Array
    held: Array
    sample: Sample
    split_count: int
    row_count: int


@dataclass(frozen=True, eq=False)
class Shuffled:
    """One scheme's CV curves (shuffles, ks) and the k that each chooses. Leave-one-out has one curve."""

    splitting: Splitting
    curves: Array
    chosen: Array

    @property
    def name(self) -> str:
        scheme, folds, repeats = self.splitting.scheme, self.splitting.folds, self.splitting.repeats
        if scheme is not Scheme.FOLDS:
            return scheme.label
        return f"{folds} folds" + f" × {repeats}" * (repeats > 1)

    @property
    def ks(self) -> Array:
        return np.arange(1, self.curves.shape[1] + 1)

    @property
    def mean(self) -> Array:
        return self.curves.mean(axis=0)

    @property
    def movement(self) -> Array:
        """The curve's standard deviation from one shuffle to the next."""
        return self.curves.std(axis=0, ddof=min(1, len(self.curves) - 1))


@dataclass(frozen=True, eq=False)
class Luck:
    """The schemes that `rows` rows are enough for."""

    schemes: tuple[Shuffled, ...]
    rows: int

    def under(self, splitting: Splitting) -> Shuffled:
        """The scheme most like this one."""
        same = [each for each in self.schemes if each.splitting.scheme is splitting.scheme] or self.schemes
        return same[-1] if splitting.repeats > 1 else same[0]


def compared(splitting: Splitting) -> Splitting:
    """The part of a splitting that `luck` depends on."""
    repeats = min(splitting.repeats, MOST_REPEATS) if splitting.repeats > 1 else USUAL_REPEATS
    return replace(splitting, scheme=Scheme.FOLDS, repeats=repeats)


def luck(
    sample: Sample,
    deal: Callable[[Splitting], Folds],
    repeated: Splitting,
    model: Params,
    score: Score,
    shuffles: int,
) -> Steps[Luck]:
    """`repeated` comes from `compared`. `deal` gives the sample's folds under any splitting."""
    once = replace(repeated, repeats=1)
    wanted = [
        once,
        repeated,
        replace(once, scheme=Scheme.SUBSAMPLE),
        replace(once, scheme=Scheme.LEAVE_ONE_OUT),
    ]
    found: dict[Splitting, list[tuple[Array, int]]] = {splitting: [] for splitting in wanted}
    seeds = np.random.default_rng([repeated.seed, 4]).integers(2**31, size=shuffles).tolist()

    def work() -> Steps[None]:
        for index, seed in enumerate(seeds):
            for splitting in wanted[:-1] if index else wanted:
                try:
                    folds = deal(replace(splitting, seed=seed))
                except InputError:
                    if splitting.scheme is Scheme.LEAVE_ONE_OUT:  # which needs the fewest rows
                        raise
                    continue
                ks = np.arange(1, min(LARGEST_K, largest_k(sample, folds)) + 1)
                validating = cross_validate(knn_predictor(model, ks), sample, folds, score)
                estimate = yield from portion(validating, index / shuffles, index / shuffles)
                found[splitting].append((estimate.error, chosen_ks(ks, estimate)[0]))

    def summary() -> Luck | None:
        schemes = []
        for splitting, runs in found.items():
            if runs:
                curves, chosen = zip(*runs, strict=True)
                shortest = min(map(len, curves))  # groups make folds of other sizes each time
                schemes.append(
                    Shuffled(splitting, np.array([c[:shortest] for c in curves]), np.array(chosen))
                )
        return Luck(tuple(schemes), len(sample)) if schemes else None

    return (yield from paced(work(), summary))
