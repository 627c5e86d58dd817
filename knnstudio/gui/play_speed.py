"""How fast k is played, in the window and in an exported GIF. The choice is remembered."""

from functools import partial

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0}


def speed_name() -> str:
    stored = str(QSettings().value("play_speed"))
    return stored if stored in SPEEDS else "1×"


def play_speed() -> float:
    return SPEEDS[speed_name()]


class SpeedMenu(QMenu):
    """A menu of the speeds."""

    chosen = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__("Play Spee&d", parent)
        group, current = QActionGroup(self), speed_name()
        for name in SPEEDS:
            entry = group.addAction(self.addAction(name, partial(self._choose, name)))
            entry.setCheckable(True)
            entry.setChecked(name == current)

    def _choose(self, name: str) -> None:
        QSettings().setValue("play_speed", name)
        self.chosen.emit()
