"""What the mouse does on the canvas."""

from collections.abc import Callable, Hashable

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from knnstudio.data.dataset import Dataset
from knnstudio.engine.arrays import Array
from knnstudio.engine.options import Choice
from knnstudio.gui.document import Document
from knnstudio.gui.plotting.plot import Pointer
from knnstudio.gui.views.canvas.view import Canvas
from knnstudio.gui.widgets.basic import WHEEL_NOTCH
from knnstudio.study.canvas.probe import Place
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.hidden import class_id
from knnstudio.study.study import Overlay

PICK_PIXELS = 8
BRUSH_PIXELS = 26
SPRAY_MILLISECONDS = 45
ZOOM_PER_NOTCH = 1.25
# How far the view may zoom, in or out, from the data's own extent.
ZOOM_LIMIT = 1e6


class Tool(Choice):
    """What the mouse does on the canvas."""

    DRAW = "draw", "Draw", "Click to add a point, drag one to move it, right-click one to delete it"
    SPRAY = "spray", "Spray", "Hold the button to scatter points"
    ERASE = "erase", "Erase", "Sweep over points to delete them"
    INSPECT = "inspect", "Inspect", "Click a point or a place to see why it gets its prediction"


class CanvasPointer(Pointer):
    """The canvas's mouse handler. New points get the class `label`, or on a heat map the target `height`."""

    def __init__(self, canvas: Canvas, document: Document) -> None:
        self.tool, self.label, self.height = Tool.DRAW, 0, 0.0
        self._canvas, self._plot, self._document = canvas, canvas.plot, document
        self._random = np.random.default_rng()
        self._position = self._pressed_at = QPointF()
        self._gesture: Hashable = None
        self._drag: Callable[[QPointF], None] | None = None
        self._click: Callable[[], None] | None = None
        self._right_click_used = False
        self._spraying = QTimer(canvas, interval=SPRAY_MILLISECONDS)
        self._spraying.timeout.connect(lambda: self._spray(self._position))

    def press(self, event: QMouseEvent) -> None:
        self._press(event.position(), event.button(), event.modifiers())

    def move(self, event: QMouseEvent) -> None:
        self.move_to(event.position())

    def click(self, position: QPointF, button: Qt.MouseButton) -> None:
        self._press(position, button, Qt.KeyboardModifier.NoModifier)
        self.release()

    def _press(self, position: QPointF, button: Qt.MouseButton, modifiers: Qt.KeyboardModifier) -> None:
        self._position = self._pressed_at = position
        self._gesture, self._drag, self._click = object(), None, None
        self._right_click_used = False
        if not self._is_on_picture(position):
            return
        editing = self.tool is not Tool.INSPECT and self._document.study.drawable
        row = self._row_under(position, editable=True) if editing else None
        if button == Qt.MouseButton.RightButton:
            if row:
                self._right_click_used = True
                self._delete("Delete a point", [row.number])
        elif button != Qt.MouseButton.LeftButton or modifiers & Qt.KeyboardModifier.ShiftModifier:
            self._drag = self._pan
        elif not editing:
            self._drag, self._click = self._pan, self._pin
        elif self.tool is Tool.DRAW:
            self._drag = (lambda to: self._move_point(row, to)) if row else self._pan
            self._click = lambda: self._add("Add a point", self._plot.place_at(position)[None])
        else:
            self._drag = self._spray if self.tool is Tool.SPRAY else self._erase
            self._drag(position)
            if self.tool is Tool.SPRAY:
                self._spraying.start()

    def move_to(self, position: QPointF) -> None:
        if self._drag:
            distance = (position - self._pressed_at).manhattanLength()
            if self._click and distance < QApplication.startDragDistance() / 2:
                return
            self._click = None
            self._drag(position)
        self._position = position
        self._hover()

    def release(self, event: QMouseEvent | None = None) -> None:
        click, self._drag, self._click = self._click, None, None
        self._spraying.stop()
        if click:
            click()
        else:
            self._hover()

    def leave(self) -> None:
        self._canvas.hover(None)

    def wheel(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / WHEEL_NOTCH
        self.zoom(ZOOM_PER_NOTCH**notches, self._plot.place_at(event.position()))

    def claims_right_click(self) -> bool:
        return self._right_click_used

    def pan(self, start: QPointF, end: QPointF) -> None:
        """Bring the place under `start` to `end`."""
        if self._canvas.picture:
            shift = self._plot.place_at(start) - self._plot.place_at(end)
            self._canvas.look_at(*(self._plot.view.viewRange() + shift[:, None]).ravel().tolist())

    def zoom(self, factor: float, about: Array | None = None) -> None:
        if self._canvas.picture is None:
            return
        ranges = np.array(self._plot.view.viewRange())
        if about is None:
            about = np.array(self._canvas.cursor or ranges.mean(axis=1))
        ranges = about[:, None] + (ranges - about[:, None]) / factor
        spans = np.ptp(ranges, axis=1)
        relative = spans / np.ptp(self._canvas.picture.scene.extent, axis=0)
        too_close = factor > 1 and ((relative < 1 / ZOOM_LIMIT**2) | (spans < 1e-11 * np.abs(about))).any()
        if not too_close and not (factor < 1 and (relative > ZOOM_LIMIT).any()):
            self._canvas.look_at(*ranges.ravel().tolist())

    def _is_on_picture(self, position: QPointF) -> bool:
        return self._canvas.picture is not None and self._plot.is_inside(position)

    def _hover(self) -> None:
        position, brushing = self._position, self.tool in (Tool.SPRAY, Tool.ERASE)
        if not self._is_on_picture(position) or (self._drag and not brushing):
            self._canvas.hover(None)
        elif brushing:
            turn = BRUSH_PIXELS * np.exp(1j * np.linspace(0, 2 * np.pi, 49))
            self._canvas.hover(None, self._places_around(position, np.column_stack([turn.real, turn.imag])))
        else:
            target = self._target()
            self._canvas.hover(None if target == self._document.view_state.pinned else target)

    def _target(self) -> Place | RowRef:
        row = self._row_under(self._position, editable=False) if self.tool is Tool.INSPECT else None
        x, y = self._plot.place_at(self._position).tolist()
        return row or (x, y)

    def _pin(self) -> None:
        target = self._target()
        row = target if isinstance(target, RowRef) else self._document.view_state.row
        self._document.look(pinned=target, row=row)

    def _pan(self, to: QPointF) -> None:
        self.pan(self._position, to)

    def _places_around(self, position: QPointF, offsets: Array) -> Array:
        centre = self._plot.place_at(position)
        return centre + offsets * (self._plot.place_at(position + QPointF(1, 1)) - centre)

    def _rows_within(self, position: QPointF, pixels: float, editable: bool) -> list[RowRef]:
        """The drawn rows near a pixel, nearest first."""
        assert self._canvas.picture
        scene, found = self._canvas.picture.scene, []
        with_test = self._document.study.shows(Overlay.TEST) and not (editable and scene.test.in_test_set)
        hidden = self._plot.hidden
        hidden_classes = [c for c in range(len(scene.classes)) if class_id(c) in hidden]
        for markers, part in ((scene.training, "points"), (scene.test, Overlay.TEST))[: 1 + with_test]:
            away = np.hypot(*(self._plot.pixels_of(markers.place) - position.toTuple()).T)
            away[np.isin(markers.y, hidden_classes) | (part in hidden)] = np.inf
            found += [(away[at], markers.ref(at)) for at in np.flatnonzero(away <= pixels).tolist()]
        return [ref for _, ref in sorted(found, key=lambda pair: pair[0])]

    def _row_under(self, position: QPointF, *, editable: bool) -> RowRef | None:
        return next(iter(self._rows_within(position, PICK_PIXELS * self._plot.theme.scale, editable)), None)

    def _edit(self, text: str, change: Callable[[Dataset], Dataset]) -> None:
        if self._document.study.drawable:  # undo may have changed the data under a held button
            self._document.edit_dataset(text, change, self._gesture)

    def _placed(self, x: Array, y: Array, places: Array) -> tuple[Array, Array]:
        """Rows moved to these places: on a line of a regression, the height is the target."""
        study = self._document.study
        x = x.copy()
        x[:, list(study.canvas.axes)] = places[:, : len(study.canvas.axes)]
        return x, places[:, 1] if len(study.canvas.axes) == 1 and not study.dataset.classes else y

    def _add(self, text: str, places: Array) -> None:
        def add(dataset: Dataset) -> Dataset:
            target = min(self.label, len(dataset.classes) - 1) if dataset.classes else self.height
            unknown = np.full((len(places), len(dataset.features)), np.nan)
            return dataset.with_points(*self._placed(unknown, np.full(len(places), target), places))

        self._edit(text, add)
        # A new point must be seen.
        hidden = tuple(part for part in ("points", class_id(self.label)) if part in self._plot.hidden)
        if hidden:
            self._plot.key_clicked.emit(hidden, False)

    def _spray(self, position: QPointF) -> None:
        moved_enough = (position - self._pressed_at).manhattanLength() >= BRUSH_PIXELS / 3
        # One burst at the press, on each tick and after each stretch, however many events the mouse sends.
        if position == self._position or moved_enough:
            self._pressed_at = position
            offset = self._random.normal(0, BRUSH_PIXELS / 2, (1, 2))
            self._add("Spray points", self._places_around(position, offset))

    def _move_point(self, ref: RowRef, to: QPointF) -> None:
        def move(dataset: Dataset) -> Dataset:
            for row in np.flatnonzero(dataset.row_numbers == ref.number).tolist():
                x, y = self._placed(dataset.x[[row]], dataset.y[[row]], self._plot.place_at(to)[None])
                return dataset.with_point_moved(row, x[0], y[0])
            return dataset

        self._edit("Move a point", move)

    def _erase(self, to: QPointF) -> None:
        # A fast sweep sends few events, so the way between them is erased too.
        steps = int((to - self._position).manhattanLength() // (BRUSH_PIXELS / 2)) + 1
        way = (self._position + (to - self._position) * (step / steps) for step in range(1, steps + 1))
        numbers = [row.number for spot in way for row in self._rows_within(spot, BRUSH_PIXELS, True)]
        self._delete("Erase points", numbers)

    def _delete(self, text: str, numbers: list[int]) -> None:
        def delete(dataset: Dataset) -> Dataset:
            rows = np.flatnonzero(np.isin(dataset.row_numbers, numbers))
            return dataset.without(rows) if len(rows) else dataset

        self._edit(text, delete)
