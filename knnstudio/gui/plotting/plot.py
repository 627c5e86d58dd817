"""A widget that shows one figure."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QPushButton

from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.progress import Steps
from knnstudio.gui.plotting import items
from knnstudio.gui.plotting.axis import Axis, Scale
from knnstudio.gui.plotting.legend import Caption
from knnstudio.gui.plotting.legend_view import LegendView
from knnstudio.gui.plotting.sketch import Figure, Sketch
from knnstudio.gui.theme import Theme
from knnstudio.gui.widgets.basic import button
from knnstudio.manual.glossary import explanation
from knnstudio.study.hidden import Hidden

MARGINS = (8, 4, 16, 4)
MAXIMISE_KEY = "Z"


class Pointer:
    """A handler of a plot's mouse events. This one ignores them. Positions are in pixels."""

    def press(self, event: QMouseEvent) -> None: ...

    def move(self, event: QMouseEvent) -> None: ...

    def release(self, event: QMouseEvent) -> None: ...

    def leave(self) -> None: ...

    def wheel(self, event: QWheelEvent) -> None:
        event.ignore()

    def claims_right_click(self) -> bool:
        return False


class Keys:
    """A handler of a plot's key events, which by default ignores them."""

    def key(self, event: QKeyEvent) -> bool:
        """Whether the key meant anything here."""
        return False

    def focus(self, held: bool) -> None:
        """The plot has gained or lost the keyboard's focus."""


class Plot(LegendView):
    """A widget that shows a `Figure`, with its title, legend, axes and caption.

    `name` is the stem of exported files. A plot that isn't `self_framing` keeps the range it is given.
    `refine` recomputes the figure for another grid of pixels, where it depends on one.
    `scope` is the name under which its parts are hidden; plots with one legend share it.
    A plot `for_export` leaves hidden parts out of its legend, where the screen dims them.
    """

    menu_requested = Signal(object, object)
    maximise_requested = Signal()
    view_changed = Signal()
    title_changed = Signal(str)

    def __init__(self, name: str, theme: Theme, *, self_framing: bool = True) -> None:
        super().__init__(theme)
        self.name, self.theme, self.self_framing = name, theme, self_framing
        self.scope, self.hidden, self.for_export = name, Hidden(), False
        self.topic = name.split("_")[0]
        self.maximised = False
        self.restore: QPushButton | None = None
        self.figure: Figure | None = None
        self.problem = ""
        self.pointer = Pointer()
        self.refine: Callable[[Grid], Steps[Figure]] | None = None
        self.while_painting: Callable[[], AbstractContextManager[Any]] = nullcontext
        self.sketch = Sketch(theme)
        self._keys, self._key_focus = Keys(), False
        self._layers: list[items.Layer] = []
        self._texts: tuple[Any, ...] = ()
        self._shares_legend, self._shares_axes = False, (False, False)

        self.view = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.view.disableAutoRange()
        self.axes = (Axis("bottom", self.view), Axis("left", self.view))
        self.title, self.caption = Caption(), Caption()
        layout = QGraphicsGridLayout()
        layout.setContentsMargins(*MARGINS)
        layout.setSpacing(0)
        for row, text in ((0, self.title), (1, self.legend), (4, self.caption)):
            layout.addItem(text, row, 0, 1, 2)
        layout.addItem(self.axes[1], 2, 0)
        layout.addItem(self.view, 2, 1)
        layout.addItem(self.axes[0], 3, 1)
        layout.setRowStretchFactor(2, 1)
        layout.setColumnStretchFactor(1, 1)
        frame = pg.GraphicsWidget()
        frame.setLayout(layout)
        self._layout = layout
        self.setCentralItem(frame)
        self.setMinimumSize(180, 130)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.view.sigRangeChanged.connect(self._follow_view)
        self.view.sigResized.connect(self._follow_view)

    def show_figure(self, figure: Figure | None, problem: str = "") -> None:
        """Draw the figure, or else say what the `problem` is."""
        self.figure, self.problem = figure, problem
        sketch = Sketch(self.theme, self.hidden)
        if figure:
            figure.draw(sketch)
        else:
            sketch.x = sketch.y = Scale(hidden=True)
            sketch.gridlines = False
        if problem:
            sketch.message(problem)
        self.sketch, theme = sketch, self.theme
        self.setAccessibleName(sketch.title or self.name)
        self.title.set_text(sketch.title, theme.font(13, bold=True), theme.ink)
        self.caption.set_text(sketch.caption, theme.font(11), theme.muted)
        keys = [key for key in sketch.keys if not (self._shares_legend or (key.dimmed and self.for_export))]
        self.legend.set_keys(keys, theme)
        for axis, scale, shared in zip(self.axes, (sketch.x, sketch.y), self._shares_axes, strict=True):
            axis.show_scale(replace(scale, hidden=True) if shared else scale, theme)
        texts = (sketch.title, sketch.caption, sketch.keys, keys, sketch.x.title, sketch.y.title, theme)
        if texts != self._texts:
            self._texts = texts
            self.title_changed.emit(sketch.title)
            self._fit_texts()
        self._layout.activate()
        if sketch.square != bool(self.view.state["aspectLocked"]):
            self.view.setAspectLocked(sketch.square)
        if self.self_framing and (spans := sketch.spans()) != [tuple(s) for s in self.view.targetRange()]:
            self.look_at(*spans[0], *spans[1])
        gridlines = items.Gridlines, (self.axes, pg.mkPen(theme.grid, cosmetic=False))
        self._show_marks([gridlines, *sketch.marks] if sketch.gridlines else sketch.marks)

    def take_keys(self, keys: Keys) -> None:
        """Tab reaches only the plots that have a use for keys."""
        self._keys = keys
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.setBackground(theme.paper)
        self.show_figure(self.figure, self.problem)

    def share(self, *, legend: bool, x: bool, y: bool) -> None:
        """Leave out what a neighbour shows for this plot. An export has it all."""
        if (legend, (x, y)) != (self._shares_legend, self._shares_axes):
            self._shares_legend, self._shares_axes = legend, (x, y)
            self.show_figure(self.figure, self.problem)

    def hide_parts(self, hidden: Hidden) -> None:
        if hidden != self.hidden:
            self.hidden = hidden
            self.show_figure(self.figure, self.problem)

    def set_maximised(self, maximised: bool) -> None:
        """Show or hide the button that leads back. The page makes the room."""
        if maximised == self.maximised:
            return
        self.maximised = maximised
        if self.restore is None:
            hint = f"Show the rest of the page again ({MAXIMISE_KEY})."
            self.restore = button("Restore", hint, self.maximise_requested.emit)
            self.restore.setParent(self)
        self.restore.setVisible(maximised)
        self._fit_texts()

    def hint_at(self, position: QPointF) -> str:
        if self._is_on_title(position):
            does = (
                f"Double-click to {'restore' if self.maximised else 'maximise'} this plot ({MAXIMISE_KEY})."
            )
            return f"{explanation(self.sketch.title)} {does}".strip()
        for axis in self.axes:
            if axis.isVisible() and axis.geometry().contains(position):
                return explanation(axis.scale_shown.term or axis.scale_shown.title, self.topic)
        return super().hint_at(position)

    def grid(self, ratio: float | None = None) -> Grid:
        """One cell for each device pixel of the view."""
        ratio = ratio or self.devicePixelRatioF()
        (left, right), (bottom, top) = self.view.viewRange()
        columns, rows = (max(2, round(side * ratio)) for side in (self.view.width(), self.view.height()))
        return Grid(float(left), float(right), float(bottom), float(top), columns, rows)

    def look_at(self, left: float, right: float, bottom: float, top: float) -> None:
        self.view.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        self._layout.activate()  # longer tick labels may have widened the axis

    def place_at(self, position: QPointF) -> Array:
        """The view coordinates under a pixel of the widget."""
        inside = position - self.view.scenePos()
        (left, right), (bottom, top) = self.view.viewRange()
        across, down = inside.x() / self.view.width(), inside.y() / self.view.height()
        return np.array([left + across * (right - left), top - down * (top - bottom)])

    def pixels_of(self, places: Array) -> Array:
        return items.to_pixels(self.view, places) + self.view.scenePos().toTuple()

    def is_inside(self, position: QPointF) -> bool:
        return bool(self.view.rect().contains(position - self.view.scenePos()))

    def paint_on(self, painter: QPainter, target: QRectF) -> None:
        """Draw the plot as vectors. This is for a copy made to be exported: it drops the screen's caches."""
        for layer in self._layers:
            layer.exporting = True
            layer.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        painter.fillRect(target, pg.mkColor(self.theme.paper))
        self.scene().prepareForPaint()
        self.scene().render(painter, target, QRectF(self.rect()), Qt.AspectRatioMode.IgnoreAspectRatio)

    def dispose(self) -> None:
        """Leaving a rendered plot to the interpreter's exit crashes, so each is closed in good time."""
        self.view.blockSignals(True)
        self._layers, self._keys = [], Keys()
        self.close()
        self.deleteLater()

    def _show_marks(self, marks: list[tuple[type[items.Layer], tuple[Any, ...]]]) -> None:
        spare, self._layers = self._layers, []
        for depth, (kind, content) in enumerate(marks):
            of_kind = [layer for layer in spare if type(layer) is kind]
            layer = next((layer for layer in of_kind if _same(layer.content, content)), None)
            if layer is None:
                layer = of_kind[0] if of_kind else kind(self.view)
                layer.content = content
                layer.update()
            if of_kind:
                spare.remove(layer)
            layer.setZValue(depth)
            self._layers.append(layer)
        for layer in spare:
            self.scene().removeItem(layer)

    def _fit_texts(self) -> None:
        width, taken = self.width() - MARGINS[0] - MARGINS[2], 0
        if self.restore and self.maximised:
            self.restore.adjustSize()
            taken = self.restore.width()
            self.restore.move(self.width() - MARGINS[2] - taken, MARGINS[1])
        for text, room in ((self.title, width - taken), (self.legend, width - taken), (self.caption, width)):
            text.fit(room)
        self._layout.activate()

    def _is_on_title(self, position: QPointF) -> bool:
        return bool(self.title.sceneBoundingRect().contains(position))

    def _follow_view(self) -> None:
        for layer in self._layers:
            layer.follow_view()
        self.view_changed.emit()

    def _set_key_focus(self, focused: bool) -> None:
        if focused != self._key_focus:
            self._key_focus = focused
            self._keys.focus(focused)
            self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.centralWidget is not None and hasattr(self, "_layout"):
            self._fit_texts()

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.while_painting():
            super().paintEvent(event)
        if self._key_focus:
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(pg.mkPen(self.theme.accent, width=2, cosmetic=False))
                painter.drawRoundedRect(self.viewport().rect().adjusted(1, 1, -1, -1), 5, 5)

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_tab = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
        self._set_key_focus(event.reason() in by_tab)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._set_key_focus(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._keys.key(event):
            self._set_key_focus(True)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._set_key_focus(False)
        self.pointer.press(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._is_on_title(event.position()):
            self.maximise_requested.emit()
        else:
            self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.pointer.wheel(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer.leave()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() != QContextMenuEvent.Reason.Mouse or not self.pointer.claims_right_click():
            self.menu_requested.emit(self, event.globalPos())


def _same(old: Any, new: Any) -> bool:
    """Whether a layer's content is unchanged. Large arrays are frozen results, so their identity tells."""
    if old is new or type(old) is not type(new):
        return old is new
    if isinstance(old, np.ndarray):
        return old.size < 50_000 and np.array_equal(old, new, equal_nan=True)
    if isinstance(old, tuple):
        return len(old) == len(new) and all(map(_same, old, new))
    return bool(old == new)
