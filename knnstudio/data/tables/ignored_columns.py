"""Detecting the columns that are not features by default: row numbers, IDs, dates and free text."""

import re

import numpy as np

from knnstudio.data.dataset import Column, Kind
from knnstudio.engine.arrays import Array

ROW_NUMBER = "row number"
ID = "ID"
DATE = "date"
FREE_TEXT = "free text"
EMPTY = "empty"

FEWEST_COUNTED_ROWS = 10
# Dates as spreadsheet serials, as 20240131, and as Unix seconds and milliseconds.
DATE_RANGES = ((20_000, 80_000), (19_000_101, 21_001_231), (1e8, 5e9), (1e11, 5e12))

_ID_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|uuid|guid|identifier)|id[\W_].*)|.*[a-z]I[dD]")
_COUNTER_NAME = re.compile(
    r"(?i:#|no\.?|nr\.?|idx|index|obs|row.?(?:names?|n\w*)?|unnamed: 0"
    r"|(?:case|record|sample|serial).?n(?:o\.?|umber))"
)
# R calls its row numbers X, in capitals.
_MEASUREMENT_NAME = re.compile(
    r"x|(?i:x\d+|[yzt]\d*|(?:.*[\W_])?(?:time|second|minute|hour|day|week|month|year|age|dose|step)s?(?:[\W_].*)?)"
)
_DATE_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:date|datetime|timestamp|datum)(?:[\W_].*)?)")


def reason_to_ignore(column: Column, values: Array, leads_unnamed: bool) -> str:
    """Why to ignore a column, or "". `leads_unnamed`: it comes first and has no header."""
    if np.isnan(values[0]) and np.isnan(values).all():
        return EMPTY
    if column.kind is Kind.DATE:
        return DATE
    if column.kind is Kind.NUMBER:
        return _reason_among_numbers(column.name, values, leads_unnamed)
    if _ID_NAME.fullmatch(column.name):
        return ID
    if column.kind is Kind.TEXT:
        return FREE_TEXT if any(" " in level for level in column.levels[:100]) else ID
    return ""


def _reason_among_numbers(name: str, values: Array, leads_unnamed: bool) -> str:
    if _DATE_NAME.fullmatch(name):
        least, most = np.nanmin(values), np.nanmax(values)
        if any(low <= least and most <= high for low, high in DATE_RANGES):
            return DATE
    if (values[:100] % 1 > 0).any() or (values > np.floor(values)).any():
        return ""
    if _ID_NAME.fullmatch(name):
        return ID
    named_counter = bool(_COUNTER_NAME.fullmatch(name))
    if _counts_rows(values) and not _MEASUREMENT_NAME.fullmatch(name):
        if named_counter or leads_unnamed or len(values) >= FEWEST_COUNTED_ROWS:
            return ROW_NUMBER
    elif named_counter and _distinct_share(values) == 1:
        return ROW_NUMBER
    long_codes = leads_unnamed and len(values) >= FEWEST_COUNTED_ROWS and values.min() >= 10_000
    return ID if long_codes and _distinct_share(values) > 0.85 and (values % 10).any() else ""


def _counts_rows(values: Array) -> bool:
    """Whether the values are 1 … n or 0 … n − 1, in any order."""
    least = values.min()
    return least in (0, 1) and values.max() == least + len(values) - 1 and _distinct_share(values) == 1


def _distinct_share(values: Array) -> float:
    return (np.count_nonzero(np.diff(np.sort(values))) + 1) / len(values)
