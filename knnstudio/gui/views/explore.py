"""The first tab: the canvas and the errors, side by side."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea

from knnstudio.gui.context import AppContext
from knnstudio.gui.views.canvas.keys import CanvasKeys
from knnstudio.gui.views.canvas.toolbar import CanvasBar
from knnstudio.gui.views.canvas.tools import CanvasPointer
from knnstudio.gui.views.canvas.view import Canvas
from knnstudio.gui.views.errors import ErrorView
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import column, split

LEAST_CANVAS_WIDTH, LEAST_ROOM_BELOW = 200, 135


class _ErrorPane(QScrollArea):
    """Scrolls where the notices would otherwise squeeze the plot."""

    def __init__(self, errors: ErrorView) -> None:
        super().__init__(widgetResizable=True)
        self._errors = errors
        self.setWidget(errors)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for each in (errors, self.viewport()):
            each.setAutoFillBackground(False)

    def minimumSizeHint(self) -> QSize:
        """The plot, its numbers and the start of a notice."""
        width = self._errors.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width()
        return QSize(width, self._errors.plot.minimumHeight() + LEAST_ROOM_BELOW)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)


class ExplorePage(Page):
    """A page with the canvas, its toolbar and the error curves."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.canvas = Canvas(self)
        self.pointer = self.canvas.plot.pointer = CanvasPointer(self.canvas, context.document)
        self.canvas.plot.take_keys(CanvasKeys(self.canvas, self.pointer))
        self.bar = CanvasBar(context, self.canvas, self.pointer)
        self.errors = ErrorView(self)
        self.canvas.plot.setMinimumWidth(LEAST_CANVAS_WIDTH)
        self._error_pane = _ErrorPane(self.errors)
        splitter = split(self.canvas.plot, self._error_pane, handleWidth=1)
        self.canvas.plot.lower()  # Tab follows the stacking order, which a splitter reverses
        splitter.setSizes([5600, 4400])
        self.setLayout(column(self.bar, splitter, margins=(2, 1, 2, 2), spacing=0, stretch=splitter))

    @property
    def sample_note(self) -> str:
        return self.errors.curves.sample_note if self.errors.curves else ""

    def refresh(self) -> None:
        self.canvas.plot.setHidden(self.errors.plot.maximised)
        self._error_pane.setHidden(self.canvas.plot.maximised)
        self.bar.setHidden(self.context.lecturing or self.errors.plot.maximised)
        self.bar.refresh()
        self.canvas.refresh()
        self.errors.refresh()
