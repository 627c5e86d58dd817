"""What a handout's pages say: a page for each step, and at the back a page for each answer."""

from dataclasses import dataclass, replace
from string import ascii_uppercase

from knnstudio.course.course import Course, Question, QuestionKind
from knnstudio.course.limits import texts_of
from knnstudio.course.live_text import Value, computed, placeholders
from knnstudio.course.opening import open_steps
from knnstudio.course.questions import solve
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps, portion
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


@dataclass(frozen=True)
class HandoutPage:
    """A heading and its note, which are plain text; texts in Markdown with their values; and a view."""

    heading: str
    note: str
    texts: tuple[str, ...]
    values: dict[str, Value]
    study: Study
    view_state: ViewState
    asks: bool = False


def handout_pages(course: Course) -> Steps[list[HandoutPage]]:
    chapters = {lesson.name: chapter.title for chapter in course.chapters for lesson in chapter.lessons}
    opened = yield from portion(open_steps(course), 0, 0.1)
    pages: list[HandoutPage] = []
    answers: list[HandoutPage] = []
    for done, (ref, step) in enumerate(course.steps.items()):
        lesson, (study, view) = course.lessons[ref.lesson], opened[ref]
        share = 0.1 + 0.9 * done / len(opened), 0.1 + 0.9 * (done + 1) / len(opened)
        values = yield from portion(computed(placeholders(*texts_of(step)), study, view), *share)
        note = f"{chapters[ref.lesson]}  ·  step {ref.step + 1} of {len(lesson.steps)}"
        page = HandoutPage(lesson.title, note, (step.text,), values, study, view)
        if question := step.question:
            answer = yield from portion(_answer(question, study, view), share[1], share[1])
            texts = question.prompt, f"**Answer:** {answer}", question.why
            heading = f"Answer to page {len(pages) + 1}: {lesson.title}"
            answers.append(replace(page, heading=heading, texts=texts))
            unrevealed = replace(view, hidden=(*view.hidden, *question.concealed))
            asked = f"**Question:** {question.prompt}", *_options(question)
            note += f"  ·  the answer is on page {len(opened) + len(answers)}"
            page = replace(page, note=note, texts=(step.text, *asked), view_state=unrevealed, asks=True)
        pages.append(page)
    return pages + answers


def _options(question: Question) -> list[str]:
    options = question.options if question.kind is QuestionKind.CHOICE else ()
    return [f"({letter}) {option}" for letter, option in zip(ascii_uppercase, options, strict=False)]


def _answer(question: Question, study: Study, view_state: ViewState) -> Steps[str]:
    try:
        solution = yield from solve(question, study, view_state)
    except InputError as error:
        return f"none. {error}"
    if question.kind is QuestionKind.CHOICE:
        return " or ".join(_options(question)[int(index)] for index in solution.accepted)
    return solution.text
