"""Which step of which course the window is at, and the ways to another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from knnstudio.course.course import Course, Step, StepRef
from knnstudio.data.dataset import Dataset
from knnstudio.engine.progress import Steps
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.bookmarks import bookmark_in, last_file, set_bookmark
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


@dataclass(frozen=True)
class Stop:
    """A step, with the course that it belongs to."""

    course: Course
    ref: StepRef

    @property
    def step(self) -> Step:
        return self.course.steps[self.ref]

    def moved(self, by: int) -> "Stop | None":
        refs = list(self.course.steps)
        index = refs.index(self.ref) + by
        return Stop(self.course, refs[index]) if 0 <= index < len(refs) else None


@dataclass(frozen=True, eq=False)
class Answer:
    """What the student gave, or None if the answer was only shown, with the study as it then was."""

    given: float | None
    study: Study
    view_state: ViewState


def builtin() -> Course:
    from knnstudio.course.builtin import builtin_course  # pydantic is slow to import

    return builtin_course()


class Player(QObject):
    """Plays a course in the document. Opening a step is an undo step, and the study says where we are.

    It must be the document's first listener, since it tells the views of the step through the context.
    `changed` says that the step or its answer has changed. `has_file` says whether the open study has one.
    """

    changed = Signal()
    file_wanted = Signal(object)  # the path of a course to resume

    def __init__(self, context: AppContext, has_file: Callable[[], bool]) -> None:
        super().__init__(context)
        self._context, self._document, self._has_file = context, context.document, has_file
        self.stop: Stop | None = None
        self.answer: Answer | None = None
        self._last: Stop | None = None  # where Resume leads
        self._fresh: Dataset | None = None  # that step's data, as it was opened
        self._withheld: tuple[str, ...] = ()
        self._origin = context.study.dataset.origin_id
        # By the origin of each dataset that was played, so that Undo finds its course again.
        self._courses: dict[object, Course] = {self._origin: builtin()} if context.study.lesson else {}
        context.document.changed.connect(self._follow)
        self._follow()

    @property
    def course(self) -> Course:
        """The course on screen, or else the one played last."""
        stop = self.stop or self._last
        return stop.course if stop else builtin()

    @property
    def is_played(self) -> bool:
        """Whether the step was opened from its course, and not from a saved study that names it."""
        return self._origin in self._courses

    @property
    def asking(self) -> bool:
        """Whether the step has a question that is still open."""
        return bool(self.stop and self.stop.step.question) and self.answer is None

    @property
    def unwithheld(self) -> ViewState:
        """The view, with what an open question hides."""
        view_state = self._document.view_state
        kept = (each for each in view_state.hidden if f"-{each.removeprefix('-')}" not in self._withheld)
        return replace(view_state, hidden=tuple(kept))

    @property
    def bookmark(self) -> Stop | None:
        """The step that was played last, in this run or an earlier one."""
        ref = None if self._last else bookmark_in(builtin())
        return Stop(builtin(), ref) if ref else self._last

    @property
    def file_to_resume(self) -> Path | None:
        """The file of the course that an earlier run left off in."""
        return None if self._last else last_file()

    def play(self, course: Course, ref: StepRef | None = None) -> None:
        """Open a step: by default the one where this course was left, or else its first."""
        if ref := ref or bookmark_in(course) or next(iter(course.steps), None):
            self._open(Stop(course, ref))

    def revise(self, old: Course, new: Course) -> None:
        """Put a course with the same steps but other words in place of `old`, and leave the study alone."""
        self._courses = {origin: new if each is old else each for origin, each in self._courses.items()}
        if self._last and self._last.course is old:
            self._last = Stop(new, self._last.ref)
        if self.stop and self.stop.course is old:
            self.stop = Stop(new, self.stop.ref)
            self._context.step = self.stop.step
            if self.answer:  # it stays shown, but what was given may no longer be on offer
                self.answer = replace(self.answer, given=None) if self.stop.step.question else None
            self.changed.emit()

    def resume(self) -> None:
        if self._last:
            self._open(self._last)
        elif path := self.file_to_resume:
            self.file_wanted.emit(path)
        else:
            self.play(builtin())

    def forward(self) -> None:
        """Show the answer to an open question, or else go to the next step."""
        if self.asking and not isinstance(self._context.loader.pending, Stop):
            self.give(None)
        else:
            self._move(1)

    def back(self) -> None:
        self._move(-1)

    def give(self, given: float | None) -> None:
        """Answer the question, and reveal what it hides."""
        if self.asking:
            self.answer = Answer(given, self._document.study, self._document.view_state)
            kept = self.unwithheld.hidden
            self._withheld, self._context.withholding = (), False
            self._document.look(hidden=kept)
            self.changed.emit()

    def leave(self) -> None:
        """Close the text, and keep the study with nothing hidden."""
        view_state = replace(self._document.view_state, hidden=(), maximised=None)
        self._document.open("Close the lesson", replace(self._context.study, lesson=None, step=0), view_state)

    def warm_up(self) -> None:
        """Load in the background what the first step would have to wait for."""
        channel = self._context.worker.channel("", cached=False, thread="text")
        channel.quiet = True
        channel.request(_warming)

    def _move(self, by: int) -> None:
        """From the step that is still loading, if any, so that every press counts."""
        pending = self._context.loader.pending
        start = pending if isinstance(pending, Stop) else self.stop
        if start is None:
            self.resume()
        elif stop := start.moved(by):
            self._open(stop)

    def _open(self, stop: Stop) -> None:
        loading = _opening(stop)
        self._context.loader.load("Opening the lesson", loading, lambda found: self._show(stop, *found), stop)

    def _show(self, stop: Stop, study: Study, view_state: ViewState) -> None:
        dataset, left = self._context.study.dataset, self.stop
        same_data = left and left.course is stop.course and left.step.data == stop.step.data
        # Untouched data goes on to the next step, with its cached results. Otherwise the step is new work,
        # so that drawn points, a file, or the table that the course was made from stay with their own study.
        if not (same_data and dataset is self._fresh and not self._has_file()):
            dataset = replace(study.dataset, origin_id=object(), series_id=object())
        self._fresh, self._courses[dataset.origin_id] = dataset, stop.course
        self.stop = None  # so that a step which is opened again asks again
        text = f"Open {stop.course.lessons[stop.ref.lesson].title}, step {stop.ref.step + 1}"
        self._document.open(text, replace(study, dataset=dataset), view_state)

    def _locate(self, study: Study) -> Stop | None:
        origin, before = study.dataset.origin_id, self._origin
        self._origin = origin
        if study.lesson is None:
            return None
        # A new sample, say, has new data but stays at its step.
        if self.stop and self.stop.course.place_of(study) == self.stop.ref and before in self._courses:
            self._courses.setdefault(origin, self.stop.course)
        course = self._courses.get(origin) or (self.course if self.course.place_of(study) else builtin())
        ref = course.place_of(study)
        return Stop(course, ref) if ref else None

    def _follow(self) -> None:
        stop, hidden = self._locate(self._context.study), self._document.view_state.hidden
        if stop != self.stop:
            hides = stop.step.question.concealed if stop and stop.step.question else ()
            # A saved study, or one that Undo returns to, may have shown them already.
            self._withheld = hides if set(hides) <= set(hidden) else ()
            self.stop, self.answer = stop, None
            self._context.step, self._context.withholding = stop.step if stop else None, bool(self._withheld)
            if stop and self.is_played:
                self._last = stop
                set_bookmark(stop.course, stop.ref)
            self.changed.emit()
        elif shown := [each for each in self._withheld if each not in hidden]:
            self._document.look(hidden=(*hidden, *shown))


def _opening(stop: Stop) -> Steps[tuple[Study, ViewState]]:
    from knnstudio.course.opening import open_unanswered

    return (yield from open_unanswered(stop.course, stop.ref))


def _warming() -> Steps[None]:
    course = builtin()
    yield from _opening(Stop(course, next(iter(course.steps))))
    from knnstudio.gui.course.typesetting import prepare

    yield from prepare("$k$", {})
