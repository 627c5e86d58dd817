"""Presentation mode: large text and marks, and only the controls that the lesson is about."""

from PySide6.QtCore import QByteArray, QObject
from PySide6.QtWidgets import QSplitter, QWidget

from knnstudio.gui.appearance import Appearance
from knnstudio.gui.widgets.basic import action


class Presentation(QObject):
    """Takes a window to full screen without its `bars`, and back to the layout that it had."""

    def __init__(self, window: QWidget, appearance: Appearance, columns: QSplitter, *bars: QWidget) -> None:
        super().__init__(window)
        self._window, self._appearance, self._columns, self._bars = window, appearance, columns, bars
        self._layout = QByteArray(), QByteArray()
        self.toggle = action(window, "&Presentation Mode", lambda: self.show(not appearance.presenting), "F5")
        self.toggle.setCheckable(True)

    def show(self, presenting: bool) -> None:
        if presenting == self._appearance.presenting:
            return
        if presenting:
            self._layout = self._window.saveGeometry(), self._columns.saveState()
        self.toggle.setChecked(presenting)
        for bar in self._bars:
            bar.setVisible(not presenting)
        self._appearance.set_presenting(presenting)
        if presenting:
            self._window.showFullScreen()
        else:
            self._window.showNormal()
            self._window.restoreGeometry(self._layout[0])
            self._columns.restoreState(self._layout[1])
