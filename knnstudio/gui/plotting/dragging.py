"""Setting a value by dragging across a plot."""

from collections.abc import Callable, Hashable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.plot import Plot, Pointer


class Dragging(Pointer):
    """Reports the horizontal value under a held button, with a token that lasts as long as the drag."""

    def __init__(self, plot: Plot, dragged: Callable[[float, Hashable], None]) -> None:
        self._plot, self._dragged = plot, dragged
        self._gesture: Hashable = None
        plot.viewport().setCursor(Qt.CursorShape.SizeHorCursor)

    def press(self, event: QMouseEvent) -> None:
        wanted = event.button() == Qt.MouseButton.LeftButton and self._plot.is_inside(event.position())
        self._gesture = object() if wanted and self._plot.figure else None
        self.move(event)

    def move(self, event: QMouseEvent) -> None:
        if self._gesture:
            low, high = self._plot.view.viewRange()[0]
            place = min(max(float(self._plot.place_at(event.position())[0]), low), high)
            self._dragged(self._plot.sketch.x.value(place), self._gesture)

    def release(self, event: QMouseEvent) -> None:
        self._gesture = None


class Pointing(Dragging):
    """Reports the place under a held button as shares of the plot, across and up."""

    def __init__(self, plot: Plot, pointed: Callable[[float, float, Hashable], None]) -> None:
        super().__init__(plot, lambda _, gesture: pointed(*self._shares, gesture))
        self._shares = 0.0, 0.0
        plot.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def move(self, event: QMouseEvent) -> None:
        low, high = np.transpose(self._plot.view.viewRange())
        self._shares = np.clip((self._plot.place_at(event.position()) - low) / (high - low), 0, 1).tolist()
        super().move(event)


class Placing(Pointing):
    """Reports the place under a held button, in view coordinates."""

    def __init__(self, plot: Plot, placed: Callable[[Array, Hashable], None]) -> None:
        def pointed(across: float, up: float, gesture: Hashable) -> None:
            low, high = np.transpose(plot.view.viewRange())
            placed(low + (high - low) * (across, up), gesture)

        super().__init__(plot, pointed)
