"""Opening and saving the course in the editor. Nothing replaces an unsaved one without a question."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from knnstudio.course.course import Course
from knnstudio.course.editing import position_of
from knnstudio.course.files import SUFFIX
from knnstudio.engine.progress import Steps
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.bookmarks import bookmark_in
from knnstudio.gui.course.draft import Draft
from knnstudio.gui.shell.work_files import Work, WorkFiles
from knnstudio.gui.tasks.workflows import Workflows


def saving(path: Path, course: Course, expected: str | None) -> Steps[str | None]:
    from knnstudio.course.files.writing import save_course

    return (yield from save_course(path, course, expected))


@dataclass(eq=False)
class TrackedCourse(Work):
    """A course, and its `baseline`: as it is on disk or as it first came. None if it exists nowhere else."""

    course: Course
    baseline: Course | None

    @property
    def title(self) -> str:
        return self.course.title.strip() or "Untitled course"

    @property
    def content(self) -> Course:
        return self.course

    @property
    def needs_saving(self) -> bool:
        return self.course != self.baseline

    def saving(self, path: Path, expected: str | None = None) -> Steps[str | None]:
        return saving(path, self.course, expected)


class CourseFiles(WorkFiles[TrackedCourse]):
    """The commands for course files, and the `draft` that holds the open one."""

    restored = Signal()
    suffix, nouns = SUFFIX, ("course", "courses")

    def __init__(self, context: AppContext, workflows: Workflows, window: QWidget) -> None:
        super().__init__(context, workflows, window)
        self.draft = Draft(self)
        self.current = TrackedCourse(self.draft.course, self.draft.course)
        self._earlier: list[TrackedCourse] = []  # after a crash there may be several
        self.draft.changed.connect(self._follow)

    @property
    def unsaved(self) -> list[TrackedCourse]:
        return [work for work in (self.current, *self._earlier) if work.needs_saving]

    def open(self, path: Path) -> None:
        def load() -> None:
            agreed = [work.course for work in self.unsaved]

            def loaded(found: tuple[TrackedCourse, str | None]) -> None:
                def take() -> None:
                    self.take(found[0])
                    self._bind(found[0], path, found[1])

                if all(work.course in agreed for work in self.unsaved):
                    take()
                else:  # edited while the file was being read
                    self.offer_to_save(take)

            self._context.loader.load("Opening", self._loading(path), loaded)

        self.offer_to_save(load)

    def take(self, work: TrackedCourse) -> None:
        """Put a course in the editor, in place of whatever was there."""
        self.current, self._earlier, course = work, [], work.course
        self.draft.open(course, position_of(course, bookmark_in(course) or next(iter(course.steps))))

    def read(self, path: Path) -> Steps[TrackedCourse]:
        from knnstudio.course.files.reading import load_course  # pydantic is slow to import

        course = yield from load_course(path)
        return TrackedCourse(course, course)

    def restore(self, work: TrackedCourse) -> None:
        earlier, work.baseline = self.unsaved, None
        self.take(work)
        self._earlier = earlier
        self.restored.emit()

    def _note_saved(self, work: TrackedCourse, as_saved: TrackedCourse, _: Path) -> None:
        work.baseline = as_saved.course

    def _follow(self) -> None:
        self.current.course = self.draft.course
        self.changed.emit()
