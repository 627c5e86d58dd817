"""What is wrong with a step's live values and its question, in sentences for its author."""

import re
from difflib import get_close_matches

from knnstudio.course.course import Course, Question, QuestionKind, StepRef
from knnstudio.course.limits import texts_of
from knnstudio.course.live_text import PLACEHOLDER, Lookup, computed, placeholders
from knnstudio.course.opening import open_step
from knnstudio.course.questions import solve
from knnstudio.course.values import values_on
from knnstudio.data.tables.wording import shortened
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

# Within a formula, double braces may well be LaTeX.
FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$\n]+\$", re.S)
BRACED = re.compile(r"\{\{[^{}\n]*\}*")


def malformed_values(*texts: str) -> list[str]:
    """Sentences on what starts like a live value outside a formula, but isn't written like one."""
    outside = (FORMULA.sub("", PLACEHOLDER.sub("", text)) for text in texts)
    found = (shortened(each, 30) for text in outside for each in BRACED.findall(text))
    return [f"“{each}” isn't a live value. Write one like {{{{test_error}}}}." for each in found]


def step_problems(course: Course, ref: StepRef) -> Steps[list[str]]:
    """Sentences on the values that the step's study doesn't have, and on a question that can't be marked."""
    step, (study, view_state) = course.steps[ref], (yield from open_step(course, ref))
    values = yield from computed(placeholders(*texts_of(step)), study, view_state)
    problems = [_why_missing(name, study, view_state) for name, value in values.items() if value is None]
    if step.question and not problems:
        try:
            _check_complete(step.question)
            yield from solve(step.question, study, view_state)
        except InputError as error:
            problems.append(str(error))
    return problems


def _why_missing(placeholder: str, study: Study, view_state: ViewState) -> str:
    name = placeholder.split()[0]
    known = values_on(view_state.page) | values_on(name.partition(".")[0])
    if name not in known:
        guesses = (f" Do you mean {{{{{each}}}}}?" for each in get_close_matches(name, known, 1))
        return f"There is no live value called “{name}”.{''.join(guesses)}"
    try:
        Lookup.of(placeholder, study, view_state)
    except InputError as error:
        return f"{{{{{placeholder}}}}} has no value here. {error}"
    return f"{{{{{placeholder}}}}} has no value with this step's data and settings."


def _check_complete(question: Question) -> None:
    if not question.prompt.strip():
        raise InputError("The question has no text yet.")
    if question.kind is QuestionKind.CHOICE and len(question.options) < 2:
        raise InputError("The question needs at least two options.")
    if question.scores and len(question.scores) != len(question.options):
        raise InputError("The question needs one score for each option.")
    if not (question.answer.strip() or question.scores):
        raise InputError("The question has no right answer yet.")
