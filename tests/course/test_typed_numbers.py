"""The ways that a student may write a number."""

import pytest

from knnstudio.course.course import Question, QuestionKind
from knnstudio.course.questions import typed_number
from knnstudio.engine.errors import InputError

SHARE, PERCENT = (Question(QuestionKind.NUMBER, "", answer=each) for each in ("{{k}}", "{{test_error %}}"))


@pytest.mark.parametrize(
    ("text", "share", "percent"),
    [
        ("0,125", 0.125, 0.125),
        ("1,200", 1200, 1200),
        (" 1 / 4", 0.25, 25),
        ("25 %", 0.25, 25),
        ("−2", -2, -2),
    ],
)
def test_a_number_is_read_in_the_units_of_the_answer(text, share, percent):
    assert (typed_number(text, SHARE), typed_number(text, PERCENT)) == (share, percent)


@pytest.mark.parametrize("text", ["", "ten", "1/0", "nan", "1e999", "1/2/3"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="no number"):
        typed_number(text, SHARE)
