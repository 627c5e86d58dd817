"""The size of text and marks: it follows the window, and the user can change it."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSettings, QSize, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from knnstudio.gui.context import AppContext
from knnstudio.gui.widgets.basic import action

ZOOMS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4)
# Restyling takes too long to be done at every step of a resize.
SETTLE_MILLISECONDS = 150


class Sizing(QObject):
    """The View menu's three size commands, and the watch on the window's size. Both are remembered."""

    def __init__(self, window: QWidget, context: AppContext) -> None:
        super().__init__(window)
        self._window, self._context, self._appearance = window, context, context.appearance
        self.larger = action(window, "Lar&ger Text and Marks", partial(self._step, 1), "Ctrl++")
        self.larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self.smaller = action(window, "Sm&aller Text and Marks", partial(self._step, -1), "Ctrl+-")
        self.normal = action(window, "&Normal Size", partial(self._zoom, 1.0), "Ctrl+0")
        self.timer = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self.timer.timeout.connect(self._follow_window)
        window.installEventFilter(self)
        # The last size is taken up before the window is filled, so that it is styled only once.
        settings = QSettings()
        zoom, room = settings.value("zoom", 1.0, float), settings.value("room")
        self._appearance.set_size(
            zoom if zoom in ZOOMS else 1.0, room if isinstance(room, QSize) else QSize()
        )

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.timer.start()
        return False

    def _follow_window(self) -> None:
        if not self._appearance.presenting:
            self._appearance.set_size(self._appearance.zoom, self._window.size())
            QSettings().setValue("room", self._window.size())

    def _step(self, by: int) -> None:
        index = ZOOMS.index(self._appearance.zoom) + by
        self._zoom(ZOOMS[min(max(index, 0), len(ZOOMS) - 1)])

    def _zoom(self, zoom: float) -> None:
        self._appearance.set_size(zoom, self._appearance.room)
        QSettings().setValue("zoom", zoom)
        self._context.said.emit(f"Text and marks are at {zoom:.0%}.")
