"""No save, undo or crash loses work."""

import os
import threading

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, drain
from knnstudio.gui.shell import study_files
from knnstudio.gui.shell.autosave import autosave_folder
from knnstudio.study.files.reading import load_study
from knnstudio.study.files.writing import save_study
from tests.gui.driver import Driver, wait_until

CHANGED = "has changed on disk"


def stored(path):
    return drain(load_study(path))[0]


def save_elsewhere(path):
    """As another window would."""
    study, view_state = drain(load_study(path))
    drain(save_study(path, study.with_setting("k", 99), view_state))


def starred(app):
    return "*" in app.window.windowTitle()


def copies():
    return list(autosave_folder().glob("*/*.knnstudy"))


def autosave_now(app):
    assert app.window.autosave.timer.isActive()
    app.window.autosave.timer.stop()
    app.window.autosave.timer.timeout.emit()


def autosaved(app):
    autosave_now(app)
    app.settle()
    return copies()


@pytest.fixture
def path(app, tmp_path):
    """The open study's file."""
    app.key("Ctrl+S")
    app.choose_file(tmp_path / "mine.knnstudy")
    app.activate()
    return tmp_path / "mine.knnstudy"


@pytest.fixture
def slow_saves(monkeypatch):
    """Saves stop halfway until this event is set."""
    gate, saving = threading.Event(), study_files.saving

    def gated(*arguments):
        steps = saving(*arguments)
        yield next(steps)
        while not gate.is_set():
            yield Progress(0.5)
        return (yield from steps)

    monkeypatch.setattr(study_files, "saving", gated)
    yield gate
    gate.set()


@pytest.mark.parametrize(("answer", "k"), [("Cancel", 99), ("Replace", 16), ("Save As…", 99)])
@pytest.mark.parametrize("closing", [False, True])
def test_saving_over_a_changed_file_asks(app, path, answer, k, closing):
    save_elsewhere(path)
    app.key("]")
    if closing:
        assert not app.window.close()
        app.press("Save", app.dialog())
    else:
        app.key("Ctrl+S")
    assert CHANGED in app.dialog().text() and list(path.parent.iterdir()) == [path]
    app.press(answer, app.dialog())
    if answer == "Save As…":
        app.choose_file(path.with_stem("other"))
        assert stored(path.with_stem("other")).k == 16
    app.settle()
    assert stored(path).k == k and starred(app) == (answer == "Cancel")
    assert app.window.isVisible() == (answer == "Cancel" or not closing)


@pytest.mark.parametrize(
    ("change", "asks"),
    [(os.utime, False), (os.remove, False), (lambda path: path.write_text("notes"), True)],
)
def test_only_other_content_counts_as_a_change_to_an_opened_file(app, path, change, asks):
    app.window.open(path)
    app.settle()
    change(path)
    app.key("]")
    app.key("Ctrl+S")
    assert (app.dialog() is not None, starred(app)) == (asks, asks)


def test_a_change_during_a_save_is_noticed(app, path, slow_saves):
    QTest.keySequence(app.window, "Ctrl+S")
    wait_until(lambda: list(path.parent.glob("*.part")) and app.window.status.progress.isVisible())
    save_elsewhere(path)
    slow_saves.set()
    assert CHANGED in app.dialog().text() and stored(path).k == 99


def test_saves_in_quick_succession_land_in_order_without_a_question(app, path, slow_saves):
    for keys in ("]", "Ctrl+S", "]", "Ctrl+S"):
        QTest.keySequence(app.window, keys)
    slow_saves.set()
    assert app.dialog() is None and stored(path).k == 17 and not starred(app)


def test_a_sample_drawn_during_a_save_keeps_the_file(app, path, slow_saves):
    QTest.keySequence(app.window, "Ctrl+S")
    QTest.keySequence(app.window, "N")
    wait_until(lambda: app.study.dataset.recipe.sample == 1)
    slow_saves.set()
    app.settle()
    assert app.window.windowTitle().startswith("mine.knnstudy*") and len(app.window.studies.unsaved) == 1


@pytest.mark.parametrize("changed", [False, True])
def test_a_restored_study_keeps_its_file_and_asks_if_that_changed(app, path, changed):
    app.key("]")
    autosaved(app)
    next(autosave_folder().glob("*.lock")).unlink()
    if changed:
        save_elsewhere(path)
    later = Driver()
    later.window.autosave.offer_recovery()
    later.press("Restore", later.dialog())
    later.key("N")
    later.key("Ctrl+Z")
    title = later.window.windowTitle()
    later.key("Ctrl+S")
    asked = later.dialog() is not None and CHANGED in later.dialog().text()
    later.close()
    assert title.startswith("mine.knnstudy*") and (asked, stored(path).k) == (changed, 99 if changed else 16)


def test_a_damaged_copy_keeps_no_other_from_being_restored(app):
    app.click((0, 0))
    [copy] = autosaved(app)
    copy.with_stem("damaged").write_text("")
    next(autosave_folder().glob("*.lock")).unlink()
    later = Driver()
    later.window.autosave.offer_recovery()
    later.press("Restore", later.dialog())
    message, rows = later.dialog().text(), len(later.study.dataset)
    later.close()
    assert "damaged.knnstudy" in message and rows == 201 and copy.exists()


STARTS = {
    "generated": lambda app, _: None,
    "example": lambda app, _: app.window.tables.open_example("iris"),
    "file": lambda app, path: app.window.open(path),
}
REPLACEMENTS = {
    "new": lambda app, _: app.key("Ctrl+N"),
    "generator": lambda app, _: app.pick("Source", "Moons"),
    "lesson": lambda app, _: app.key("Alt+Right"),
} | {name: STARTS[name] for name in ("example", "file")}


@pytest.mark.parametrize("start", STARTS)
def test_unsaved_settings_stay_unsaved_across_any_change_of_data(app, tmp_path, start):
    path = drain(save_study(tmp_path / "mine.knnstudy", app.study, app.document.view_state))
    STARTS[start](app, path)
    app.settle()
    app.pick("Distance", "Chebyshev")
    edited, title = app.study, app.window.windowTitle()
    for name, replace in REPLACEMENTS.items():
        replace(app, path)
        app.settle()
        for keys in ("Ctrl+Z", "Ctrl+Y", "Ctrl+Z"):
            assert [work.study for work in app.window.studies.unsaved] == [edited], name
            app.key(keys)
        assert starred(app) and app.window.windowTitle() == title, name
        assert [stored(copy).model for copy in autosaved(app)] == [edited.model], name
    app.key("Ctrl+Z")
    assert not starred(app) and not autosaved(app)
    app.key("Ctrl+Y")
    assert not app.window.close() and "Save your changes" in app.dialog().text()


def test_undo_to_a_study_whose_file_was_since_overwritten_shows_it_as_unsaved(app, path):
    app.key("Ctrl+N")
    app.key("Ctrl+S")
    app.dialog().setOption(QFileDialog.Option.DontConfirmOverwrite)
    app.choose_file(path)
    assert not app.window.studies.unsaved
    app.key("Ctrl+Z")
    assert starred(app) and app.window.studies.current.path is None


def test_saving_and_autosaving_pass_analyses_that_never_yield(app, path):
    gate = threading.Event()

    def stuck():
        gate.wait()
        yield Progress(0.0)

    try:
        for canvas in (False, True):
            app.context.worker.channel("", canvas=canvas).request(stuck)
        QTest.keySequence(app.window, "]")
        autosave_now(app)
        wait_until(copies)
        QTest.keySequence(app.window, "Ctrl+S")
        wait_until(lambda: not starred(app))
    finally:
        gate.set()
    assert stored(path).k == 16


def test_cancelling_a_slow_analysis_spares_a_save(app, path, slow_saves):
    channel = app.context.worker.channel("")
    channel.request(lambda: (Progress(0.5) for _ in iter(int, 1)))
    QTest.keySequence(app.window, "]")
    QTest.keySequence(app.window, "Ctrl+S")
    wait_until(lambda: channel.slow)
    QTest.keySequence(app.window, "Ctrl+.")
    slow_saves.set()
    app.settle()
    assert channel.interrupted and stored(path).k == 16


def test_a_failed_autosave_is_tried_again_and_holds_up_no_other(app, monkeypatch):
    def full(path, study, *rest, saving=study_files.saving):
        if len(study.dataset) == 1:
            raise InputError("The disk is full.")
        return saving(path, study, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(study_files, "saving", full)
        app.click((0, 0))
        app.key("Ctrl+N")
        app.click((5, 5))
        assert len(autosaved(app)) == 1 and "The disk is full." in app.window.status.currentMessage()
    assert len(autosaved(app)) == 2


def test_an_autosave_without_a_folder_is_tried_again(app):
    autosave_folder().parent.mkdir(parents=True, exist_ok=True)
    autosave_folder().touch()
    app.click((0, 0))
    assert not autosaved(app)
    autosave_folder().unlink()
    assert autosaved(app)


def test_closing_can_discard_one_drawing_and_save_another(app, tmp_path):
    app.click((0, 0))
    app.key("Ctrl+N")
    app.click((5, 5))
    assert not app.window.close() and app.control("Discard All 2", app.dialog())
    app.press("Discard", app.dialog())
    app.press("Save", app.dialog())
    app.choose_file(tmp_path / "kept.knnstudy")
    wait_until(lambda: not app.window.isVisible())
    assert len(stored(tmp_path / "kept.knnstudy").dataset) == 201
