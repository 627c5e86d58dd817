"""An axis of numbers, logarithms or names."""

import html
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from knnstudio.gui.theme import LIGHT, Theme


@dataclass(frozen=True)
class Scale:
    """How an axis maps data to places. `names` label the places 0, 1, …. `span` fixes the data's range.

    For a rate, `whole` is what stands for all: 1, or 100 for percentages. The axis stays between 0 and that.
    """

    title: str = ""
    log: bool = False
    names: tuple[str, ...] = ()
    span: tuple[float, float] | None = None
    hidden: bool = False
    whole: float | None = None
    term: str = ""  # what the glossary explains, where the title is a name from the data

    def place(self, values: Any) -> Any:
        """Data as view coordinates. Only some of pyqtgraph's items follow a log axis, so none is asked to."""
        if not self.log:
            return values
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log10(np.where(np.asarray(values) > 0, values, np.nan))

    def bounded(self, low: float, high: float) -> tuple[float, float]:
        """A range in view coordinates, cut to what a rate can be, with a margin too slim for a tick."""
        if self.whole is None:
            return low, high
        least, most = -math.inf if self.log else 0, float(self.place(self.whole))
        margin = 0.02 * (min(high, most) - max(low, least))
        return max(low, least - margin), min(high, most + margin)

    def value(self, place: float) -> float:
        return 10 ** min(place, 300) if self.log else place


def error_scale(title: str, is_rate: bool, span: tuple[float, float] | None = None) -> Scale:
    """A scale for the error of a classification, which is a rate, or of a regression."""
    return Scale(title, span=span, whole=1 if is_rate else None)


def count_scale(largest: float, title: str = "k (neighbours)", smallest: float = 1) -> Scale:
    """A logarithmic scale for k, or for another count."""
    return Scale(title, log=True, span=(smallest / 1.08, max(largest, 5 * smallest) * 1.08))


class Axis(pg.AxisItem):
    """A pyqtgraph axis that shows a `Scale`, with ticks and a title that fit its length."""

    def __init__(self, side: str, view: pg.ViewBox) -> None:
        self.scale_shown, self._theme = Scale(), LIGHT
        self._styled, self._title_room = False, 0.0
        self._title: str | None = None
        super().__init__(side, linkView=view, maxTickLength=4)
        self.enableAutoSIPrefix(False)

    def show_scale(self, scale: Scale, theme: Theme) -> None:
        look = (scale.title, scale.log, scale.names, scale.hidden, theme)
        old, self.scale_shown = self.scale_shown, scale
        if self._styled and look == (old.title, old.log, old.names, old.hidden, self._theme):
            return
        self._theme, self._styled = theme, True
        font = theme.font(11)
        metrics = QFontMetricsF(font)
        self.setVisible(not scale.hidden)
        self.setPen(theme.border)
        self.setTextPen(theme.muted)
        self.setStyle(tickFont=font, maxTickLevel=0, maxTextLevel=0, hideOverlappingLabels=False)
        self.label.setFont(theme.font(12))
        self._title = None
        self._fit_title()
        self._title_room = 1.5 * metrics.height() if scale.title else 0.0
        if self.orientation == "bottom":
            self.setHeight(0 if scale.hidden else round(metrics.height() + 9 + self._title_room))
        else:
            self.fixedWidth = None
            self._make_room(map(self._short, scale.names or ("−0.0",)))
            self._fit_ticks()

    def paint(self, painter: QPainter, *rest: Any) -> None:
        painter.setClipRect(self.boundingRect())  # Qt's SVG writer would keep the clip of the item before
        super().paint(painter, *rest)

    def resizeEvent(self, event: Any = None) -> None:
        if self._styled:
            self._fit_title()
            self._fit_ticks()
        super().resizeEvent(event)

    def _fit_title(self) -> None:
        size, metrics = self.size(), QFontMetricsF(self._theme.font(12))
        room = (size.width() if self.orientation == "bottom" else size.height()) + 24
        title = metrics.elidedText(self.scale_shown.title, Qt.TextElideMode.ElideRight, room)
        if title != self._title:
            self._title = title
            self.setLabel(html.escape(title), color=self._theme.ink)

    def setRange(self, mn: float, mx: float) -> None:
        super().setRange(mn, mx)
        self._fit_ticks()

    def _fit_ticks(self) -> None:
        low, high = sorted(self.range)
        vertical = self._styled and self.orientation == "left"
        if vertical and (ticks := self.ticks_between(low, high, self.size().height())):
            self._make_room(self.tickStrings(ticks))

    def _make_room(self, labels: Iterable[str]) -> None:
        """The axis only ever widens, or it could flicker between two widths."""
        widest = max(map(QFontMetricsF(self._theme.font(11)).horizontalAdvance, labels))
        width = 0 if self.scale_shown.hidden else round(widest + 12 + self._title_room)
        if self.fixedWidth is None or width > self.fixedWidth:
            self.setWidth(width)

    def ticks_between(self, low: float, high: float, pixels: float) -> list[float]:
        scale, horizontal = self.scale_shown, self.orientation == "bottom"
        room = (58 if horizontal else 42) * self._theme.scale
        if scale.names:
            metrics = QFontMetricsF(self._theme.font(11))
            widest = max(metrics.horizontalAdvance(self._short(name)) for name in scale.names)
            room = widest + 6 if horizontal else metrics.height() + 2
        least = (high - low) * room / max(pixels, 1)
        if not (math.isfinite(least) and least > 0):
            return []
        if scale.names:
            return [float(i) for i in range(0, len(scale.names), math.ceil(least)) if low <= i <= high]
        if scale.log and least > 0.08:
            factors = (1, 2, 5) if least < 0.55 else (1, 3) if least < 0.8 else (1,)
            decades = range(math.floor(low), math.ceil(high) + 1, math.ceil(0.7 * least))
            return [place for d in decades for f in factors if low <= (place := d + math.log10(f)) <= high]
        if scale.log:
            return [math.log10(tick) for tick in _round_numbers(10**low, 10**high, least * 2.3 * 10**high)]
        longest = max(len(text) for text in self._numbers(_round_numbers(low, high, least) or [low]))
        return _round_numbers(low, high, least * max(1, longest / 6) if horizontal else least)

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, list[float]]]:
        return [(1.0, self.ticks_between(min(minVal, maxVal), max(minVal, maxVal), size))]

    def tickStrings(self, values: list[float], *_: float) -> list[str]:
        if self.scale_shown.names:
            return [self._short(self.scale_shown.names[int(value)]) for value in values]
        return self._numbers([self.scale_shown.value(value) for value in values])

    def _numbers(self, values: list[float]) -> list[str]:
        """The shortest labels that tell the ticks apart."""
        for digits in range(6, 17):
            texts = [_number(value, digits) for value in values]
            if len(set(texts)) == len(texts):
                break
        return texts

    def _short(self, name: str) -> str:
        metrics = QFontMetricsF(self._theme.font(11))
        return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, 76 * self._theme.scale)


def round_step(least: float) -> float:
    """The next of 1, 2 and 5 times a power of ten."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(factor * decade for factor in (1, 2, 5, 10, 20) if factor * decade >= least)


def _round_numbers(low: float, high: float, least_step: float) -> list[float]:
    step = round_step(least_step)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _number(value: float, digits: int) -> str:
    size = abs(value)
    if size >= 1e9 or 0 < size < 1e-4:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        text = f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
    else:
        unit, suffix = (1e6, "M") if size >= 1e6 else (1e3, "k") if size >= 1e4 else (1, "")
        text = f"{value / unit:.{digits}g}{suffix}"
    return text.replace("-", "−")
