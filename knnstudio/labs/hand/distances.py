"""Distances written out as arithmetic."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.dataset import Column
from knnstudio.data.tables.wording import shortened
from knnstudio.engine.arrays import Array
from knnstudio.engine.metrics.fitted import Norm

RESULT_DIGITS, OPERAND_DIGITS, ALL_DIGITS = 3, 4, 17
# Operands get more digits until the arithmetic, done as written, is within this share of the distance.
TOLERANCE = 0.002
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def written(value: float, digits: int = RESULT_DIGITS) -> str:
    """A number to these significant digits, or to all those before its point, without trailing zeros."""
    size = abs(value)
    whole = len(f"{size:.0f}") if size < 1e15 else 0
    return f"{value + 0.0:.{max(digits, whole)}g}".replace("e+", "e").replace("-", "−")


def operand(value: float, digits: int = RESULT_DIGITS) -> str:
    """A number to follow an operator: in brackets if it is negative."""
    return f"({written(value, digits)})" if value < 0 else written(value, digits)


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """What a `Norm` works on: the `query` (p,), the `points` (n, p), and each column's divisor."""

    metric: Norm
    query: Array
    points: Array
    divisors: Array
    digits: int = ALL_DIGITS

    @classmethod
    def of(cls, metric: Norm, query: Array, distances: Array) -> "Arithmetic":
        """With the fewest digits that give these `distances`, which are the engine's."""
        numbers, scale = np.vstack([metric.prepare(query[None]), metric.points]), metric.scale
        if metric.whitening is not None:
            numbers, scale = metric.coordinates(numbers), np.ones_like(scale)
        divisors = np.divide(1, scale, out=np.full_like(scale, np.inf), where=scale > 0)
        for digits in range(OPERAND_DIGITS, ALL_DIGITS + 1):
            short = np.where(metric.nominal, numbers, _rounded(numbers, digits))
            found = cls(metric, short[0], short[1:], _rounded(divisors, digits), digits)
            if np.allclose(found._results(), distances, TOLERANCE, 1e-12 * metric.half_squared):
                break
        return found

    def text(self, row: int, columns: tuple[Column, ...]) -> str:
        """The distance to one row, up to its equals sign."""
        power, point = self.metric.power, self.points[row]
        if self.metric.half_squared:
            pairs = list(zip(self.query, point, strict=True))[: len(columns) + bool(self.query[-1])]
            return f"1 − ({' + '.join(' × '.join(operand(v, self.digits) for v in pair) for pair in pairs)})"
        terms = [self._term(at, point[at], column) for at, column in enumerate(columns)]
        if power == math.inf:
            return f"max({', '.join(terms)})"
        total = " + ".join(terms)
        return total if power == 1 else f"√({total})" if power == 2 else f"({total})^(1/{power:g})"

    def _term(self, at: int, value: float, column: Column) -> str:
        power, own, divisor = self.metric.power, self.query[at], self.divisors[at]
        if self.metric.nominal[at]:
            return f"[{_level(column, own)} ≠ {_level(column, value)}]"
        if divisor == math.inf:
            return "0"
        difference = f"{written(own, self.digits)} − {operand(value, self.digits)}"
        if divisor != 1:
            difference = f"({difference}) / {written(divisor, self.digits)}"
        if power in (1, math.inf):
            return f"|{difference}|"
        raised = f"{power:g}".translate(SUPERSCRIPTS) if float(power).is_integer() else f"^{power:g}"
        return f"({difference}){raised}" if power == 2 else f"|{difference}|{raised}"

    def _results(self) -> Array:
        if self.metric.half_squared:
            return 1 - self.points @ self.query
        return replace(self.metric, scale=1 / self.divisors, whitening=None).lengths(self.points - self.query)


def _rounded(values: Array, digits: int) -> Array:
    texts = (written(value, digits).replace("−", "-") for value in values.ravel().tolist())
    return np.array(list(map(float, texts))).reshape(values.shape)


def _level(column: Column, value: float) -> str:
    return shortened(column.text(value), 16).replace("-", "-" if column.categorical else "−")
