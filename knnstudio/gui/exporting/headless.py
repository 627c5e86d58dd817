"""Exporting from the command line, with no display."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, qInstallMessageHandler

from knnstudio.course.course import Course
from knnstudio.data.generators import blank
from knnstudio.engine.errors import InputError
from knnstudio.gui.appearance import Mode
from knnstudio.gui.application import application
from knnstudio.gui.context import AppContext
from knnstudio.gui.exporting.everything import export_all
from knnstudio.gui.tasks.workflows import EXPORTING, Workflow, Workflows
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


def _report(_kind: object, _context: object, message: str) -> None:
    # The offscreen platform remarks on each thing that only a real window can do.
    if not message.startswith("This plugin does not support"):
        with suppress(OSError):
            print(message, file=sys.stderr)


def export_study(
    study: Study,
    view_state: ViewState,
    folder: Path,
    formats: Sequence[str],
    check: Callable[[list[Path]], None],
) -> tuple[list[Path], list[str]]:
    """The files written, and what had nothing to show. `check` is as for `export_all`."""
    written: list[Path] = []
    problems: list[str] = []
    _run(study, view_state, lambda context: export_all(context, folder, formats, written, problems, check))
    return written, problems


def export_course(course: Course, path: Path) -> None:
    from knnstudio.gui.exporting.handout import export_handout

    _run(
        Study.of(blank(classification=True)),
        ViewState(),
        lambda context: export_handout(context, course, path),
    )


def _run(study: Study, view_state: ViewState, export: Callable[[AppContext], Workflow]) -> None:
    qInstallMessageHandler(_report)
    app = application(offscreen=True)
    context = AppContext.fresh(study, Mode.LIGHT)
    context.document.view_state = view_state
    failures: list[str] = []
    workflows = Workflows(context.worker)
    workflows.failed.connect(failures.append)
    try:
        workflows.start(EXPORTING, export(context))
        while workflows.busy:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    finally:
        workflows.abandon()
        context.worker.shut_down()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if failures:
        raise InputError(failures[0])
