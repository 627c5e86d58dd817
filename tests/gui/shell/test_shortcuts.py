"""Shortcuts work whichever control has the focus, and take in what is being typed."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from knnstudio.engine.progress import drain
from knnstudio.study.files.reading import load_study
from knnstudio.study.study import Overlay


def type_into(app, name, text):
    app.activate()
    box = app.window.k_bar.box if name == "k" else app.control(name)
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text)
    return box


@pytest.mark.parametrize("page", ["explore", "rows", "compare"])
def test_no_control_swallows_a_menu_shortcut(app, page):
    app.window.tables.open_example("iris")
    app.press("Validation")
    app.open(page)
    QGuiApplication.clipboard().setText("x\ty\n1\t2\n")
    shortcuts = [entry.shortcut() for entry in app.window.actions() if not entry.shortcut().isEmpty()]
    assert QKeySequence("Ctrl+E") in shortcuts
    for entry in app.window.findChildren(QAction):
        entry.setShortcuts([])
    heard, listener = [], QAction(app.window)
    listener.setShortcuts(shortcuts)
    listener.triggered.connect(lambda: heard.append(True))
    app.window.addAction(listener)
    controls = [
        each
        for each in app.window.findChildren(QWidget)
        if each.isVisible() and not each.focusProxy() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    assert app.window.k_bar.box in controls or page == "compare"
    for control in controls:
        for keys in shortcuts:
            heard.clear()
            control.setFocus()
            QTest.keySequence(control, keys)
            assert heard, (control, keys)


def test_a_figure_is_exported_with_the_k_that_is_being_typed(app):
    type_into(app, "k", "23")
    app.key("Ctrl+E")
    assert app.dialog().windowTitle() == "Export Figure" and app.canvas.picture.k == 23
    assert app.dialog().heading.text() == "Decision map, k = 23"


@pytest.mark.parametrize("by_key", [False, True])
def test_a_save_includes_the_number_that_is_being_typed(app, tmp_path, by_key):
    path = tmp_path / "mine.knnstudy"
    app.key("Ctrl+S")
    app.choose_file(path)
    for name, spec in (("k", "k"), ("Points", "dataset.recipe.n")):
        type_into(app, name, "77")
        app.key("Ctrl+S") if by_key else app.press("Save")
        assert drain(load_study(path))[0].setting(spec) == 77


@pytest.mark.parametrize("name", ["k", "Points"])
def test_closing_asks_about_the_number_that_is_being_typed(app, tmp_path, name):
    app.key("Ctrl+S")
    app.choose_file(tmp_path / "mine.knnstudy")
    type_into(app, name, "77")
    assert not app.window.close() and "Save your changes" in app.dialog().text()


def test_a_number_box_keeps_the_keys_that_edit_its_number(app):
    app.key("]")
    for keys in ("Esc", "Ctrl+Z"):
        box = type_into(app, "k", "7")
        app.key(keys)
        assert (box.text(), app.study.k) == ("16", 16)
    QGuiApplication.clipboard().setText("42\n")
    for keys in ("Ctrl+A", "Ctrl+V", "Return"):
        app.key(keys)
    assert app.study.k == 42
    app.key("Ctrl+Z")
    assert app.study.k == 15


def test_a_switch_works_while_a_number_is_being_typed(app):
    type_into(app, "k", "7")
    app.key("P")
    assert app.study.k == 7 and app.study.shows(Overlay.SHADING)
