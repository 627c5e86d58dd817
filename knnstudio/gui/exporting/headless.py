"""Exporting from the command line, with no display."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, qInstallMessageHandler

from knnstudio.engine.errors import InputError
from knnstudio.gui.app import application
from knnstudio.gui.appearance import Mode
from knnstudio.gui.errands import EXPORTING, Errands
from knnstudio.gui.exporting.everything import export_all
from knnstudio.gui.studio import Studio
from knnstudio.study.outlook import Outlook
from knnstudio.study.study import Study


def _report(_kind: object, _context: object, message: str) -> None:
    # The offscreen platform remarks on each thing that only a real window can do.
    if not message.startswith("This plugin does not support"):
        with suppress(OSError):
            print(message, file=sys.stderr)


def export_study(
    study: Study, outlook: Outlook, folder: Path, formats: Sequence[str], check: Callable[[list[Path]], None]
) -> tuple[list[Path], list[str]]:
    """The files written, and what had nothing to show. `check` is as for `export_all`."""
    qInstallMessageHandler(_report)
    app = application(offscreen=True)
    studio = Studio.fresh(study, Mode.LIGHT)
    studio.document.outlook = outlook
    written: list[Path] = []
    problems: list[str] = []
    failures: list[str] = []
    errands = Errands(studio.worker)
    errands.failed.connect(failures.append)
    try:
        errands.start(EXPORTING, export_all(studio, folder, formats, written, problems, check))
        while errands.busy:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    finally:
        errands.abandon()
        studio.worker.shut_down()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if failures:
        raise InputError(failures[0])
    return written, problems
