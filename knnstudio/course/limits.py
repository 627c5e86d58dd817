"""What a course may hold. The editor keeps to the same limits as a file, so that all work can be saved."""

import re

from knnstudio.course.course import Course, Step
from knnstudio.course.live_text import placeholders
from knnstudio.engine.errors import InputError

MOST_STEPS = 500
MOST_OPTIONS = 8
MOST_IDS = 100
LONGEST_TEXT, LONGEST_LINE, LONGEST_TITLE = 4000, 300, 120
LESSON_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,59}")
UNWRITABLE = re.compile(r"[\0\ud800-\udfff]")


def check_course(course: Course) -> None:
    """Check all but the steps' data, settings and views. An unfinished text or question passes."""
    lessons = [lesson for chapter in course.chapters for lesson in chapter.lessons]
    if not (lessons and all(c.lessons for c in course.chapters) and all(each.steps for each in lessons)):
        raise InputError("A course, a chapter and a lesson each need at least one step.")
    if sum(len(lesson.steps) for lesson in lessons) > MOST_STEPS:
        raise InputError(f"A course can have at most {MOST_STEPS} steps.")
    if len(course.lessons) < len(lessons) or not all(map(LESSON_NAME.fullmatch, course.lessons)):
        raise InputError("Each lesson needs a name of its own, in small letters, digits and hyphens.")
    titles = course.title, *(each.title for each in course.chapters), *(each.title for each in lessons)
    _check_texts("A title", LONGEST_TITLE, *titles)
    for step in course.steps.values():
        _check_step(step)


def texts_of(step: Step) -> tuple[str, ...]:
    """All that may hold live values and formulas."""
    if asked := step.question:
        return step.text, asked.prompt, asked.why, asked.answer, *asked.options, *asked.scores
    return (step.text,)


def _check_step(step: Step) -> None:
    _check_texts("A text", LONGEST_TEXT, *texts_of(step))
    placeholders(*texts_of(step))
    ids = step.controls
    if question := step.question:
        ids += question.hides
        if max(len(question.options), len(question.scores)) > MOST_OPTIONS:
            raise InputError(f"A question can have at most {MOST_OPTIONS} options.")
        _check_texts(
            "An option or an answer", LONGEST_LINE, question.answer, *question.options, *question.scores
        )
        if not 0 <= question.tolerance <= 10:
            raise InputError("A question's tolerance must be from 0 to 1,000%.")
    if len(ids) > MOST_IDS:
        raise InputError(f"A step can name at most {MOST_IDS} controls and hidden parts.")
    _check_texts("The name of a control or a hidden part", LONGEST_LINE, *ids)


def _check_texts(what: str, longest: int, *texts: str) -> None:
    if any(len(text) > longest for text in texts):
        raise InputError(f"{what} can have at most {longest:,} characters.")
    if any(map(UNWRITABLE.search, texts)):
        raise InputError(f"{what} has a character that isn't text.")
