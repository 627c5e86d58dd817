"""Playing a course: live text, questions, the place, and the projector."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTableView, QWidget

from knnstudio.course import values
from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import Chapter, Course, Lesson, Question, QuestionKind, Step, StepRef
from knnstudio.course.files.writing import save_course
from knnstudio.course.opening import captured
from knnstudio.engine.progress import Progress, drain
from knnstudio.gui.views.canvas.tools import Tool
from knnstudio.study.analyses import curves
from knnstudio.study.files.writing import save_study
from knnstudio.study.live_values import LiveValue
from knnstudio.study.view_state import ViewState
from tests.gui.driver import LEFT, Driver, wait_until

MOONS = {"generator": "moons", "n": 60}
WHICH = Question(
    QuestionKind.CHOICE,
    "Which has less training error?",
    "It is {{train_error k=1}}.",
    options=("One", "Nine"),
    scores=("{{train_error k=1}}", "{{train_error k=40}}"),
    hides=("train",),
)
HOW_MANY = Question(QuestionKind.NUMBER, "What is n / k?", answer="{{n_over_k}}")
WHERE = Question(QuestionKind.K, "Place k.", answer="cv_error", tolerance=0, hides=("cv",))


def course_of(*steps, title="Mine"):
    return Course(title, (Chapter("Start", (Lesson("one", "First <b>lesson</b>", steps),)),))


COURSE = course_of(
    Step("At k = {{k}} the test error is {{test_error}}, of $n = {{n}}$.", MOONS, draws=True),
    Step("Pick.", MOONS, question=WHICH, controls=("model.metric", "data.n")),
    Step("Type.", MOONS, {"k": 5}, question=HOW_MANY),
    Step("Place.", MOONS, {"k": 59}, question=WHERE),
    Step("Rows.", {"example": "iris"}, view={"page": "rows"}),
)


def play(app, step):
    return app.play("one", step, COURSE)


def result(bar):
    return bar.answers.result.toPlainText()


def concealed(app):
    return app.document.view_state.hidden


def test_the_numbers_follow_the_picture_and_the_plots_stay_still(app):
    bar = play(app, 0)
    assert (bar.chapter.text()[:5], bar.title.text(), bar.count.text()) == (
        "Start",
        "First <b>lesson</b>",
        "Step 1 of 5",
    )
    place, seen = app.window.tabs.geometry(), set()
    start = tuple(app.study.dataset.x[0])
    for change in (lambda: app.enter("k", "1"), lambda: app.drag(start, (1, 0), (1.5, -0.4))):
        change()
        seen.add(text := bar.text.toPlainText())
        assert text.startswith(f"At k = 1 the test error is {app.errors.readings['Test'].text()}, of \ufffc")
    assert len(seen) == 2
    for _ in range(3):
        app.key("Alt+Right")
        assert app.window.tabs.geometry() == place


def test_the_text_shares_the_pages_analysis(app, monkeypatch):
    threads, whole = [], curves.Curves.__init__
    play(app, 0)
    runs = []
    monkeypatch.setattr(
        curves.Curves,
        "__init__",
        lambda *a, **k: (threads.append(threading.current_thread()), whole(*a, **k))[1],
    )
    for metric in ("Manhattan", "Chebyshev"):
        threads.clear()
        app.pick("Distance", metric)
        runs.append(len(threads))
        assert threading.main_thread() not in threads
        app.window.player.leave()
    assert runs[0] == runs[1] > 0


def test_a_slow_number_gives_way_to_dots_rather_than_stay_stale(app, monkeypatch):
    gate = threading.Event()

    def square(k):
        while k > 15 and not gate.wait(0.005):
            yield Progress(0.5)
        return k * k

    slow = LiveValue("", lambda _, found: found, lambda study, _: (square, study.k))
    monkeypatch.setitem(values.VALUES, "square", slow)
    bar = app.play("one", 0, course_of(Step("{{k}} gives {{square}}", MOONS)))
    shown = [bar.text.toPlainText()]
    QTest.keySequence(app.window, "]")
    wait_until(lambda: bar.text.toPlainText() != shown[0])
    shown.append(bar.text.toPlainText())
    gate.set()
    app.settle()
    assert [*shown, bar.text.toPlainText()] == ["15 gives 225", "16 gives …", "16 gives 256"]


def test_a_link_is_never_opened(app):
    bar = app.play("one", 0, course_of(Step("[a long link to click](knntest:page)", MOONS)))
    at = bar.text.cursorRect(bar.text.document().find("link")).center()
    QTest.mouseClick(bar.text.viewport(), LEFT, pos=at)
    assert bar.text.anchorAt(at) == "knntest:page" and bar.text.toPlainText() == "a long link to click"
    assert bar.text.textInteractionFlags() == Qt.TextInteractionFlag.NoTextInteraction


@pytest.mark.parametrize(("option", "mark"), [("One", "✓ Right."), ("Nine", "✗ Not quite. You said “Nine”.")])
def test_a_choice_hides_its_result_until_it_is_made(app, option, mark):
    bar = play(app, 1)
    app.document.look(hidden=())
    app.enter("Points", "70")
    app.key("Ctrl+2")
    assert (concealed(app), app.document.view_state.page) == (("-train",), "explore")
    assert not app.errors.readings["Train"].isVisible() and not result(bar)
    app.press(option)
    assert result(bar) == f"{mark} The answer is “One”.\nIt is 0."
    assert app.errors.readings["Train"].isVisible()
    app.key("Ctrl+2")
    assert app.document.view_state.page == "results"


def test_a_number_is_marked_against_the_study_as_it_then_is(app):
    bar = play(app, 2)
    app.enter("Your answer", "twelve")
    assert app.window.player.asking and "no number" in bar.answers.hint.text()
    app.enter("k", "6")
    app.enter("Your answer", "12")
    assert result(bar) == "✗ Not quite. You said 12. The answer is 10."
    app.enter("k", "5")
    assert result(bar) == "✗ Not quite. You said 12. The answer was 10. After your change it is 12."


def test_k_is_placed_and_then_checked(app):
    bar = play(app, 3)
    app.key("Ctrl+K")
    best = app.errors.curves.best_k
    assert app.study.k == 59 != best
    app.enter("k", str(best))
    app.press(f"Check k = {best}")
    assert result(bar) == f"✓ Right. The answer is k = {best}." and not concealed(app)


def test_a_question_that_has_no_answer_says_so(app):
    bar = app.play("one", 0, course_of(Step("", MOONS, question=replace(HOW_MANY, answer="{{absent}}"))))
    app.enter("Your answer", "1")
    assert result(bar).startswith("This can't be marked.")


@pytest.mark.parametrize(("forward", "back"), [("PgDown", "PgUp"), ("Right", "Left"), ("Down", "Up")])
def test_a_clicker_reveals_then_moves_on_and_changes_no_control(app, forward, back):
    play(app, 0)
    app.key("F5")
    for name in ("k", "Distance", "Points"):
        bar = play(app, 1)
        before = app.study
        app.control(name).setFocus()
        app.key(forward)
        assert (app.study, result(bar)) == (before, "The answer is “One”.\nIt is 0.")
        app.key(forward)
        assert (app.study.step, app.study.k) == (2, 5)
        app.key(back)
        assert app.study == before and app.window.player.asking


def test_outside_presentation_only_the_page_keys_step_and_not_in_a_table(app):
    app.key("PgUp")
    assert (app.study.k, app.study.lesson) == (25, None)
    play(app, 0)
    app.key("Right")
    assert (app.study.k, app.study.step) == (16, 0)
    app.key("PgDown")
    assert app.study.step == 1
    play(app, 4)
    app.window.tabs.page.findChild(QTableView).setFocus()
    app.key("PgUp")
    assert app.study.step == 4


def test_a_click_draws_only_where_the_step_invites_it(app):
    app.key("F5")
    assert app.explore.pointer.tool is Tool.INSPECT and app.control("Vote ties")
    app.click((0, 0))
    assert app.window.inspector.isVisible() and not app.control("Vote ties")
    app.press("Inspector")
    assert app.control("Vote ties")
    app.press("Inspector")
    app.key("Esc")
    app.press("Controls")
    assert not app.control("Vote ties")
    play(app, 0)
    app.click((0.5, 0.25))
    assert len(app.study.dataset) == 61
    play(app, 1)
    app.key("D")
    app.click((0.5, 0.25))
    assert len(app.study.dataset) == 60 and app.window.inspector.neighbours.isVisible()
    assert app.control("Distance") and not app.control("Vote ties")
    app.press("Inspector")
    assert not app.window.inspector.isVisible()


def test_trying_a_lesson_is_no_unsaved_work_but_drawing_is(app):
    play(app, 0)
    app.pick("Distance", "Manhattan")
    app.key("N")
    app.key("Alt+Right")
    app.pick("Distance", "Chebyshev")
    app.press("Close the lesson")
    assert not app.window.studies.unsaved and not concealed(app)
    play(app, 0)
    app.click((0.5, 0.25))
    drawn = app.study
    app.key("Alt+Right")
    assert [work.study for work in app.window.studies.unsaved] == [drawn]


def test_a_step_made_from_a_study_leaves_that_study_and_its_file_alone(app, tmp_path):
    app.window.open(drain(save_study(tmp_path / "mine.knnstudy", app.study, ViewState())))
    app.settle()
    course, step = captured(course_of(), app.study, ViewState())
    app.pick("Distance", "Manhattan")
    edited = app.study
    app.play("one", 0, replace(course_of(step), stored=course.stored))
    assert app.window.studies.current.path is None
    assert [work.study for work in app.window.studies.unsaved] == [edited]


def test_undo_returns_to_each_step_with_its_view_and_its_course(app):
    play(app, 3)
    play(app, 4)
    bar = app.play("one", 0, course_of(Step("Another course.", MOONS), title="Other"))
    for text, page, hidden in (("Rows.", "rows", ()), ("Place.", "explore", ("-cv",))):
        app.key("Ctrl+Z")
        assert bar.text.toPlainText().startswith(text)
        assert (app.document.view_state.page, concealed(app)) == (page, hidden)
    app.key("Ctrl+Y")
    app.key("Ctrl+Y")
    assert bar.text.toPlainText() == "Another course."


def test_the_place_outlasts_a_detour_and_a_restart(app):
    ref = next(ref for ref in builtin_course().steps if ref.lesson == "voronoi")
    app.play(*ref)
    app.pick("Source", "Spirals")
    assert not app.window.navigation.isVisible()
    app.key("Alt+Right")
    assert (app.study.lesson, app.study.step) == ref
    later = Driver()
    later.window.menus.course.aboutToShow.emit()
    resume = later.window.navigation.resume
    text = resume.text()
    resume.trigger()
    later.settle()
    place = later.study.lesson, later.study.step
    later.close()
    assert place == ref and builtin_course().lessons["voronoi"].title in text


def test_a_course_from_a_file_is_resumed_after_a_restart(app, tmp_path):
    drain(save_course(path := tmp_path / "mine.knncourse", COURSE, None))
    app.window.open(path)
    app.settle()
    app.key("Alt+Right")
    places = []
    for _ in range(2):
        later = Driver()
        later.key("Alt+Right")
        places.append((later.study.lesson, later.study.step))
        later.close()
        path.unlink(missing_ok=True)
    assert places == [("one", 1), next(iter(builtin_course().steps))]


def test_the_menu_lists_the_lessons_by_chapter(app):
    menu = app.window.menus.course
    for _ in range(2):
        menu.aboutToShow.emit()
    chapters = [each.menu() for each in menu.actions() if each.menu()][-len(builtin_course().chapters) :]
    entries = [[entry.text() for entry in chapter.actions()] for chapter in chapters]
    assert entries == [[lesson.title for lesson in each.lessons] for each in builtin_course().chapters]
    chapters[0].actions()[0].trigger()
    app.settle()
    assert app.window.player.stop.ref == next(iter(builtin_course().steps))


@pytest.mark.parametrize(("lesson", "known"), [("u-curve", True), ("someone-elses", False)])
def test_a_saved_study_that_names_a_lesson_opens_as_it_was(app, tmp_path, lesson, known):
    app.window.open(
        drain(save_study(tmp_path / "a.knnstudy", replace(app.study, k=7, lesson=lesson), ViewState()))
    )
    app.settle()
    assert (app.study.k, concealed(app), app.window.navigation.isVisible()) == (7, (), known)
    assert app.window.player.bookmark is None and not app.window.studies.unsaved


def test_each_built_in_lesson_starts_at_the_projector_with_its_controls(app):
    app.key("F5")
    for lesson in builtin_course().lessons.values():
        bar, page = app.play(*StepRef(lesson.name)), app.window.tabs.page
        assert bar.text.toPlainText() and not QApplication.activeModalWidget(), lesson.name
        assert page.shown_plots and all(plot.figure and not plot.problem for plot in page.shown_plots)
        assert all(app.window.findChild(QWidget, each).isVisible() for each in lesson.steps[0].controls)
        assert app.control("Presentation Mode") and not app.control("Vote ties")
    app.key("F5")
    app.open("explore")
    assert app.control("Vote ties") and app.window.menuBar().isVisible()


def test_page_down_still_steps_after_a_typed_answer_beside_the_neighbour_table(app):
    question = Question(QuestionKind.NUMBER, "What is k?", answer="{{k}}")
    asking = Step("Asks", MOONS, view={"pinned": [0.5, 0.2]}, question=question)
    app.play("one", 0, course_of(asking, Step("Next", MOONS)))
    box = app.control("Your answer")
    box.setFocus()
    QTest.keyClicks(box, "15")
    QTest.keyClick(box, Qt.Key.Key_Return)
    app.settle()
    QTest.keyClick(app.window.focusWidget(), Qt.Key.Key_PageDown)
    app.settle()
    assert app.study.step == 1
