"""The line over the first picture."""

import pytest
from PySide6.QtWidgets import QFileDialog

from knnstudio.course.builtin import builtin_course
from knnstudio.gui.panels.welcome import WelcomeLine
from tests.gui.driver import Driver


@pytest.fixture
def line(app):
    app.window.welcome()
    app.settle()
    return app.window.findChild(WelcomeLine)


def greets_again():
    later = Driver()
    later.window.welcome()
    later.settle()
    greets = later.control("Start the course") is not None
    assert later.close()
    return greets


def test_it_shows_only_while_it_describes_the_picture(app, line):
    assert line.isVisible() and app.canvas.picture.map is not None
    app.enter("k", "3")
    app.click((0, 0))
    assert line.isVisible()
    for source in ("Blank: classes", "Iris"):
        app.pick("Source", source)
        assert not line.isVisible()
        app.key("Ctrl+Z")
        assert line.isVisible()
    app.open("results")
    assert not line.isVisible()
    app.open("explore")
    app.key("F5")
    assert not line.isVisible()


def test_it_offers_a_table_and_stays_dismissed(app, line):
    app.press("Open a table…")
    dialog = app.dialog()
    assert isinstance(dialog, QFileDialog)
    dialog.reject()
    assert line.isVisible() and greets_again()
    app.press("Dismiss")
    app.enter("k", "3")
    assert not line.isVisible() and not greets_again()


def test_it_starts_the_course(app, line):
    app.press("Start the course")
    assert (app.study.lesson, app.study.step) == next(iter(builtin_course().steps))
    assert not line.isVisible() and not greets_again()
