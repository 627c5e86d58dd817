"""Parsing one cell: numbers, dates and missing values."""

import re
import unicodedata
from typing import Literal

LONGEST_NORMALISED = 1000
SPREADSHEET_ERRORS = frozenset(("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"))
_MISSING_WORDS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "(missing)")
MISSING_MARKS = SPREADSHEET_ERRORS | {"", "?", "\\N", *_MISSING_WORDS}
# Among words these may be real categories: "None" for a garage, "Na" for an element.
_MISSING_AMONG_NUMBERS = {"", "-", "--", "–", "—", "na", "n/a", "n.a", "nan", "none", "null", "missing"}

# A spreadsheet runs a cell that starts like this, so exports put an apostrophe first.
FORMULA = re.compile(r"'*[=+\-@\t\r\n]")
PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")

_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\x1a]")
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_CURRENCY = re.compile(r"\s?[$€£¥₹]\s?")
_DIGITS = {
    decimal: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<mark>[{thousands} '’])(?:[0-9]{{2,3}}(?P=mark))*[0-9]{{3}})"
        rf"(?:[{decimal}](?P<fraction>[0-9]*))?(?P<exponent>[eE][+-]?[0-9]{{1,4}})?"
    )
    for decimal, thousands in (".,", ",.")
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-]\d\d:?(?:\d\d)?))?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|(?:19|20)\d\d[-/](?:0\d|1[012])"
    rf"|(?:[a-z]{{3,9}},? )?(?:\d\d?\.?[ -]?{_MONTH}[ -]?\d{{2,4}}|{_MONTH}[ -](?:\d\d?,? )?\d{{2,4}})"
)
_DATE = re.compile(rf"(?:{_DAY})(?:(?:t|,? ){_TIME})?|{_TIME}", re.IGNORECASE)


def tidied(cell: str) -> str:
    """A cell without padding, invisible characters or the apostrophe that escapes a formula."""
    if not cell.isascii():
        cell = _normalised("NFC", _INVISIBLE.sub("", cell))
    cell = cell.strip()
    if cell.startswith("'") and FORMULA.match(cell):
        cell = cell[1:]
    return " ".join(cell.split())


def folded(text: str) -> str:
    """A name case-folded and normalised, for comparing its spellings."""
    return " ".join(_normalised("NFKC", text).casefold().split()).rstrip(".")


def is_missing_number(cell: str) -> bool:
    return cell in MISSING_MARKS or folded(cell) in _MISSING_AMONG_NUMBERS


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def number(cell: str, decimal: str = ".") -> float | None:
    """The value of a tidied cell, as people and accountants write numbers; None if it isn't one."""
    if decimal == "." and PLAIN_NUMBER.fullmatch(cell) and len(cell) < 400:
        return float(cell)
    cell = _CURRENCY.sub("", _normalised("NFKC", cell), 1).replace("−", "-").replace("–", "-")
    if _INFINITY.fullmatch(cell):
        return float("inf")
    percent = cell.endswith("%")
    sign, digits = _signed(cell[:-1].rstrip() if percent else cell)
    parts = _DIGITS[decimal].fullmatch(digits)
    if not parts or not (parts["whole"] or parts["fraction"]):
        return None
    whole = parts["whole"].replace(parts["mark"] or " ", "")
    exponent = int((parts["exponent"] or "e0")[1:]) - 2 * percent
    return float(f"{sign}{whole}.{parts['fraction'] or 0}e{exponent}")


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return number(cell, ".") is not None or number(cell, ",") is not None


def number_text(value: float) -> str:
    """The shortest text that gives this number back: 3 for 3.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def _normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Long texts stay as they are, since ordering a run of accents takes quadratic time."""
    return unicodedata.normalize(form, text) if len(text) <= LONGEST_NORMALISED else text


def _signed(cell: str) -> tuple[str, str]:
    if cell.startswith("(") and cell.endswith(")"):
        return "-", cell[1:-1]
    if cell.startswith(("-", "+")):
        return cell[0], cell[1:]
    return ("-", cell[:-1]) if cell.endswith("-") else ("", cell)
