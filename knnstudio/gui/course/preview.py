"""The window as the draft's preview: it shows the selected step, and new steps come from its view."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from knnstudio.course import editing
from knnstudio.course.course import Chapter, Course, Lesson, Step
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.draft import Draft
from knnstudio.gui.course.player import Player, Stop


class Preview(QObject):
    """`captured` says that the course now holds the window's study; `shown` that a step is on screen."""

    captured = Signal()
    shown = Signal()

    def __init__(self, context: AppContext, draft: Draft, player: Player) -> None:
        super().__init__(draft)
        self._context, self._draft, self._player = context, draft, player
        self._before: Stop | None = None
        draft.changed.connect(self._follow_draft)
        draft.chosen.connect(self.show)
        player.changed.connect(self._follow_player)

    @property
    def on_screen(self) -> bool:
        """Whether the window is at a step of the draft."""
        return self._player.stop is not None and self._player.stop.course is self._draft.course

    def show(self) -> None:
        """Go to the selected step, unless the window is there or on its way."""
        if (self._context.loader.pending or self._player.stop) != Stop(self._draft.course, self._draft.ref):
            self._play()

    def new_course(self) -> Course:
        """A course whose only step is this view."""
        course, step = self._capture(Course("My course", ()))
        lesson = editing.wrapped(step, editing.LESSON)
        assert isinstance(lesson, Lesson)
        self.captured.emit()
        return replace(course, chapters=(Chapter("Chapter 1", (replace(lesson, title="Lesson 1"),)),))

    def add(self, level: int) -> None:
        """Add this view as a step, or as the first step of a lesson or a chapter."""
        course, step = self._capture(self._draft.course)
        if self._draft.edit("Add", editing.added(course, self._draft.selected, step, level)):
            self.captured.emit()

    def update_step(self) -> None:
        course, step = self._capture(self._draft.course)
        view = {"data": step.data, "settings": step.settings, "view": step.view}
        if self._draft.edit("Update the step", editing.changed(course, self._draft.selected, **view)):
            self.captured.emit()
            self._context.said.emit("The step now shows this view.")

    def _capture(self, course: Course) -> tuple[Course, Step]:
        """What an open question withholds belongs to the question, and not to the view."""
        from knnstudio.course.opening import captured  # it needs pydantic, which is slow to import

        return captured(course, self._context.study, self._player.unwithheld)

    def _play(self) -> None:
        self._player.play(self._draft.course, self._draft.ref)

    def _follow_draft(self) -> None:
        """New words appear over the study as it is. Any other change opens the step afresh."""
        before, now = self._before, Stop(self._draft.course, self._draft.ref)
        self._before = now
        if before and before.course is now.course:
            return
        if (
            before
            and _pictures(before) == _pictures(now)
            and not isinstance(self._context.loader.pending, Stop)
        ):
            self._player.revise(before.course, now.course)
        else:
            self._play()

    def _follow_player(self) -> None:
        if self.on_screen and (stop := self._player.stop):
            if stop.ref != self._draft.ref and not isinstance(self._context.loader.pending, Stop):
                self._draft.show(stop.course, editing.position_of(stop.course, stop.ref))
            self.shown.emit()


def _pictures(stop: Stop) -> object:
    """All that decides what the window draws at each step, and which step is selected."""
    steps = stop.course.steps.items()
    drawn = [(ref, s.data, s.settings, s.view, s.question.hides if s.question else ()) for ref, s in steps]
    return stop.ref, stop.course.stored, drawn
