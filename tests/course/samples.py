"""A small course with every kind of data and question."""

from knnstudio.course.course import Chapter, Course, Lesson, Question, QuestionKind, Step

MOONS = {"generator": "moons", "n": 40}
IRIS = {"example": "iris"}
TYPED = {
    "columns": ["a", "b", "class"],
    "rows": [[0, 0, "A"], [1, 0, "A"], [2, 2, "B"], [3, 2, "B"], [0, 1, "A"]],
}


def small_course():
    placing = Question(QuestionKind.K, "Where is it least?", "It is a U.", "test_error", hides=("test", "cv"))
    scores = "{{test_error k=1}}", "{{test_error k=39}}"
    picking = Question(
        QuestionKind.CHOICE, "Which wins?", "Too smooth.", options=("Few", "Many"), scores=scores
    )
    typing = Question(
        QuestionKind.NUMBER, "How many rows train?", "A quarter is held out.", "{{n}}", tolerance=0
    )
    moons = (
        Step(
            "At $k = {{k}}$ the test error is {{test_error}}.",
            MOONS,
            {"k": 3},
            controls=("data.n",),
            draws=True,
        ),
        Step("Now choose.", MOONS, {"k": 5, "splitting": {"folds": 4}}, question=placing),
        Step("Two ends.", MOONS, view={"pinned": [0.5, 0.25], "maximised": "canvas"}, question=picking),
    )
    iris = (
        Step("Flowers <b>& more</b>.", IRIS, question=typing),
        Step("Half held out: {{cv_error}}.", IRIS, {"splitting": {"holdout": 0.5}}, {"page": "results"}),
    )
    first = Chapter("Basics", (Lesson("moons", "Two moons", moons), Lesson("iris", "Irises", iris)))
    return Course(
        "A small course",
        (first, Chapter("By hand", (Lesson("five", "Five points", (Step("Few.", TYPED),)),))),
    )
