"""A course and its parts. They are frozen, so that an editor's undo stack can share them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from knnstudio.data.dataset import Dataset
from knnstudio.engine.options import Choice
from knnstudio.study.study import Study


class QuestionKind(Choice):
    CHOICE = "choice", "Pick an answer", "The student picks one of a few options."
    NUMBER = "number", "Type a number", "The student works out a number, or guesses it."
    K = "k", "Place k", "The student moves k to where an error should be least."


@dataclass(frozen=True)
class Question:
    """What a step asks before it shows its result. All its texts may hold live values.

    answer: for a number, the right one. For k, the name of the error that should be least. For a choice,
    the text of the right option, unless each option has one of `scores`: then the least of those is right.
    tolerance: how far a number may be off, or the error at k above its least, as a share of the right value.
    hides: what stays hidden until the answer, as in `ViewState.hidden`.
    """

    kind: QuestionKind
    prompt: str
    why: str = ""
    answer: str = ""
    options: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    tolerance: float = 0.05
    hides: tuple[str, ...] = ()

    @property
    def concealed(self) -> tuple[str, ...]:
        """What it hides, as the entries of `ViewState.hidden` that a click on a legend can't bring back."""
        return tuple(f"-{each.removeprefix('-')}" for each in self.hides)


@dataclass(frozen=True)
class Step:
    """One idea: a text, beside a view of a study.

    text: Markdown, with $mathematics$ and {{live values}}.
    data: an `example`; a `generator` with what differs from its default recipe; `columns` and `rows`, whose
    last column is the target; or the key of a dataset that is `stored` with the course.
    settings, view: what differs from the defaults for that data, as in a study file.
    controls: the ids of the controls on offer. draws: a click on the canvas adds a point.
    """

    text: str
    data: dict[str, Any]
    settings: dict[str, Any] = field(default_factory=dict)
    view: dict[str, Any] = field(default_factory=dict)
    controls: tuple[str, ...] = ()
    draws: bool = False
    question: Question | None = None


@dataclass(frozen=True)
class Lesson:
    """A few steps on one topic. `name` is unique in its course, and is what the command line takes."""

    name: str
    title: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Chapter:
    """A titled run of lessons."""

    title: str
    lessons: tuple[Lesson, ...]


class StepRef(NamedTuple):
    """A step, by its lesson's name and its index there."""

    lesson: str
    step: int = 0


@dataclass(frozen=True)
class Course:
    """Chapters of lessons, with the datasets that their steps refer to by key."""

    title: str
    chapters: tuple[Chapter, ...]
    stored: dict[str, Dataset] = field(default_factory=dict)

    @cached_property
    def lessons(self) -> dict[str, Lesson]:
        return {lesson.name: lesson for chapter in self.chapters for lesson in chapter.lessons}

    @cached_property
    def steps(self) -> dict[StepRef, Step]:
        """All the steps, in teaching order."""
        lessons = self.lessons.values()
        return {StepRef(each.name, i): step for each in lessons for i, step in enumerate(each.steps)}

    def with_steps(self, steps: dict[StepRef, Step]) -> "Course":
        """The course with these steps in place of its own."""

        def renewed(lesson: Lesson) -> Lesson:
            own = (steps.get(StepRef(lesson.name, i), step) for i, step in enumerate(lesson.steps))
            return replace(lesson, steps=tuple(own))

        chapters = (replace(each, lessons=tuple(map(renewed, each.lessons))) for each in self.chapters)
        return replace(self, chapters=tuple(chapters))

    def place_of(self, study: Study) -> StepRef | None:
        """The step that this study began as, if it is one of this course's."""
        ref = StepRef(study.lesson or "", study.step)
        return ref if ref in self.steps else None
