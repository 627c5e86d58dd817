"""Which column is the target and which are features, and the dataset that follows."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.dataset import MAX_CLASSES, MISSING, Column, Dataset, Kind
from knnstudio.data.tables.cells import folded, number_text
from knnstudio.data.tables.ignored_columns import EMPTY, ROW_NUMBER
from knnstudio.data.tables.table import Table, unnamed
from knnstudio.data.tables.wording import counted, listed, quoted
from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.errors import InputError
from knnstudio.engine.sample import sorted_names

MOST_DEFAULT_CLASSES = 10
FEWEST_PIXELS = 64
MOST_LIKELY_TARGETS = 4

_TARGET_NAME = re.compile(r"target|class|label|species|outcome|response|diagnosis")
_LIKELY_NAME = re.compile(
    r"y .*|(?:.*[\W_])?(?:target|class|label|survived|churn|quality|price|variety|result|digit)(?:[\W_].*)?"
)


@dataclass(frozen=True)
class Guess:
    """A guess of the target column, and whether it is `sure` enough to use without asking."""

    name: str
    sure: bool


@dataclass(frozen=True)
class Roles:
    """The chosen target, features and task. None means `default_features` or `is_classification`."""

    target: str
    features: tuple[str, ...] | None = None
    classification: bool | None = None


def guess_target(table: Table) -> Guess:
    """The likeliest target. It is `sure` only when nothing speaks for another column."""
    usable = _usable(table)
    labels = [column for column in usable if _could_be_label(column)]
    names = {folded(column.name) for column in usable}
    named = _named_like(_TARGET_NAME, usable)
    likely = [column for column in _named_like(_LIKELY_NAME, usable) if column not in named]
    ys = [column for column in usable if folded(column.name) == "y"]
    # Beside x, y may be a coordinate: then a label or a z comes with them.
    if "x" not in names or not (named or labels or "z" in names):
        named += ys
    if named:
        return Guess(named[0].name, len(named) == 1 and not likely)
    if not table.has_header and (pixel_label := _label_of_pixels(table)):
        return Guess(pixel_label, True)
    if len(labels) == 1 and likely in ([], labels) and labels[0] in (usable[0], usable[-1]):
        # A leading category is often a mere feature, like sex before a person's measurements.
        many_classes = len(labels[0].levels) > 5 and not _is_continuous(table, usable[-1])
        return Guess(labels[0].name, not ys and (bool(likely) or labels[0] == usable[-1] or many_classes))
    if likely:
        return Guess(likely[-1].name, False)
    # In a questionnaire, all the answers have the same levels and the target has others.
    unlike = [column for column in usable if column.levels != usable[-1].levels]
    return Guess((unlike[0] if len(labels) > 2 and len(unlike) == 1 else usable[-1]).name, False)


def likely_targets(table: Table) -> tuple[str, ...]:
    """A few columns to offer where the guess is unsure, the likeliest first."""
    usable, stem = _usable(table), folded(table.name.split(".")[0])
    like_file = [column.name for column in usable if folded(column.name) == stem]
    others = [*_named_like(_TARGET_NAME, usable), usable[0], usable[-1], *_named_like(_LIKELY_NAME, usable)]
    others += filter(_could_be_label, usable)
    ranked = [*like_file, guess_target(table).name, *(column.name for column in others)]
    return tuple(dict.fromkeys(ranked))[:MOST_LIKELY_TARGETS]


def can_be_either_task(table: Table, target: int) -> bool:
    """Whether the target is numeric with few enough values to be classes."""
    if table.columns[target].categorical:
        return False
    repeats = _repeating_values(table.values[:, target], MAX_CLASSES) is not None
    return repeats or is_classification(table, target)


def is_classification(table: Table, target: int) -> bool:
    """The default task: classes for words, a few whole numbers that repeat, or a few of any under "class"."""
    if table.columns[target].categorical:
        return True
    if folded(table.columns[target].name) == "class":  # as a drawing is exported, whatever its classes' names
        return _few_values(table.values[:, target], MOST_DEFAULT_CLASSES) is not None
    distinct = _repeating_values(table.values[:, target], MOST_DEFAULT_CLASSES)
    return distinct is not None and not (distinct % 1).any()


def default_features(table: Table, target: int | None) -> list[int]:
    """The columns that are not ignored, or else the last one that was taken for row numbers."""
    others = [(at, column) for at, column in enumerate(table.columns) if at != target]
    counters = [at for at, column in others if column.ignored == ROW_NUMBER]
    return [at for at, column in others if not column.ignored] or counters[-1:]


def to_dataset(table: Table, roles: Roles) -> tuple[Dataset, tuple[int, ...]]:
    """The dataset, and the indices of its features that are switched on."""
    [target] = table.places([roles.target])
    active = _active_features(table, target, roles)
    usable = [at for at, column in enumerate(table.columns) if not column.ignored and at != target]
    features = sorted({*usable, *active})
    extras = sorted(set(range(len(table.columns))) - {target, *features})

    rows, left_out = labelled_rows(table, target)
    y, classes = _targets(table, target, rows, roles.classification)
    x = _cells(table, rows, features)
    columns = [replace(table.columns[at], ignored="") for at in features]
    notes = [*table.notes, *_ignored_notes([table.columns[at] for at in extras]), *left_out]
    notes += _missing_notes(columns, x)
    columns = [_with_missing_level(column, x[:, at]) for at, column in enumerate(columns)]

    dataset = replace(
        Dataset.of(table.name, tuple(columns), x, table.columns[target].name, y, classes),
        row_numbers=rows + 1,
        extras=tuple(table.columns[at] for at in extras),
        extra_values=_cells(table, rows, extras),
        is_table=True,
        notes=tuple(notes),
    )
    return dataset, tuple(place for place, at in enumerate(features) if at in active)


def labelled_rows(table: Table, target: int) -> tuple[Array, list[str]]:
    """The rows that have a target, and a note on any that don't."""
    name = quoted(table.columns[target].name)
    rows = np.flatnonzero(~np.isnan(table.values[:, target]))
    if not len(rows):
        raise InputError(f"The target {name} has no values in {table.name}.")
    lost = len(table) - len(rows)
    note = f"Left out {counted(lost, 'row')} of {table.name} without a value for {name}."
    return rows, [note] if lost else []


def _usable(table: Table) -> list[Column]:
    return [column for column in table.columns if not column.ignored] or list(table.columns)


def _named_like(pattern: re.Pattern[str], columns: list[Column]) -> list[Column]:
    return [column for column in columns if pattern.fullmatch(folded(column.name))]


def _could_be_label(column: Column) -> bool:
    return column.kind is Kind.CATEGORY and 1 < len(column.levels) <= MAX_CLASSES


def _is_continuous(table: Table, column: Column) -> bool:
    return _few_values(table.values[:, table.columns.index(column)], 2 * MOST_DEFAULT_CLASSES) is None


def _label_of_pixels(table: Table) -> str | None:
    """The label before or after a square image, where only one end looks like a label."""
    pixels = len(table.columns) - 1
    if pixels < FEWEST_PIXELS or math.isqrt(pixels) ** 2 != pixels:
        return None

    def is_label(at: int) -> bool:
        distinct = _few_values(table.values[:, at], MAX_CLASSES)
        if distinct is None or len(distinct) < 2 or (distinct % 1).any():
            return False
        # A corner pixel is nearly always background.
        return bool(np.mean(table.values[:, at] == distinct[0]) < 0.75)

    ends = [at for at in (0, pixels) if is_label(at)]
    return unnamed(ends[0]) if len(ends) == 1 else None


def _few_values(values: Array, most: int) -> Array | None:
    """The distinct values in order, or None if there are more than `most`."""
    distinct = np.empty(0)
    for part in blocks(len(values), 1):
        distinct = np.union1d(distinct, values[part][~np.isnan(values[part])])
        if len(distinct) > most:
            return None
    return distinct


def _repeating_values(values: Array, most: int) -> Array | None:
    """Like `_few_values`, but there must also be about two rows or more for each value."""
    rows = int(np.count_nonzero(~np.isnan(values)))
    return _few_values(values, min(most, max(2, rows // 2)))


def _active_features(table: Table, target: int, roles: Roles) -> set[int]:
    if roles.features is None:
        if features := default_features(table, target):
            return set(features)
        ignored = _ignored_notes([column for at, column in enumerate(table.columns) if at != target])
        advice = [*ignored, "Choose one as a feature."] if ignored else ["Check the separator."]
        raise InputError(" ".join([f"{table.name} has no feature beside the target.", *advice]))
    active = set(table.places(roles.features))
    if target in active:
        raise InputError(f"{quoted(table.columns[target].name)} is the target, so it can't be a feature too.")
    if not active:
        raise InputError("Choose at least one feature.")
    if empty := [table.columns[at].name for at in sorted(active) if table.columns[at].ignored == EMPTY]:
        raise InputError(f"{quoted(empty[0])} has no values, so it can't be a feature.")
    return active


def _targets(table: Table, at: int, rows: Array, classify: bool | None) -> tuple[Array, tuple[str, ...]]:
    column, y = table.columns[at], table.values[rows, at]
    if not (is_classification(table, at) if classify is None else classify):
        if column.categorical:
            raise InputError(
                f"Regression needs numbers, but {quoted(column.name)} holds {listed(column.levels, 3)}. "
                "Choose classification or another target."
            )
        return y, ()
    distinct = _few_values(y, MAX_CLASSES)
    if distinct is None:
        raise InputError(
            f"{quoted(column.name)} has more different values than the limit of {MAX_CLASSES} classes. "
            f"Choose {'' if column.categorical else 'regression or '}another target."
        )
    names = [column.text(value) if column.categorical else number_text(value) for value in distinct]
    return np.searchsorted(distinct, y), tuple(names)


def _cells(table: Table, rows: Array, columns: list[int]) -> Array:
    """A row-major copy, made in blocks that fit the cache."""
    cells = np.empty((len(rows), len(columns)))
    for part in blocks(len(rows), len(table.columns)):
        cells[part] = table.values[part if len(rows) == len(table) else rows[part]][:, columns]
    return cells


def _ignored_notes(columns: list[Column]) -> list[str]:
    by_reason = defaultdict(list)
    for column in columns:
        by_reason[column.ignored].append(column.name)
    return [f"Ignored {listed(names)} ({reason})." for reason, names in by_reason.items()]


def _missing_notes(columns: list[Column], x: Array) -> list[str]:
    counts = np.isnan(x).sum(axis=0)
    notes = []
    for categorical, nouns, treatment in (
        (False, ("missing number",), "each takes its column's training median"),
        (True, ("missing category", "missing categories"), f"each counts as the category {quoted(MISSING)}"),
    ):
        if places := [at for at in np.flatnonzero(counts) if columns[at].categorical == categorical]:
            names = listed([columns[at].name for at in places], 4)
            notes.append(f"{counted(counts[places].sum(), *nouns)} in {names}: {treatment}.")
    return notes


def _with_missing_level(column: Column, codes: Array) -> Column:
    """Give a categorical column's missing values a level of their own, changing `codes` in place."""
    if not column.categorical or not (gaps := np.isnan(codes)).any():
        return column
    levels = sorted_names([*column.levels, MISSING])
    place = levels.index(MISSING)
    codes += codes >= place
    codes[gaps] = place
    return replace(column, levels=tuple(levels))
