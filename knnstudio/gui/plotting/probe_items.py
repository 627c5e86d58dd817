"""Graphics items that make a few points legible among very many."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QRadialGradient

from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.items import Layer, Markers
from knnstudio.gui.theme import faded

LEAST_POWER, MOST_POWER = 2, 999
# The share of a lens's radius that its points may fill. The rest is for its label.
FILLED = 0.66


class Veil(Layer):
    """A disc of a colour around a place, which thins out towards its rim."""

    def draw(self, painter: QPainter, place: Array, radius: float, colour: QColor) -> None:
        centre = QPointF(*self.pixels(place))
        gradient = QRadialGradient(centre, radius)
        gradient.setStops([(0.0, faded(colour, 0.85)), (0.7, faded(colour, 0.8)), (1.0, faded(colour, 0))])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(gradient)
        painter.drawEllipse(centre, radius, radius)


class Lens(Markers):
    """A disc over a place that shows markers magnified, if they are too close to it to be told apart."""

    centre, power = np.zeros(2), 1

    def pixels(self, places: Array) -> Array:
        return self.centre + self.power * (super().pixels(places) - self.centre)

    def draw(  # type: ignore[override]
        self,
        painter: QPainter,
        place: Array,
        radius: float,
        markers: tuple[tuple[Any, ...], ...],
        style: tuple[QFont, QPen, QColor],
    ) -> None:
        font, rim, paper = style
        self.centre = super().pixels(place)
        offsets = super().pixels(np.vstack([places for places, *_ in markers])) - self.centre
        reach = float(np.hypot(*offsets.T).max())
        self.power = int(min(FILLED * radius / reach, MOST_POWER)) if reach else 1
        if self.power < LEAST_POWER:
            return
        disc = QRectF(QPointF(*(self.centre - radius)), QPointF(*(self.centre + radius)))
        painter.setPen(rim)
        painter.setBrush(paper)
        painter.drawEllipse(disc)
        painter.setFont(font)
        painter.drawText(disc, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, f"{self.power}×")
        for content in markers:
            super().draw(painter, *content)
