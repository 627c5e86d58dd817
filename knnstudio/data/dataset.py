"""A dataset: frozen rows, what their columns mean, and where they came from."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from knnstudio.data.recipe import Recipe
from knnstudio.data.tables.cells import MISSING_MARKS, folded
from knnstudio.engine.arrays import Array, freeze
from knnstudio.engine.errors import InputError
from knnstudio.engine.validation.fold_keys import FoldKeys

MAX_CLASSES = 200
MISSING = "(missing)"
UNSEEN = "(unseen)"


class Kind(StrEnum):
    """The type of a column."""

    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"


@dataclass(frozen=True)
class Column:
    """A column's name and type. All but numbers are stored as indices into `levels`; NaN is missing.

    `ignored` says why it is not a feature by default ("row number", "ID", "date", "free text").
    """

    name: str
    kind: Kind = Kind.NUMBER
    levels: tuple[str, ...] = field(default=(), repr=False)
    ignored: str = ""

    @property
    def categorical(self) -> bool:
        return self.kind is not Kind.NUMBER

    def text(self, value: float) -> str:
        """A stored value as text for display."""
        if np.isnan(value) or (self.categorical and value < 0):
            return MISSING
        if not self.categorical:
            return f"{value:.10g}"
        return self.levels[int(value)] if value < len(self.levels) else UNSEEN

    def readable(self, values: Array) -> Array:
        """Stored values as a file holds them: numbers, or level names with the missing ones empty."""
        if not self.categorical:
            missing, known = np.isnan(values), np.nan_to_num(values)
            if (known % 1).any() or (np.abs(known) > 2**53).any():
                return values
            whole = known.astype(np.int64)
            return np.where(missing, "", whole.astype(object)) if missing.any() else whole
        names = np.array([*("" if level == MISSING else level for level in self.levels), UNSEEN, ""], object)
        return names[np.clip(np.nan_to_num(values, nan=-1), -1, len(self.levels)).astype(int)]


@dataclass(frozen=True, eq=False)
class Rows:
    """A test set, in the columns and category codes of its dataset."""

    name: str
    x: Array
    y: Array

    def __post_init__(self) -> None:
        freeze(self.x, self.y)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows. Every edit returns a new dataset, and datasets compare by identity.

    x: (n, len(features)) float64. `features` are all the columns that a model could use.
    y: (n,) indices into `classes`, or float64 targets where `classes` is empty.
    row_numbers: (n,) each row's number in its table, from 1; later rows count on from there.
    extra_values: (n, len(extras)), the ignored columns, kept to show and to group rows by.
    test: a generator's fresh rows or a test file's; without it a table holds rows out.
    recipe: the generator and seeds that made the rows, which give their true distribution.
    notes: sentences on what reading the table left out or changed.
    fold_keys: a lasting key for each row, from which shuffled splits are derived.
    origin_id: an ID that a dataset shares with its edited versions.
    series_id: an ID that it also shares with later samples from the same generator.
    """

    name: str
    features: tuple[Column, ...]
    x: Array
    target: str
    y: Array
    classes: tuple[str, ...]
    fold_keys: FoldKeys
    row_numbers: Array
    extras: tuple[Column, ...]
    extra_values: Array
    is_table: bool = False
    test: Rows | None = None
    recipe: Recipe | None = None
    notes: tuple[str, ...] = ()
    origin_id: object = field(default_factory=object, repr=False)
    series_id: object = field(default_factory=object, repr=False)

    def __post_init__(self) -> None:
        freeze(self.x, self.y, self.row_numbers, self.extra_values)

    @classmethod
    def of(
        cls,
        name: str,
        features: tuple[Column, ...],
        x: Array,
        target: str,
        y: Array,
        classes: tuple[str, ...] = (),
    ) -> "Dataset":
        """A new dataset with its own fold keys. Use `dataclasses.replace` for the remaining fields."""
        y = y.astype(np.intp if classes else np.float64)
        fold_keys = FoldKeys.issue(x, y, len(classes), [feature.name for feature in features])
        return cls(name, features, x, target, y, classes, fold_keys, np.arange(len(y)) + 1, (), x[:, :0])

    def __len__(self) -> int:
        return len(self.y)

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def categorical(self) -> Array:
        return np.array([feature.categorical for feature in self.features], bool)

    def target_text(self, value: float) -> str:
        return self.classes[int(value)] if self.classes else f"{value:.6g}"

    def with_points(self, x: Array, y: Array) -> "Dataset":
        """Add rows; for classes, all of one class."""
        count = len(y)
        if not count:
            return self
        return replace(
            self,
            x=np.concatenate([self.x, x]),
            y=np.concatenate([self.y, y.astype(self.y.dtype)]),
            fold_keys=self.fold_keys.extended(int(y[0]) if self.classes else 0, count),
            row_numbers=np.append(self.row_numbers, self.row_numbers.max(initial=0) + 1 + np.arange(count)),
            extra_values=np.concatenate([self.extra_values, np.full((count, len(self.extras)), np.nan)]),
        )

    def with_point_moved(self, row: int, x: Array, y: float) -> "Dataset":
        moved_x, moved_y = self.x.copy(), self.y.copy()
        moved_x[row], moved_y[row] = x, y
        return replace(self, x=moved_x, y=moved_y)

    def without(self, rows: Array) -> "Dataset":
        kept = np.delete(np.arange(len(self)), rows)
        return replace(
            self,
            x=self.x[kept],
            y=self.y[kept],
            fold_keys=self.fold_keys.take(kept),
            row_numbers=self.row_numbers[kept],
            extra_values=self.extra_values[kept],
        )

    def with_new_fold_keys(self) -> "Dataset":
        """The same rows with new fold keys, so that they are split as if just read from a file."""
        return replace(self, fold_keys=FoldKeys.issue(self.x, self.y, len(self.classes), self.feature_names))

    def without_test(self) -> "Dataset":
        """Without the test rows, and the notes on their file."""
        notes = tuple(note for note in self.notes if self.test is None or self.test.name not in note)
        return replace(self, test=None, notes=notes)

    @property
    def labelled(self) -> tuple[Array, Array]:
        """x and y of the rows, followed by a test file's."""
        if self.test is None or not self.is_table:
            return self.x, self.y
        return np.vstack([self.x, self.test.x]), np.append(self.y, self.test.y)

    def with_new_class(self) -> "Dataset":
        if len(self.classes) >= MAX_CLASSES:
            raise InputError(f"A dataset can have at most {MAX_CLASSES} classes.")
        names = (class_name(index) for index in range(len(self.classes), 2 * MAX_CLASSES))
        return replace(self, classes=(*self.classes, next(n for n in names if n not in self.classes)))

    def with_class_renamed(self, index: int, name: str) -> "Dataset":
        name = name.strip()
        if not name:
            raise InputError("A class needs a name.")
        # A table would read these as missing, or as the same class, so the exported data would change.
        if name in MISSING_MARKS:
            raise InputError(f"“{name}” marks a missing value in a table. Choose another name.")
        for other in (*self.classes[:index], *self.classes[index + 1 :]):
            if folded(other) == folded(name):
                raise InputError(f"There is already a class called “{other}”.")
        return replace(self, classes=(*self.classes[:index], name, *self.classes[index + 1 :]))


def class_name(index: int) -> str:
    """A, B, … Z, A2, B2, …: letters, since digits are the keys that choose a class."""
    cycle, letter = divmod(index, 26)
    return chr(ord("A") + letter) + (str(cycle + 1) if cycle else "")
