"""The Qt application object, set up for work in background threads."""

import gc
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

COLLECT_MILLISECONDS = 1000


def application(*, offscreen: bool = False) -> QApplication:
    existing = QApplication.instance()
    if isinstance(existing, QApplication):
        return existing
    app = QApplication(["knnstudio", *(["-platform", "offscreen"] if offscreen else [])])
    app.setOrganizationName("knnstudio")
    app.setApplicationName("knnstudio")
    app.setDesktopFileName("knnstudio")
    # Every paint callback waits for the GIL, by default for up to 5 ms while the worker runs Python.
    sys.setswitchinterval(0.0005)
    # The collector could otherwise run on the worker, and destroy Qt objects from there.
    gc.disable()
    collecting = QTimer(app, interval=COLLECT_MILLISECONDS)
    collecting.timeout.connect(_collect)
    collecting.start()
    return app


def _collect() -> None:
    _, middle, old = gc.get_count()
    gc.collect(2 if old > 20 else 1 if middle > 3 else 0)
