"""New, Open and Save, and keeping track of what is unsaved.

Opening anything is an undo step, so it needs no question. Closing asks about what is unsaved.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from knnstudio.data.dataset import Dataset
from knnstudio.data.generators import blank
from knnstudio.engine.progress import Steps
from knnstudio.gui.context import AppContext
from knnstudio.gui.shell.work_files import Work, WorkFiles
from knnstudio.gui.tasks.workflows import Workflows
from knnstudio.study.files import SUFFIX
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


def saving(path: Path, study: Study, view_state: ViewState, expected: str | None = None) -> Steps[str | None]:
    from knnstudio.study.files.writing import save_if_unchanged

    return (yield from save_if_unchanged(path, study, view_state, expected))


@dataclass(eq=False)
class TrackedStudy(Work):
    """A study with its file and what is needed to tell whether it is saved.

    original: its dataset before any point was drawn.
    baseline: the study as it is on disk, or else as it first came; None for one restored after a crash.
    overwritten: this window has since saved another study in its file.
    """

    original: Dataset
    baseline: Study | None
    study: Study
    view_state: ViewState
    overwritten: bool = False

    @classmethod
    def of(cls, study: Study, view_state: ViewState) -> "TrackedStudy":
        return cls(study.dataset, study, study, view_state)

    @property
    def title(self) -> str:
        return self.study.dataset.name

    @property
    def content(self) -> Study:
        return self.study

    def saving(self, path: Path, expected: str | None = None) -> Steps[str | None]:
        return saving(path, self.study, self.view_state, expected)

    @property
    def drawn_on(self) -> bool:
        return self.baseline is None or self.study.dataset not in (self.original, self.baseline.dataset)

    @property
    def changed(self) -> bool:
        """Whether it differs from its baseline. A change of k counts only once the study has a file."""
        if self.baseline is None:
            return True
        unmoved = replace(self.study, k=self.baseline.k, lesson=self.baseline.lesson, step=self.baseline.step)
        return (self.study if self.path else unmoved) != self.baseline

    @property
    def needs_saving(self) -> bool:
        """Whether it needs saving as the open study. An overwritten one does only once Undo returns to it."""
        return self.changed or self.overwritten


class StudyFiles(WorkFiles[TrackedStudy]):
    """The commands for study files. A file belongs to its data: Save never puts another table in it."""

    suffix, nouns = SUFFIX, ("study", "studies")

    def __init__(self, context: AppContext, workflows: Workflows, window: QWidget) -> None:
        super().__init__(context, workflows, window)
        self.current = TrackedStudy.of(context.study, context.document.view_state)
        self._earlier: dict[object, TrackedStudy] = {}
        context.document.changed.connect(self._follow)

    @property
    def unsaved(self) -> list[TrackedStudy]:
        left = [work for work in reversed(self._earlier.values()) if work.changed]
        return [self.current, *left] if self.current.needs_saving else left

    def new(self) -> None:
        self._context.document.edit("New study", lambda _: Study.of(blank(classification=True)))
        self._context.document.look(page="explore")

    def open(self, path: Path) -> None:
        def opened(loaded: tuple[TrackedStudy, str | None]) -> None:
            work, checksum = loaded
            self._context.document.open(f"Open {path.name}", work.study, work.view_state)
            self._bind(self.current, path, checksum)

        self._context.loader.load("Opening", self._loading(path), opened)

    def note_kept(self) -> None:
        """A course now holds the open study, so one without a file of its own is no longer unsaved."""
        if self.current.path is None:
            self.current.baseline, self.current.overwritten = self.current.study, False
            self.changed.emit()

    def read(self, path: Path) -> Steps[TrackedStudy]:
        from knnstudio.study.files.reading import load_study  # pydantic is slow to import

        return TrackedStudy.of(*(yield from load_study(path)))

    def restore(self, work: TrackedStudy) -> None:
        self._context.document.open("Restore", work.study, work.view_state)
        self.current.baseline, self.current.path, self.current.checksum = None, work.path, work.checksum
        self.changed.emit()

    def _note_saved(self, work: TrackedStudy, as_saved: TrackedStudy, path: Path) -> None:
        for other in (self.current, *self._earlier.values()):
            if other is not work and other.is_in(path):
                other.path, other.overwritten = None, True
        work.baseline, work.overwritten = as_saved.study, False

    def _follow(self) -> None:
        study, view_state = self._context.study, self._context.document.view_state
        if study.dataset.origin_id is not self.current.study.dataset.origin_id:
            self._switch_to(study, view_state)
        self.current.study, self.current.view_state = study, view_state
        if study.lesson and self.current.baseline and not self.current.path:
            # Trying a lesson's controls is no work to be saved, but drawing is.
            self.current.baseline = replace(study, dataset=self.current.baseline.dataset)
        self.changed.emit()

    def _switch_to(self, study: Study, view_state: ViewState) -> None:
        """Set the open work aside for Undo and for closing, and take up the one that `study` belongs to."""
        left, dataset = self.current, self.current.study.dataset
        known = self._earlier.pop(study.dataset.origin_id, None)
        if left.drawn_on:
            self._context.said.emit("Undo brings back the points that you had.")
        stands_alone = known is not None and (known.path or known.baseline is None)
        if left.baseline and dataset.series_id is study.dataset.series_id and not stands_alone:
            # Another sample is the same work, with its file and settings. A drawing stays behind.
            if left.drawn_on:
                baseline = replace(left.baseline, dataset=left.original)
                drawing = TrackedStudy(left.original, baseline, left.study, left.view_state)
                self._earlier[dataset.origin_id] = drawing
            left.original = known.original if known else study.dataset
            if not left.path:
                left.baseline = replace(left.baseline, dataset=left.original)
        else:
            if left.needs_saving or left.path or any(work is left for _, work in self._saves):
                self._earlier[dataset.origin_id] = left
            self.current = known or TrackedStudy.of(study, view_state)
