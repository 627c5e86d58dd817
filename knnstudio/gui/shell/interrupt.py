"""Ctrl+C in the terminal that started the window."""

import signal
import sys
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from knnstudio.gui.shell.window import MainWindow

POLL_MILLISECONDS = 200


class Interrupt(QObject):
    """A SIGINT handler that closes the window, asking about unsaved work. `status` is the exit status."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._pressed = window, False
        self.status = 0
        signal.signal(signal.SIGINT, self._note)
        # Python runs a signal's handler only between bytecodes, and an idle window runs none.
        polling = QTimer(self, interval=POLL_MILLISECONDS)
        polling.timeout.connect(self._close_if_pressed)
        polling.start()

    def _note(self, *_: object) -> None:
        self._pressed = True

    def _close_if_pressed(self) -> None:
        if not self._pressed:
            return
        self._pressed = False
        asking = self._window.has_unsaved and QApplication.activeModalWidget()
        if not asking and self._window.close():
            self.status = 128 + signal.SIGINT
            QApplication.exit()  # even with a dialog open
        else:
            with suppress(OSError):
                print("There is unsaved work. Answer the question in the window.", file=sys.stderr)
