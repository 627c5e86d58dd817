"""Presentation mode: large text and marks, and only the controls that the lesson is about."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QObject

from knnstudio.gui.widgets.basic import action
from knnstudio.study.lessons import lessons

if TYPE_CHECKING:
    from knnstudio.gui.shell.window import MainWindow


class Presentation(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._appearance = window, window.context.appearance
        self._layout = QByteArray(), QByteArray()
        self.toggle = action(
            window, "&Presentation Mode", lambda: self.show(not self._appearance.presenting), "F5"
        )
        self.toggle.setCheckable(True)
        window.k_bar.add_exit(self.toggle)
        window.context.document.changed.connect(self._follow_lesson)

    def show(self, presenting: bool) -> None:
        window = self._window
        if presenting == self._appearance.presenting:
            return
        if presenting:
            self._layout = window.saveGeometry(), window.splitter.saveState()
        self.toggle.setChecked(presenting)
        for bar in (window.menuBar(), window.status, window.menus.toolbar):
            bar.setVisible(not presenting)
        self._appearance.set_presenting(presenting)
        self._follow_lesson()
        if presenting:
            window.showFullScreen()
        else:
            window.showNormal()
            window.restoreGeometry(self._layout[0])
            window.splitter.restoreState(self._layout[1])

    def _follow_lesson(self) -> None:
        window, presenting = self._window, self._appearance.presenting
        name = window.context.study.lesson
        lesson = lessons().get(name) if presenting and name else None
        window.sidebar.keep_only((lesson.controls if lesson else ()) if presenting else None, window.strip)
        for bar in (window.tabs.tabBar(), *window.tabs.choosers):
            bar.setHidden(lesson is not None)
