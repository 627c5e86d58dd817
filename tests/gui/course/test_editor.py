"""Writing a course in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import QuestionKind
from knnstudio.engine.progress import drain
from knnstudio.gui.course.editor import inserts, offers
from knnstudio.gui.course.typesetting import broken_formulas
from tests.gui.course.writing import add_step, choose, click_on, shown_text, texts, type_into


@pytest.fixture
def panel(app):
    add_step(app, "First")
    return app.window.authoring.panel


def problem(app, panel):
    panel.step.timer.timeout.emit()
    app.settle()
    return panel.step.problem.text()


def test_the_text_appears_over_the_picture_as_it_is_typed_and_leaves_the_view_alone(app, panel):
    app.document.set("k", 7, "Change k")
    type_into(app, panel.step.text, " at k = ")
    choose(app, panel.step.values, "The number of neighbours")
    assert (shown_text(app), app.study.k) == ("First at k = 7", 7)
    assert app.window.courses.draft.part.settings["k"] == 15
    app.press("Update from View")
    assert app.window.courses.draft.part.settings["k"] == 7


def test_each_step_keeps_its_view_and_the_outline_follows_the_player(app, panel):
    app.document.set("k", 3, "Change k")
    app.open("results")
    add_step(app, "Second")
    assert len(app.window.courses.draft.course.stored) == 1
    click_on(app, (0, 0, 0))
    assert (app.study.k, app.document.view_state.page, shown_text(app)) == (15, "explore", "First")
    app.window.navigation.next.trigger()
    app.settle()
    assert (app.study.k, app.document.view_state.page) == (3, "results")
    assert panel.step.text.toPlainText() == "Second"


def test_reordering_deleting_and_typing_are_undone_in_the_editor_and_not_in_the_study(app, panel):
    add_step(app, "Second")
    app.press("Move Up")
    assert texts(app) == ["Second", "First"] and shown_text(app) == "Second" and app.study.step == 0
    app.press("Delete")
    assert texts(app) == ["First"] and not panel.delete.isEnabled()
    panel.step.text.setFocus()
    for expected in (["Second", "First"], ["First", "Second"], ["First", ""], ["First"]):
        app.key("Ctrl+Z")
        assert texts(app) == expected
    app.key("Ctrl+Shift+Z")
    app.key("Ctrl+Y")
    assert texts(app) == ["First", "Second"] and shown_text(app) == "Second"
    app.window.k_bar.slider.setFocus()
    app.key("]")
    app.key("Ctrl+Z")
    assert app.study.k == 15 and texts(app) == ["First", "Second"]


def test_a_new_chapter_and_its_lesson_are_named_in_place(app, panel):
    choose(app, panel.new_menu, "Chapter, from This View")
    type_into(app, panel.title, "R & <D>")
    app.key("Return")
    type_into(app, panel.title, "Noise")
    bar = app.window.navigation.bar
    assert bar.chapter.text().startswith("R & <D>") and bar.title.text() == "Noise"
    app.key("Return")
    assert panel.step.text.hasFocus()


def test_a_question_hides_its_parts_without_their_becoming_part_of_the_view(app, panel):
    panel.step.tabs.setCurrentIndex(1)
    app.pick("Kind", "Place k")
    type_into(app, panel.step.question.prompt, "Where?")
    assert app.window.player.asking and "-test" in app.document.view_state.hidden
    app.press("Update from View")
    step = app.window.courses.draft.part
    assert (step.question.kind, step.question.prompt, step.view["hidden"]) == (QuestionKind.K, "Where?", [])
    app.press("Show the Answer")
    type_into(app, panel.step.question.why, "Because.")
    assert "Because." in app.window.navigation.bar.answers.result.document().toPlainText()


def test_the_right_option_stays_right_while_it_is_reworded(app, panel):
    panel.step.tabs.setCurrentIndex(1)
    app.pick("Kind", "Pick an answer")
    form = panel.step.question
    type_into(app, form.prompt, "Which?")
    type_into(app, form.options, "Up")
    QTest.keyClick(form.options, Qt.Key.Key_Return)
    type_into(app, form.options, "Down")
    assert problem(app, panel) == "The question has no right answer yet."
    app.pick("Right", "Down")
    type_into(app, form.options, "hill")
    assert app.window.courses.draft.part.question.answer == "Downhill" and not problem(app, panel)


def test_controls_and_drawing_are_offered_by_a_tick(app, panel):
    panel.step.tabs.setCurrentIndex(2)
    [noise] = panel.step.controls.findItems("Noise", Qt.MatchFlag.MatchExactly)
    panel.step.controls.setCurrentItem(noise)
    QTest.keyClick(panel.step.controls, Qt.Key.Key_Space)
    QTest.keyClick(panel.step.draws, Qt.Key.Key_Space)
    app.key("F5")
    assert app.control("Noise") and not app.control("Distance") and not panel.isVisible()
    assert app.context.step.draws
    app.key("F5")
    assert panel.isVisible()


def test_every_control_and_formula_that_the_editor_lists_exists(app):
    app.press("Validation")
    names = {each.objectName() for each in app.window.sidebar.findChildren(object)}
    assert {*offers.GENERATED, *offers.TABLE, *offers.MODEL} <= names
    assert not drain(broken_formulas("\n\n".join(inserts.FORMULAS.values())))


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (" {{best}}", "Do you mean {{best_k}}?"),
        (" {{ k }}", "isn't a live value"),
        (r" $\frac{1$", "can't be typeset"),
    ],
)
def test_a_wrong_value_or_formula_gets_a_plain_message_until_it_is_mended(app, panel, typed, said):
    type_into(app, panel.step.text, typed)
    assert said in problem(app, panel) and panel.step.problem.isVisible()
    panel.step.text.selectAll()
    type_into(app, panel.step.text, "{{best_k}}")
    assert not problem(app, panel) and not panel.step.problem.isVisible()


def test_text_that_no_file_could_hold_is_refused(app, panel):
    panel.step.text.insertPlainText("x" * 4000)
    assert panel.step.text.toPlainText() == "First" == texts(app)[0]
    assert "at most 4,000 characters" in panel.step.problem.text()


def test_the_built_in_course_opens_as_a_copy(app):
    choose(app, app.window.authoring.menu, "Edit a &Copy of the Built-in Course")
    before = [step.text for step in builtin_course().steps.values()]
    assert texts(app) == before and not app.window.courses.unsaved
    type_into(app, app.window.authoring.panel.step.text, "Mine.")
    assert "Mine." in shown_text(app) and app.window.courses.unsaved
    assert [step.text for step in builtin_course().steps.values()] == before


def test_the_editor_never_pushes_the_window_off_a_small_screen(app):
    app.document.look(pinned=(0.5, 0.5))
    add_step(app, "First")
    assert app.window.width() == 1280 and not app.window.inspector.isVisible()
    app.window.authoring.panel.close()
    assert app.window.inspector.isVisible()
    app.key("Ctrl+Shift+T")
    app.key("F5")
    app.key("F5")
    assert app.window.authoring.panel.isVisible() and app.window.minimumSizeHint().width() <= 1280
