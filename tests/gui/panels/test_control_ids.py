"""The ids by which lessons and pages name the side panel's controls."""

from PySide6.QtWidgets import QWidget

from knnstudio.course.builtin import builtin_course
from knnstudio.gui.views.pages import PAGES, page_type
from knnstudio.labs.curse import CurseView


def ids_in(panel):
    return [each.objectName() for each in panel.findChildren(QWidget)]


def test_each_id_in_a_lesson_names_one_control(app):
    app.press("Validation")
    ids = ids_in(app.window.sidebar)
    named = {each for step in builtin_course().steps.values() for each in step.controls}
    assert named and {each: ids.count(each) for each in named} == dict.fromkeys(named, 1)


def test_each_id_that_a_page_hides_is_a_control_of_the_model(app):
    pages, named = [page_type(key)(app.context) for key in PAGES], set()
    for view in CurseView:
        app.document.set("labs.curse.view", view, "Change view")
        named.update(each for page in pages for each in page.unused_controls)
    for page in pages:
        page.dispose()
    assert named and named <= set(ids_in(app.window.sidebar.model))
