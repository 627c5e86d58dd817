from dataclasses import replace

import pytest

from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import Chapter, Course, Lesson, Question, QuestionKind, StepRef
from knnstudio.course.live_text import computed, filled, placeholders
from knnstudio.course.opening import captured, open_step
from knnstudio.course.questions import solve
from knnstudio.data.generators import default_recipe, generate
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

STUDY = Study.of(generate(default_recipe("mixture")))
CURVES = drain(error_curves(ValidationSetup.of(STUDY)))


def read(text, study=STUDY, view_state=ViewState()):
    return filled(text, drain(computed(placeholders(text), study, view_state)))


def test_live_values_are_those_of_the_curves_and_follow_k():
    for k in (3, 40):
        expected = f"{k}: {CURVES.knn.test[k - 1]:.3f}, best {CURVES.best_k}"
        assert read("{{k}}: {{test_error}}, best {{best_k}}", replace(STUDY, k=k)) == expected


def test_a_value_may_be_for_other_settings_or_a_percentage():
    assert read("{{train_error k=1}} {{distance model.metric=cosine}} {{bayes_error %}}") == (
        f"0 Cosine {100 * CURVES.floor:.3g}%"
    )


@pytest.mark.parametrize(
    "text", ["{{nope}}", "{{prediction}}", "{{k k=0}}", "{{k dataset=1}}", "{{os.system}}"]
)
def test_a_value_that_the_study_lacks_is_a_dash(text):
    assert read(text) == "–"


def test_braces_in_mathematics_are_left_alone():
    assert read(r"\frac{{{n}}}{{{k}}} \hat{{f}_1}") == r"\frac{200}{15} \hat{{f}_1}"


def test_answers_come_from_the_study():
    def solution(kind, **parts):
        return drain(solve(Question(kind, "?", **parts), STUDY, ViewState()))

    placed = solution(QuestionKind.K, answer="cv_error")
    assert placed.accepts(CURVES.best_k) and not placed.accepts(1) and not placed.accepts(200)
    typed = solution(QuestionKind.NUMBER, answer="{{n_over_k}}")
    assert typed.accepts(13.3) and not typed.accepts(15)
    scores = "{{test_error k=1}}", "{{test_error k=15}}"
    assert solution(QuestionKind.CHOICE, options=("One", "Fifteen"), scores=scores).text == "Fifteen"
    assert solution(QuestionKind.CHOICE, options=("14", "15"), answer="{{k}}").accepted == (1,)
    with pytest.raises(InputError, match="None of this question's options"):
        solution(QuestionKind.CHOICE, options=("1", "2"), answer="{{k}}")


def test_a_captured_view_opens_as_it_was():
    study, view_state = replace(STUDY, k=7), ViewState("results", pinned=(0.5, 1.0), hidden=("cv",))
    course, step = captured(Course("Mine", ()), study, view_state)
    course = replace(course, chapters=(Chapter("One", (Lesson("first", "First", (step,)),)),))
    assert drain(open_step(course, StepRef("first"))) == (replace(study, lesson="first"), view_state)
    assert len(captured(course, study, view_state)[0].stored) == 1


@pytest.mark.parametrize("ref", builtin_course().steps, ids=str)
def test_every_built_in_step_opens_at_its_place(ref):
    study, _ = drain(open_step(builtin_course(), ref))
    assert builtin_course().place_of(study) == ref
