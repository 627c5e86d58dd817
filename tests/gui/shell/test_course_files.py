"""A course opens by any route, and is as safe from loss as a study."""

import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from knnstudio.course.files.reading import load_course
from knnstudio.course.files.writing import save_course
from knnstudio.engine.progress import drain
from knnstudio.gui.recent import recent_files
from knnstudio.gui.shell.autosave import autosave_folder
from tests.course.files.test_course_file import VERSION_1
from tests.gui.course.writing import add_step, choose, shown_text, texts
from tests.gui.driver import LEFT, NO_KEYS, Driver


def stored(path):
    return [step.text for step in drain(load_course(path)).steps.values()]


def answer(app, text):
    app.press(text, app.dialog())


@pytest.fixture
def theirs(tmp_path):
    return shutil.copy(VERSION_1, tmp_path / "theirs.knncourse")


@pytest.fixture
def path(app, tmp_path):
    """The file of a course that is open in the editor."""
    add_step(app, "First")
    app.key("Ctrl+S")
    app.choose_file(tmp_path / "mine")
    return tmp_path / "mine.knncourse"


@pytest.mark.parametrize("route", ["menu", "drop"])
def test_a_course_opens_at_its_first_step_without_the_editor(app, theirs, route):
    if route == "menu":
        app.key("Ctrl+O")
        app.choose_file(theirs)
    else:
        (data := QMimeData()).setUrls([QUrl.fromLocalFile(theirs)])
        app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS))
    assert "the test error is 0." in shown_text(app) and app.window.authoring.panel is None
    assert recent_files() == [theirs]
    for _ in range(8):
        app.key("Alt+Right")
    assert shown_text(app) == "Few." and app.window.close()


def test_a_damaged_course_is_refused_and_the_open_one_stays(app, path, theirs):
    theirs.write_bytes(theirs.read_bytes()[:-30])
    app.window.open(theirs)
    assert "theirs.knncourse is damaged" in app.dialog().text()
    assert texts(app) == ["First"] and app.window.courses.current.path == path


def test_closing_asks_about_the_course_alone_and_saves_it(app, tmp_path):
    app.click((0, 0))  # the course holds this point, so the study needs no question
    add_step(app, "First")
    assert app.window.authoring.panel.windowTitle() == "My course*" and not app.window.close()
    assert app.dialog().text() == "Save your changes to My course?"
    answer(app, "Save")
    app.choose_file(tmp_path / "mine")
    app.settle()
    [dataset] = drain(load_course(tmp_path / "mine.knncourse")).stored.values()
    assert len(dataset) == 201 and not app.window.isVisible()


def test_another_course_replaces_unsaved_work_only_after_a_question(app, path, theirs):
    add_step(app, "Second")
    app.window.open(theirs)
    answer(app, "Cancel")
    assert texts(app) == ["First", "Second"]
    app.window.open(theirs)
    answer(app, "Save")
    assert stored(path) == ["First", "Second"] and texts(app) == stored(theirs)


def test_save_asks_when_the_file_has_changed_on_disk(app, path):
    drain(save_course(path, replace(drain(load_course(path)), title="Theirs")))
    add_step(app, "Second")
    app.key("Ctrl+S")
    assert "has changed on disk" in app.dialog().text() and stored(path) == ["First"]
    answer(app, "Replace")
    assert stored(path) == ["First", "Second"] and not app.window.courses.unsaved


def test_save_is_the_studys_once_the_window_leaves_the_course(app, path):
    app.window.k_bar.slider.setFocus()
    app.key("Ctrl+N")
    app.key("Ctrl+S")
    assert app.dialog().windowTitle() == "Save Study"


def test_a_course_is_restored_after_a_crash_with_its_file(app, path):
    add_step(app, "Second")
    app.window.autosave.timer.timeout.emit()
    app.settle()
    [copy] = autosave_folder().glob("*/*.knncourse")
    shutil.copytree(copy.parent, autosave_folder() / "crashed")
    later = Driver()
    later.window.autosave.offer_recovery()
    assert "Restore the course that was unsaved?" in later.dialog().text()
    answer(later, "Restore")
    assert texts(later) == ["First", "Second"] and later.window.courses.unsaved
    later.key("Ctrl+S")
    assert stored(path) == ["First", "Second"] and later.close()


def test_the_handout_never_replaces_the_course(app, path):
    (link := path.with_name("link.pdf")).symlink_to(path)
    choose(app, app.window.menus.course, "Export the &Handout…")
    app.dialog().setOption(app.dialog().Option.DontConfirmOverwrite)
    app.choose_file(link)
    assert "would replace the input file" in app.dialog().text() and stored(path) == ["First"]
    app.dialog().accept()
    choose(app, app.window.menus.course, "Export the &Handout…")
    app.choose_file(path.with_name("notes"))
    assert path.with_name("notes.pdf").read_bytes().startswith(b"%PDF")


def test_an_unsaved_course_is_starred_and_saved_with_the_editor_closed(app, path):
    add_step(app, "Second")
    app.window.authoring.panel.close()
    assert app.window.windowTitle().startswith("mine.knncourse*")
    app.key("Ctrl+S")
    assert stored(path) == ["First", "Second"] and "*" not in app.window.windowTitle()
