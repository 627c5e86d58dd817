"""Small labelled images. Their layers lay them out as they paint, so they fill a plot of any size."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.items import Layer
from knnstudio.gui.plotting.sketch import Colour, Sketch
from knnstudio.gui.theme import Theme

CENTRE = Qt.AlignmentFlag.AlignCenter


def without_axes(sketch: Sketch, title: str) -> None:
    sketch.title, sketch.gridlines = title, False
    sketch.x = sketch.y = Scale(hidden=True, span=(0, 1))


def _channels(colour: Colour) -> Array:
    return np.array(QColor(colour).getRgb())


class TileLayer(Layer):
    """A plot layer that paints small images and their labels. Its content begins with the theme."""

    @property
    def theme(self) -> Theme:
        theme: Theme = self.content[0]
        return theme

    def picture(self, painter: QPainter, box: QRectF, shades: Array, strength: float = 1) -> None:
        """`shades` run from 0 for paper to 1 for ink."""
        self._paint(painter, box, strength * shades, _channels(self.theme.ink))

    def signed_picture(self, painter: QPainter, box: QRectF, values: Array) -> None:
        """`values` run from −1, in orange, to 1, in blue."""
        blue, orange = (_channels(self.theme.class_colour(index)) for index in range(2))
        self._paint(painter, box, np.abs(values), np.where(values[..., None] > 0, blue, orange))

    def _paint(self, painter: QPainter, box: QRectF, shades: Array, ink: Array) -> None:
        paper = _channels(self.theme.window)
        pixels = (paper + (ink - paper) * shades[..., None]).round().astype(np.uint8)
        side = len(shades)
        image = QImage(pixels.data, side, side, 4 * side, QImage.Format.Format_RGBX8888)
        if self.exporting:  # viewers would blur a small image
            enlarged = side * max(1, round(3 * box.width() / side))
            image = image.scaled(enlarged, enlarged).copy()
        painter.drawImage(box, image)

    def frame(self, painter: QPainter, box: QRectF, colour: Colour, width: float) -> None:
        painter.setPen(QPen(QColor(colour), width * self.theme.scale))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 2, 2)

    def write(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        colour: Colour,
        size: float = 11,
        align: Qt.AlignmentFlag = CENTRE,
        *,
        bold: bool = False,
    ) -> None:
        font = self.theme.font(size, bold=bold)
        painter.setFont(font)
        painter.setPen(QColor(colour))
        shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
        painter.drawText(box, align | Qt.TextFlag.TextDontClip, shown)
