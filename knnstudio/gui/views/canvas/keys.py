"""What the keyboard does on the canvas: it moves a cursor that stands in for the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from knnstudio.gui.plotting.plot import Keys
from knnstudio.gui.views.canvas.tools import CanvasPointer
from knnstudio.gui.views.canvas.view import Canvas
from knnstudio.study.canvas.probe import Place

# A step is shorter than a point's reach, so that every point can be picked.
STEP_PIXELS, STRIDE_PIXELS = 8, 48
Modifier = Qt.KeyboardModifier
ARROWS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class CanvasKeys(Keys):
    """The canvas's key handler. Arrows move a cursor, at which Enter and Delete act as clicks."""

    def __init__(self, canvas: Canvas, pointer: CanvasPointer) -> None:
        self._canvas, self._plot, self._pointer = canvas, canvas.plot, pointer
        self._place: Place | None = None

    def focus(self, held: bool) -> None:
        if held:
            self._go_to(self._position)
        else:
            self._canvas.set_cursor(None)
            self._pointer.leave()

    def key(self, event: QKeyEvent) -> bool:
        position, modifiers = self._position, event.modifiers()
        arrow = ARROWS.get(event.key())
        if modifiers & Modifier.AltModifier:  # Alt and an arrow is for the course
            return False
        if arrow and modifiers & Modifier.ShiftModifier:
            self._pointer.pan(position + arrow * STRIDE_PIXELS, position)
        elif arrow:
            pixels = STRIDE_PIXELS if modifiers & Modifier.ControlModifier else STEP_PIXELS
            moved = position + arrow * pixels
            if self._plot.is_inside(moved):
                position = moved
            else:
                self._pointer.pan(moved, position)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._go_to(position)
            self._pointer.click(position, Qt.MouseButton.LeftButton)
            return True  # a pin opens the inspector, and then the place is no longer at this position
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._pointer.click(position, Qt.MouseButton.RightButton)
        else:
            return False
        self._go_to(position)
        return True

    @property
    def _position(self) -> QPointF:
        """Where the cursor was left, or the centre if that is out of view."""
        if self._place:
            position = QPointF(*self._plot.pixels_of(np.array(self._place)))
            if self._plot.is_inside(position):
                return position
        centre: QPointF = self._plot.view.sceneBoundingRect().center()
        return centre

    def _go_to(self, position: QPointF) -> None:
        x, y = self._plot.place_at(position).tolist()
        self._place = x, y
        self._canvas.set_cursor(self._place)
        self._pointer.move_to(position)
