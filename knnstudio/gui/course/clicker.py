"""The keys that a presenter's clicker sends."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QPlainTextEdit, QTextEdit, QWidget

from knnstudio.gui.context import AppContext

Key = Qt.Key
FORWARD = (Key.Key_PageDown, Key.Key_Right, Key.Key_Down)
BACK = (Key.Key_PageUp, Key.Key_Left, Key.Key_Up)
PAGING = (Key.Key_PageDown, Key.Key_PageUp)


class Clicker(QObject):
    """Takes those keys from whichever of the window's widgets has the focus, and steps the course.

    Shortcuts wouldn't do, since a control may override them. While presenting it takes them all.
    Otherwise it takes Page Up and Down during a course, unless a text editor or a table has the focus.
    """

    def __init__(self, window: QWidget, context: AppContext, previous: QAction, following: QAction) -> None:
        super().__init__(window)
        self._window, self._context = window, context
        self._actions: dict[int, QAction] = dict.fromkeys(BACK, previous) | dict.fromkeys(FORWARD, following)
        window.installEventFilter(self)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._watch)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._takes(event)):
            return False
        if not event.isAutoRepeat():  # a button held too long must not give an answer away
            self._actions[event.key()].trigger()
        return True

    def _takes(self, event: QKeyEvent) -> bool:
        if event.key() not in self._actions or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        pages_itself = isinstance(self._window.focusWidget(), QAbstractItemView | QTextEdit | QPlainTextEdit)
        in_course = self._context.step is not None
        return self._context.appearance.presenting or (
            in_course and event.key() in PAGING and not pages_itself
        )

    def _watch(self, left: QWidget | None, focused: QWidget | None) -> None:
        if left and left is not self._window:
            left.removeEventFilter(self)
        if focused and focused.window() is self._window:
            focused.installEventFilter(self)
