"""Of two requests to replace the study, the later wins."""

import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import StepRef
from knnstudio.engine.progress import Progress, drain
from knnstudio.gui.shell.autosave import autosave_folder
from knnstudio.study.files.writing import save_study


@contextmanager
def busy(app):
    """Nothing is loaded until the block ends."""
    gate, entered = threading.Event(), threading.Event()

    def stuck():
        entered.set()
        gate.wait()
        yield Progress(0.0)

    app.context.worker.channel("", thread="loading").request(stuck)
    entered.wait()
    try:
        yield
    finally:
        gate.set()
    app.settle()


def key(keys):
    return lambda app, _: QTest.keySequence(app.window, keys)


def restore(app, path):
    (crashed := autosave_folder() / "crashed").mkdir(parents=True, exist_ok=True)
    (crashed / path.name).write_bytes(path.read_bytes())
    app.window.autosave.offer_recovery()
    QTest.mouseClick(app.control("Restore"), Qt.MouseButton.LeftButton)
    app.activate()


# Each request, and the undo step that it makes.
SLOW = {
    "lesson": (
        lambda app, _: app.window.player.play(builtin_course(), StepRef("mixture")),
        f"Open {builtin_course().lessons['mixture'].title}, step 1",
    ),
    "file": (lambda app, path: app.window.open(path), "Open mine.knnstudy"),
    "example": (lambda app, _: app.window.tables.open_example("iris"), "Open Iris"),
    "generator": (key("Shift+N"), "New population"),
    "recovery": (restore, "Restore"),
}


@pytest.fixture
def path(app, tmp_path):
    return drain(save_study(tmp_path / "mine.knnstudy", app.study, app.document.view_state))


@pytest.mark.parametrize("first", SLOW)
def test_a_later_request_cancels_a_load(app, path, first):
    history = app.document.history
    for request, step in (*SLOW.values(), (key("Ctrl+N"), "New study")):
        with busy(app):
            SLOW[first][0](app, path)
            request(app, path)
        assert (history.index(), history.undoText()) == (1, step)
        app.key("Ctrl+Z")


@pytest.mark.parametrize("first", SLOW)
def test_undo_redo_and_an_import_cancel_a_load(app, path, first):
    app.key("]")
    dataset = app.study.dataset
    QGuiApplication.clipboard().setText("x,y\n1,a\n2,b\n")
    for keys, k in (("Ctrl+Z", 15), ("Ctrl+Y", 16), ("Ctrl+V", 16)):
        with busy(app):
            SLOW[first][0](app, path)
            QTest.keySequence(app.window, keys)
        assert (app.study.dataset, app.study.k) == (dataset, k)


def test_every_step_through_the_lessons_counts_and_moving_k_cancels_none(app):
    with busy(app):
        for keys in ("Alt+Right", "Alt+Right", "]"):
            QTest.keySequence(app.window, keys)
    assert (app.study.lesson, app.study.step) == list(builtin_course().steps)[1]
