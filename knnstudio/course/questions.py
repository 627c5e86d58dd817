"""Marking a student's answer against what the study gives."""

import math
import re
from dataclasses import dataclass

import numpy as np

from knnstudio.course.course import Question, QuestionKind
from knnstudio.course.live_text import (
    PLACEHOLDER,
    Results,
    Value,
    computed,
    filled,
    placeholders,
    result_of,
    shown,
)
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


def solve(
    question: Question, study: Study, view_state: ViewState, known: Results | None = None
) -> Steps[Solution]:
    if question.kind is QuestionKind.K:
        curves = yield from result_of(curves_request(study, view_state), dict(known or {}))
        errors = CURVES[question.answer](curves) if question.answer in CURVES else None
        if errors is None:
            raise InputError(f"This study has no curve called “{question.answer}”.")
        ks, least = curves.ks[: len(errors)], errors.min() * (1 + 1e-12)
        best = curves.best_k if question.answer == "cv_error" else ks[np.argmin(errors)]
        return Solution(question.kind, f"k = {best:,}", tuple(ks[errors <= least * (1 + question.tolerance)]))
    texts = question.answer, *question.options, *question.scores
    values = yield from computed(placeholders(*texts), study, view_state, known)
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


def in_percent(question: Question) -> bool:
    return question.kind is QuestionKind.NUMBER and question.answer.strip().endswith(" %}}")


def typed_number(text: str, question: Question) -> float:
    """A student's number, in the units of the answer: 12, 1,200, 0.25, 0,25, 1/4 or 25%."""
    text = "".join(text.split()).replace("−", "-")
    thousands = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    above, slash, below = text.removesuffix("%").replace(",", "" if thousands else ".").partition("/")
    try:
        number = float(above) / (float(below) if slash else 1)
    except (ValueError, ZeroDivisionError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError("That is no number. Type one like 12, 0.25 or 1/4.")
    if text.endswith("%"):
        return number if in_percent(question) else number / 100
    return 100 * number if slash and in_percent(question) else number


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
