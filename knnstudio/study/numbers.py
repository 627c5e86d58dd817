"""Named columns: the form in which every result is exported as CSV."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from knnstudio.engine.arrays import Array

FORMATS = ("png", "svg", "pdf", "csv")
GIF = "gif"  # written only on request, since it takes many maps
# Named columns of equal length; NaN is an empty cell.
Numbers = list[tuple[str, Sequence[Any] | Array]]


def padded(values: Array | float | None, length: int) -> Array:
    """A column of `length`: a number repeated, or values followed by empty cells."""
    column = np.full(length, np.nan)
    if isinstance(values, np.ndarray):
        column[: len(values)] = values
    elif values is not None:
        column[:] = values
    return column


def labelled(values: Array, classes: tuple[str, ...]) -> Array:
    """Class names for class indices; regression targets as they are."""
    return np.array(classes, object)[values] if classes else values


def distinct_names(columns: Numbers) -> Numbers:
    """Number the later of two columns that have one name, as when a table already has a `prediction`."""
    renamed: dict[str, Sequence[Any] | Array] = {}
    for name, values in columns:
        candidates = (name if copy == 1 else f"{name}_{copy}" for copy in count(1))
        renamed[next(candidate for candidate in candidates if candidate not in renamed)] = values
    return list(renamed.items())
