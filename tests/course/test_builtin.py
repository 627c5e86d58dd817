"""Every step of the built-in course is whole."""

import pytest
from PySide6.QtGui import QColor, QFont

from knnstudio.course.builtin import builtin_course
from knnstudio.course.live_text import placeholders
from knnstudio.gui.course.typesetting import CourseText
from tests.course.claims.shown import Shown


@pytest.mark.parametrize("ref", builtin_course().steps, ids=lambda ref: f"{ref.lesson}-{ref.step + 1}")
def test_its_values_exist_its_formulas_typeset_and_its_question_solves(qapp, ref):
    shown = Shown(ref.lesson, ref.step + 1)
    question, texts = shown.step.question, [shown.step.text]
    if question:
        texts += question.prompt, question.why, *question.options
        assert shown.solution.accepted
    values = {each: shown.value(each) for each in placeholders(*texts)}
    assert None not in values.values()
    for text in texts:
        document = CourseText()
        document.show_text(text, values, QFont(), QColor("black"), 1)
        # A formula or a placeholder that isn't understood is left as it was written.
        assert not set("${}\\") & set(document.toPlainText())
