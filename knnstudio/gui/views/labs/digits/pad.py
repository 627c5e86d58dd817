"""A square to draw on with the mouse."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from knnstudio.gui.plotting.items import polygon
from knnstudio.gui.plotting.plot import Plot, Pointer
from knnstudio.gui.plotting.sketch import Figure, Sketch
from knnstudio.gui.theme import Theme
from knnstudio.gui.views.labs.digits.tiles import TileLayer, without_axes
from knnstudio.labs.digits.handwriting import Stroke
from knnstudio.study.numbers import Numbers

# As shares of the pad's side.
PEN, LEAST_STEP = 0.07, 0.015


def _square(room: QRectF) -> QRectF:
    side = max(1, min(room.width(), room.height()) - 4)
    return QRectF(room.center().x() - side / 2, room.center().y() - side / 2, side, side)


class Pad(Pointer):
    """The drawing pad. `moved` is called as the `stroke` being drawn grows, and `lifted` at its end."""

    def __init__(self, plot: Plot, moved: Callable[[], None], lifted: Callable[[Stroke], None]) -> None:
        self.plot, self._moved, self._lifted = plot, moved, lifted
        self.stroke: Stroke = ()
        plot.pointer = self
        plot.viewport().setCursor(Qt.CursorShape.CrossCursor)

    @property
    def square(self) -> QRectF:
        """In the widget's pixels."""
        return _square(self.plot.view.rect().translated(self.plot.view.scenePos()))

    def show(self, strokes: tuple[Stroke, ...]) -> None:
        self.plot.show_figure(Figure(partial(_draw, strokes), partial(_numbers, strokes)))

    def press(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.square.contains(event.position()):
            self.stroke = (self._place(event.position()),)
            self._moved()

    def move(self, event: QMouseEvent) -> None:
        place = self._place(event.position())
        if self.stroke and np.hypot(*np.subtract(place, self.stroke[-1])) >= LEAST_STEP:
            self.stroke += (place,)
            self._moved()

    def release(self, event: QMouseEvent) -> None:
        if self.stroke and event.button() == Qt.MouseButton.LeftButton:
            stroke, self.stroke = self.stroke, ()
            self._lifted(stroke)

    def claims_right_click(self) -> bool:
        return bool(self.stroke)

    def _place(self, position: QPointF) -> tuple[float, float]:
        inside = (position - self.square.topLeft()) / self.square.width()
        across, down = np.clip([inside.x(), inside.y()], PEN / 2, 1 - PEN / 2).round(4).tolist()
        return across, down


def _numbers(strokes: tuple[Stroke, ...]) -> Numbers:
    points = [(number, *point) for number, stroke in enumerate(strokes, 1) for point in stroke]
    return [(name, [point[at] for point in points]) for at, name in enumerate(("stroke", "across", "down"))]


def _draw(strokes: tuple[Stroke, ...], sketch: Sketch) -> None:
    without_axes(sketch, "Drawing pad")
    sketch.marks.append((_PadLayer, (sketch.theme, strokes)))


class _PadLayer(TileLayer):
    def draw(self, painter: QPainter, theme: Theme, strokes: tuple[Stroke, ...]) -> None:
        square = _square(self.boundingRect())
        painter.fillRect(square, QColor(theme.window))
        self.frame(painter, square, theme.border, 1)
        if not strokes:
            self.write(painter, square, "Draw a digit", theme.muted, 12)
        pen = QPen(QColor(theme.ink), PEN * square.width())
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        for stroke in strokes:
            points = polygon(np.clip(stroke, 0, 1) * square.width() + (square.left(), square.top()))
            (painter.drawPolyline if len(stroke) > 1 else painter.drawPoints)(points)
