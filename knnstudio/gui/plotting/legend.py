"""The text around a plot. It is painted as plain text, so that users' names are never read as HTML."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QIcon, QLinearGradient, QPainter, QPen, QPixmap

from knnstudio.gui.icons import SIDE
from knnstudio.gui.theme import LIGHT, Theme, class_symbol

MAX_LEGEND_ROWS = 3
DIMMED_OPACITY = 0.35
# So that every shape looks as large as the circle.
OPTICAL_SIZE = {"s": 0.9, "t": 1.12, "t1": 1.12, "d": 1.2, "p": 1.1, "star": 1.35, "+": 1.1}
WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop


@dataclass(frozen=True)
class Key:
    """One entry of a legend: a line, a marker, a plain or striped swatch, or a ramp that ends at `until`.

    `ids` name the parts that it belongs to, outermost first. It is `dimmed` while one of them is hidden.
    """

    text: str
    pen: QPen | None = None
    symbol: str | None = None
    fill: QColor | None = None
    ramp: tuple[QColor, ...] = ()
    until: str = ""
    stripes: tuple[QColor, ...] = ()
    ids: tuple[str, ...] = ()
    dimmed: bool = False
    term: str = ""  # what the glossary explains, where the text is a name from the data


def paint_marker(
    painter: QPainter, centre: QPointF, size: float, symbol: str, fill: QColor | None, pen: QPen | None = None
) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(centre)
    size *= OPTICAL_SIZE.get(symbol, 1.0)
    painter.scale(size, size)
    painter.setPen(pen or Qt.PenStyle.NoPen)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.drawPath(Symbols[symbol])
    painter.restore()


@cache
def class_icon(index: int, theme: Theme) -> QIcon:
    pixmap, centre = QPixmap(SIDE, SIDE), QPointF(SIDE, SIDE) / 2
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_marker(painter, centre, 0.7 * SIDE, class_symbol(index), theme.class_colour(index))
    return QIcon(pixmap)


class Caption(pg.GraphicsWidget):
    """Wrapped text, as high as it needs to be."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._font, self._colour = "", QFont(), QColor()

    def set_text(self, text: str, font: QFont, colour: str) -> None:
        if (text, font, QColor(colour)) != (self.text, self._font, self._colour):
            self.text, self._font, self._colour = text, font, QColor(colour)
            self.update()

    def fit(self, width: float) -> None:
        needed = QFontMetricsF(self._font).boundingRect(QRectF(0, 0, width, 1000), WRAPPED, self.text)
        self.setFixedHeight(round(needed.height()) + 6 if self.text else 0)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setClipRect(self.rect())  # Qt's SVG writer would keep the clip of the item before
        painter.setFont(self._font)
        painter.setPen(self._colour)
        painter.drawText(self.rect().adjusted(0, 3, 0, 0), WRAPPED, self.text)


class Legend(pg.GraphicsWidget):
    """Keys in rows above the plot, where they hide no data."""

    def __init__(self) -> None:
        super().__init__()
        self.keys: list[Key] = []
        self._theme = LIGHT
        self._placed: list[tuple[Key, str, QRectF]] = []
        self._ramp_width = 0.0

    def set_keys(self, keys: list[Key], theme: Theme) -> None:
        if (keys, theme) != (self.keys, self._theme):
            self.keys, self._theme = keys, theme
            self.update()

    def fit(self, width: float) -> None:
        scale, metrics = self._theme.scale, QFontMetricsF(self._theme.font(11))
        height, gap = round(metrics.height() + 4), 11 * scale
        self._placed, self._ramp_width = [], min(90 * scale, 0.25 * width)
        x = row = 0.0
        for index, key in enumerate(self.keys):
            room = width - self._sample_width(key) - metrics.horizontalAdvance(key.until) - 5 * scale
            # A ramp's text ends in its lowest number, which must stay.
            cut = Qt.TextElideMode.ElideLeft if key.ramp else Qt.TextElideMode.ElideMiddle
            text = metrics.elidedText(key.text, cut, room if key.ramp else min(room, 220 * scale))
            needed = self._sample_width(key) + metrics.horizontalAdvance(text + key.until) + 5 * scale
            if row == MAX_LEGEND_ROWS - 1 and x + needed + 70 * scale > width and index < len(self.keys) - 1:
                rest = f"+{len(self.keys) - index} more"
                self._placed.append((Key(rest), rest, QRectF(x, row * height, 70 * scale, height)))
                break
            if x and x + needed > width:
                x, row = 0.0, row + 1
            self._placed.append((key, text, QRectF(x, row * height, needed, height)))
            x += needed + gap
        self.setFixedHeight((row + 1) * height + 6 if self.keys else 0)

    @property
    def used_width(self) -> float:
        return max((box.right() for _, _, box in self._placed), default=0.0)

    def key_at(self, position: QPointF) -> Key | None:
        return next((key for key, _, box in self._placed if box.contains(position)), None)

    def _sample_width(self, key: Key) -> float:
        if key.ramp:
            return self._ramp_width
        line = key.pen is not None and key.symbol is None
        return self._theme.scale * (18 if line or key.stripes else 10 if key.fill or key.symbol else 0)

    def paint(self, painter: QPainter, *_: Any) -> None:
        scale, middle = self._theme.scale, Qt.AlignmentFlag.AlignVCenter
        painter.setClipRect(self.rect().adjusted(-2, 0, 16, 0))
        painter.setFont(self._theme.font(11))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for key, text, box in self._placed:
            sample = QRectF(box.left(), box.center().y() - 5 * scale, self._sample_width(key), 10 * scale)
            painter.setOpacity(DIMMED_OPACITY if key.dimmed else 1)
            painter.setPen(QColor(self._theme.ink))
            if key.ramp:
                painter.drawText(box, middle, text)
                painter.drawText(box, middle | Qt.AlignmentFlag.AlignRight, key.until)
                sample.translate(QFontMetricsF(painter.font()).horizontalAdvance(text), 0)
                ramp = QLinearGradient(sample.topLeft(), sample.topRight())
                ramp.setStops([(i / (len(key.ramp) - 1), colour) for i, colour in enumerate(key.ramp)])
                painter.fillRect(sample.adjusted(4, 0, 0, 0), ramp)
                continue
            painter.drawText(box.adjusted(sample.width() + 4 * scale, 0, 20, 0), middle, text)
            if key.symbol:
                paint_marker(painter, sample.center(), 9 * scale, key.symbol, key.fill, key.pen)
                continue
            for index, colour in enumerate(key.stripes):
                painter.fillRect(sample.adjusted(index * sample.width() / len(key.stripes), 0, 0, 0), colour)
            if key.fill:
                painter.fillRect(sample, key.fill)
            if key.pen:
                painter.setPen(key.pen)
                painter.drawLine(QLineF(sample.left(), box.center().y(), sample.right(), box.center().y()))
