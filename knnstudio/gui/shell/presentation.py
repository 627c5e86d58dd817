"""Presentation mode: large text and marks, and only the controls that the lesson is about."""

from PySide6.QtCore import QByteArray, QObject, Signal
from PySide6.QtWidgets import QSplitter, QToolButton, QWidget

from knnstudio.gui.appearance import Appearance
from knnstudio.gui.widgets.basic import action, action_button, boxed, row


class Presentation(QObject):
    """Takes a window to full screen without its `bars`, and back to the layout that it had.

    `buttons` stand in for the menus meanwhile: they fold the side panels away, and lead out again.
    """

    panels_changed = Signal()

    def __init__(self, window: QWidget, appearance: Appearance, columns: QSplitter, *bars: QWidget) -> None:
        super().__init__(window)
        self._window, self._appearance, self._columns, self._bars = window, appearance, columns, bars
        self._layout = QByteArray(), QByteArray()
        self.toggle = action(window, "&Presentation Mode", lambda: self.show(not appearance.presenting), "F5")
        self.toggle.setCheckable(True)
        self.controls = self._switch("Controls", "Show the side panel")
        self.neighbours = self._switch("Inspector", "Show the neighbours of the pinned place")
        self.buttons = boxed(row(self.controls, self.neighbours, action_button(self.toggle), spacing=2))
        self.buttons.hide()

    def _switch(self, text: str, hint: str) -> QToolButton:
        entry = action(self._window, text, self.panels_changed.emit, hint=hint)
        entry.setCheckable(True)
        entry.setChecked(True)
        return action_button(entry)

    def offer(self, *, controls: bool, neighbours: bool) -> None:
        self.controls.setVisible(controls)
        self.neighbours.setVisible(neighbours)

    def wants(self, panel: QToolButton) -> bool:
        return panel.isChecked() or not self._appearance.presenting

    def show(self, presenting: bool) -> None:
        if presenting == self._appearance.presenting:
            return
        if presenting:
            self._layout = self._window.saveGeometry(), self._columns.saveState()
        self.toggle.setChecked(presenting)
        self.buttons.setVisible(presenting)
        for bar in self._bars:
            bar.setVisible(not presenting)
        self._appearance.set_presenting(presenting, self._window.screen().size())
        if presenting:
            self._window.showFullScreen()
        else:
            self._window.showNormal()
            self._window.restoreGeometry(self._layout[0])
            self._columns.restoreState(self._layout[1])
