"""Marking a student's answer against what the study gives."""

import math
from dataclasses import dataclass

import numpy as np

from knnstudio.course.course import Question, QuestionKind
from knnstudio.course.live_text import PLACEHOLDER, Value, computed, filled, placeholders, shown
from knnstudio.course.values import CURVES, curves_request
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


@dataclass(frozen=True)
class Solution:
    """The right answer as text, and all that count as right: options' indices, ks, or a number's limits."""

    kind: QuestionKind
    text: str
    accepted: tuple[float, ...]

    def accepts(self, given: float) -> bool:
        if self.kind is QuestionKind.NUMBER:
            return self.accepted[0] <= given <= self.accepted[1]
        return given in self.accepted


def solve(question: Question, study: Study, view_state: ViewState) -> Steps[Solution]:
    if question.kind is QuestionKind.K:
        analysis, *arguments = curves_request(study, view_state)
        curves = yield from analysis(*arguments)
        errors = CURVES[question.answer](curves) if question.answer in CURVES else None
        if errors is None:
            raise InputError(f"This study has no curve called “{question.answer}”.")
        ks, least = curves.ks[: len(errors)], errors.min() * (1 + 1e-12)
        best = curves.best_k if question.answer == "cv_error" else ks[np.argmin(errors)]
        return Solution(question.kind, f"k = {best:,}", tuple(ks[errors <= least * (1 + question.tolerance)]))
    texts = question.answer, *question.options, *question.scores
    values = yield from computed(placeholders(*texts), study, view_state)
    if question.kind is QuestionKind.NUMBER:
        number = _number(question.answer, values)
        margin = abs(number) * question.tolerance + 1e-12
        return Solution(question.kind, filled(question.answer, values), (number - margin, number + margin))
    options = [filled(option, values) for option in question.options]
    if question.scores:
        scores = [_number(score, values) for score in question.scores]
        right = [index for index, score in enumerate(scores[: len(options)]) if score == min(scores)]
    else:
        right = [index for index, option in enumerate(options) if option == filled(question.answer, values)]
    if not right:
        raise InputError("None of this question's options is its answer.")
    return Solution(question.kind, " or ".join(options[index] for index in right), tuple(right))


def _number(text: str, values: dict[str, Value]) -> float:
    """A live value, in the units that it is shown in, or a number that is written out."""
    match = PLACEHOLDER.fullmatch(text.strip())
    value = values[match[1]] if match else text
    try:
        number = float("" if value is None else value) * (100 if match and match[1].endswith(" %") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"“{text}” is {shown('', value)} on this study, which is no number.")
    return number
