from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnstudio.course import editing
from knnstudio.course.course import Question, QuestionKind, Step, StepRef
from knnstudio.course.limits import check_course
from knnstudio.course.problems import malformed_values, step_problems
from knnstudio.engine.progress import drain
from tests.course.samples import MOONS, small_course


def shape(course):
    return [[len(lesson.steps) for lesson in chapter.lessons] for chapter in course.chapters]


@pytest.mark.parametrize(
    ("position", "by", "after", "selected"),
    [
        ((0, 0, 0), 1, [[3, 2], [1]], (0, 0, 1)),
        ((0, 0, 2), 1, [[2, 3], [1]], (0, 1, 0)),
        ((0, 1, 0), -1, [[4, 1], [1]], (0, 0, 3)),
        ((1, 0, 0), -1, [[3, 3]], (0, 1, 2)),
        ((0, 1), 1, [[3], [2, 1]], (1, 0)),
        ((1,), -1, [[1], [3, 2]], (0,)),
    ],
)
def test_a_part_moves_one_place_and_into_the_next_lesson_or_chapter(position, by, after, selected):
    course, now = editing.moved(small_course(), position, by)
    assert (shape(course), now) == (after, selected)
    assert editing.part_at(course, now) == editing.part_at(small_course(), position)


@pytest.mark.parametrize(
    ("selected", "level", "new"),
    [
        ((0, 0, 1), 3, (0, 0, 2)),
        ((0, 0), 3, (0, 0, 3)),
        ((), 3, (1, 0, 1)),
        ((0, 0, 1), 2, (0, 1)),
        ((0, 1), 1, (1,)),
    ],
)
def test_a_new_part_follows_the_selected_one(selected, level, new):
    course, position = editing.added(small_course(), selected, Step("New", MOONS), level)
    assert position == new and course.steps[editing.step_ref(course, new)].text == "New"


@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from(["up", "down", "delete", 1, 2, 3]))))
def test_any_edits_leave_a_course_that_can_be_saved_and_lose_only_what_is_deleted(edits):
    course = small_course()
    for number, (choice, edit) in enumerate(edits):
        everywhere, texts = editing.positions(course), {step.text for step in course.steps.values()}
        at = everywhere[choice % len(everywhere)]
        if isinstance(edit, int):
            course, at = editing.added(course, at, Step(str(number), MOONS), edit)
            texts.add(str(number))
        elif edit == "delete" and editing.can_remove(course, at):
            within = (editing.part_at(course, each) for each in everywhere if each[: len(at)] == at)
            texts -= {part.text for part in within if isinstance(part, Step)}
            course, at = editing.removed(course, at)
        elif edit != "delete" and editing.can_move(course, at, by := 1 if edit == "down" else -1):
            course, at = editing.moved(course, at, by)
        check_course(course)
        assert at in editing.positions(course)
        assert sorted(step.text for step in course.steps.values()) == sorted(texts)


@pytest.mark.parametrize(
    ("text", "question", "said"),
    [
        ("{{test_eror}}", None, "There is no live value called “test_eror”. Do you mean {{test_error}}?"),
        ("{{prediction}}", None, "{{prediction}} has no value here. No place is pinned."),
        ("{{k model.scaling=big}}", None, "{{k model.scaling=big}} has no value here. model.scaling"),
        ("{{cv_error splitting.scheme=none}}", None, "has no value with this step's data and settings."),
        ("", Question(QuestionKind.CHOICE, "?", options=("a",)), "at least two options"),
        ("", Question(QuestionKind.CHOICE, "?", options=("a", "b")), "no right answer yet"),
        ("", Question(QuestionKind.NUMBER, "?", answer="many"), "which is no number"),
    ],
)
def test_an_author_is_told_what_is_wrong(text, question, said):
    course, ref = small_course(), StepRef("moons")
    assert drain(step_problems(course, ref)) == []
    course = course.with_steps({ref: replace(course.steps[ref], text=text, question=question)})
    [problem] = drain(step_problems(course, ref))
    assert said in problem


def test_double_braces_are_a_mistake_only_outside_a_formula():
    assert malformed_values("{{k}} and $x^{{2}}$") == []
    assert len(malformed_values("{{ k }}, {{Test error}} and {{k}")) == 3
