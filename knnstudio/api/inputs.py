"""Checks on the rows and targets that a caller passes.

Some messages have the words that scikit-learn's estimator checks look for.
"""

import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from knnstudio.data.tables.cells import tidied
from knnstudio.data.tables.limits import MAX_MAGNITUDE
from knnstudio.data.tables.wording import counted, listed
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError


def sklearn_exception(name: str, otherwise: type[Exception]) -> Any:
    """scikit-learn's class of this name if it is loaded. If it isn't, no caller can be catching it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def warn(message: str, kind: type[Warning] = UserWarning) -> None:
    """Warn at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("knnstudio."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, kind, stacklevel=level)


def is_pandas(data: Any) -> bool:
    return hasattr(data, "iloc")


def as_rows(data: Any) -> Any:
    """A pandas frame or a 2-D array, with at least one cell. It may be the caller's own."""
    if not is_pandas(data):
        if hasattr(data, "nnz"):
            raise InputError("X is a sparse matrix, which is not supported. Pass X.toarray().")
        if hasattr(data, "columns"):  # another library's frame
            import pandas as pd

            data = pd.DataFrame({name: np.asarray(data[name]) for name in data.columns})
        else:
            data = _as_array(data, "X")
    if data.ndim != 2:
        raise InputError(
            f"X must have rows and columns, but its shape is {data.shape}. "
            "Reshape your data to (n, 1) if it is one feature, or to (1, p) if it is one row."
        )
    for size, noun in zip(data.shape, ("row", "feature"), strict=True):
        if not size:
            raise InputError(f"X has 0 {noun}(s) (shape={data.shape}) while a minimum of 1 is required.")
    return data


def column_names(rows: Any) -> list[str] | None:
    """None for an array, and for a frame whose columns are merely numbered from 0."""
    labels = list(getattr(rows, "columns", ()))
    return None if labels == list(range(len(labels))) else [tidied(str(label)) for label in labels]


def require_distinct(wanted: Sequence[str], names: Sequence[str]) -> None:
    counts = Counter(names)
    if repeated := sorted({name for name in wanted if counts[name] > 1}):
        raise InputError(f"More than one column is called {listed(repeated)}. Give each its own name.")


def as_floats(values: Any, name: str) -> Array:
    """A float64 copy, in which NaN is missing."""
    if is_pandas(values):
        values = values.to_numpy(float, na_value=np.nan)
    floats = np.array(values, float, order="C")
    if np.fmax.reduce(floats, None) > MAX_MAGNITUDE or np.fmin.reduce(floats, None) < -MAX_MAGNITUDE:
        raise InputError(f"{name} has a value that is infinite or beyond ±{MAX_MAGNITUDE:g}.")
    return floats


def known_targets(y: Any, count: int) -> tuple[Array, Array]:
    """Which of `count` rows have a target, and those targets."""
    if y is None:
        raise InputError("The model requires y to be passed, but the target y is None.")
    # As objects, nullable whole numbers and truth values keep their type.
    nullable = is_pandas(y) and y.ndim == 1 and not isinstance(y.dtype, np.dtype)
    y = _as_array(y.astype(object) if nullable else y, "y")
    if y.shape[1:] == (1,):
        message = "A column-vector y was passed when a 1d array was expected. Its one column is used."
        warn(message, sklearn_exception("DataConversionWarning", UserWarning))
        y = y[:, 0]
    if y.shape != (count,):
        raise InputError(f"y must have one value for each of {counted(count, 'row')}, not shape {y.shape}.")
    if y.dtype == object:
        import pandas as pd

        rows = np.flatnonzero(pd.notna(y))
        y = y[rows] if any(isinstance(value, str) for value in y) else np.array(y[rows].tolist())
    else:
        rows = np.flatnonzero(y == y)
        y = y[rows]
    if not len(rows):
        raise InputError("y has only missing values.")
    if len(rows) < count:
        warn(f"Left out {counted(count - len(rows), 'row')} without a target.")
    return rows, y


def _as_array(data: Any, name: str) -> Array:
    if np.ma.isMaskedArray(data):
        data = np.where(np.ma.getmaskarray(data), np.array(None), data.data)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise InputError(f"The rows of {name} must all have the same length.") from error
    if array.dtype.kind == "c":
        raise InputError(f"Complex data not supported: {name} must hold real numbers or categories.")
    # NumPy turns the numbers and gaps of a list into text if any cell is text.
    if array.dtype.kind == "U" and isinstance(data, list | tuple):
        return np.array(data, object)
    return array
