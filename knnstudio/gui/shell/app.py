"""Starting and ending the application."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QSettings, QTimer
from PySide6.QtGui import QIcon

from knnstudio.data.generators import default_recipe, generate
from knnstudio.gui.appearance import Mode
from knnstudio.gui.application import application
from knnstudio.gui.context import AppContext
from knnstudio.gui.shell.interrupt import Interrupt
from knnstudio.gui.shell.window import MainWindow
from knnstudio.study.files.unfinished import roll_back_all
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

WARM_UP_MILLISECONDS = 1000  # well after the first picture


def first_study() -> Study:
    return Study.of(generate(default_recipe("mixture")))


def run_window(
    path: Path | None,
    lesson: tuple[Study, ViewState] | None,
    opened: Callable[[MainWindow], None] = lambda _: None,
) -> int:
    app = application()
    app.setWindowIcon(QIcon(str(files("knnstudio.gui.icons") / "app.svg")))
    remembered = QSettings().value("appearance")
    study, view_state = lesson or (first_study(), ViewState())
    context = AppContext.fresh(study, next((mode for mode in Mode if mode == remembered), Mode.SYSTEM))
    context.document.view_state = view_state
    window = MainWindow(context)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        logging.error("Unexpected error", exc_info=(kind, error, trace))
        window.context.said.emit(f"Something went wrong: {kind.__name__}: {error}")

    sys.excepthook = report
    interrupt = Interrupt(window)
    if not (path or lesson):
        window.welcome()
    window.show_on_screen()
    if path:
        window.open(path)
    opened(window)
    window.autosave.offer_recovery()
    QTimer.singleShot(WARM_UP_MILLISECONDS, window, window.player.warm_up)
    gc.freeze()  # all that exists by now stays, and needn't be searched for cycles again
    app.exec()
    status = interrupt.status
    sys.excepthook = sys.__excepthook__
    if not window.dispose():
        QSettings().sync()
        roll_back_all()
        os._exit(status)  # a thread is inside a long call, and Python would wait for it or crash under it
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return status
