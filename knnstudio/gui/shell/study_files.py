"""New, Open and Save, and keeping track of what is unsaved.

Opening anything is an undo step, so it needs no question. Closing asks about what is unsaved.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from knnstudio.data.dataset import Dataset
from knnstudio.data.generators import blank
from knnstudio.data.tables.wording import listed, shortened
from knnstudio.engine.progress import Steps
from knnstudio.gui.context import AppContext
from knnstudio.gui.recent import remember
from knnstudio.gui.tasks.workflows import SAVING, Workflow, Workflows
from knnstudio.gui.widgets import dialogs
from knnstudio.study.files import SUFFIX
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

LONGEST_NAME = 60


def loading(path: Path) -> Steps[tuple[Study, ViewState, str | None]]:
    """A study, its view state and its file's checksum. Pydantic is slow to import, so the worker does it."""
    from knnstudio.study.files.checksum import file_checksum
    from knnstudio.study.files.reading import load_study

    checksum = file_checksum(path)  # first, so that a change during the reading counts as one
    study, view_state = yield from load_study(path)
    return study, view_state, checksum


def saving(path: Path, study: Study, view_state: ViewState, expected: str | None = None) -> Steps[str | None]:
    from knnstudio.study.files.writing import save_if_unchanged

    return (yield from save_if_unchanged(path, study, view_state, expected))


@dataclass(eq=False)
class TrackedStudy:
    """A study with its file and what is needed to tell whether it is saved.

    original: its dataset before any point was drawn.
    baseline: the study as it is on disk, or else as it first came; None for one restored after a crash.
    checksum: its file's, when this window last read or wrote it.
    overwritten: this window has since saved another study in its file.
    """

    original: Dataset
    baseline: Study | None
    study: Study
    view_state: ViewState
    path: Path | None = None
    checksum: str | None = None
    overwritten: bool = False

    @classmethod
    def of(cls, study: Study, view_state: ViewState) -> "TrackedStudy":
        return cls(study.dataset, study, study, view_state)

    @property
    def name(self) -> str:
        return shortened(self.path.name if self.path else self.study.dataset.name, LONGEST_NAME)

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

    def is_in(self, path: Path) -> bool:
        return self.path is not None and self.path.resolve() == path.resolve()


class StudyFiles(QObject):
    """The commands for study files. A file belongs to its data: Save never puts another table in it."""

    changed = Signal()

    def __init__(self, context: AppContext, workflows: Workflows, window: QWidget) -> None:
        super().__init__(window)
        self._context, self._workflows, self._window = context, workflows, window
        self.current = TrackedStudy.of(context.study, context.document.view_state)
        self._earlier: dict[object, TrackedStudy] = {}
        self._saves: list[tuple[object, TrackedStudy]] = []  # the first is being written, and the rest wait
        context.document.changed.connect(self._follow)

    @property
    def unsaved(self) -> list[TrackedStudy]:
        """The open study, and then, newest first, those that were left with changes."""
        left = [work for work in reversed(self._earlier.values()) if work.changed]
        return [self.current, *left] if self.current.needs_saving else left

    def new(self) -> None:
        self._context.document.edit("New study", lambda _: Study.of(blank(classification=True)))
        self._context.document.look(page="explore")

    def open(self, path: Path) -> None:
        def opened(loaded: tuple[Study, ViewState, str | None]) -> None:
            study, view_state, checksum = loaded
            self._context.document.open(f"Open {path.name}", study, view_state)
            self._bind(self.current, path, checksum)

        self._context.loader.load("Opening", loading(path), opened)

    def save(self, work: TrackedStudy | None = None, then: Callable[[], object] = lambda: None) -> None:
        work = work or self.current
        if work.path:
            self._write(work, then, work.path)
        else:
            self.save_as(work, then)

    def save_as(self, work: TrackedStudy | None = None, then: Callable[[], object] = lambda: None) -> None:
        work = work or self.current
        name = work.path.name if work.path else (work.study.dataset.name.split(".")[0] or "study") + SUFFIX
        dialogs.ask_to_save(self._window, "Save Study", name, partial(self._write, work, then))

    def offer_to_save(self, then: Callable[[], object], discarded: tuple[TrackedStudy, ...] = ()) -> None:
        """Offer to save each piece of unsaved work, and go on unless the user cancels."""
        if not (left := [work for work in self.unsaved if work not in discarded]):
            then()
            return
        work, *others = left
        question = f"Save your {'' if work is self.current else 'earlier '}changes to {work.name}?"
        if others:
            question += f"\n\nAlso unsaved: {listed([other.study.dataset.name for other in others])}."
        discard = "&Discard", partial(self.offer_to_save, then, (*discarded, work))
        save = "&Save", partial(self.save, work, lambda: self.offer_to_save(then, discarded))
        everything = (f"Discard &All {len(left)}", then) if others else None
        dialogs.ask(self._window, question, risky=discard, safe=save, riskier=everything)

    def _write(
        self, work: TrackedStudy, then: Callable[[], object], path: Path, *, replacing: bool = False
    ) -> None:
        def write() -> Workflow:
            turn = (object(), work)
            self._saves.append(turn)
            try:
                yield lambda: self._saves[0] is turn
                study = work.study
                expected = work.checksum if work.is_in(path) and not replacing else None
                checksum = yield saving(path, study, work.view_state, expected)
            finally:
                self._saves.remove(turn)
            if checksum is None:
                self._ask_to_replace(work, then, path)
                return
            for other in (self.current, *self._earlier.values()):
                if other is not work and other.is_in(path):
                    other.path, other.overwritten = None, True
            work.baseline, work.overwritten = study, False
            self._bind(work, path, checksum)
            self._context.said.emit(f"Saved {path}.")
            then()

        self._workflows.start(SAVING, write())

    def _ask_to_replace(self, work: TrackedStudy, then: Callable[[], object], path: Path) -> None:
        dialogs.ask(
            self._window,
            f"{path.name} has changed on disk since you opened or saved it, perhaps in another window."
            "\n\nReplacing it loses those changes.",
            risky=("&Replace", lambda: self._write(work, then, path, replacing=True)),
            safe=("Save &As…", lambda: self.save_as(work, then)),
        )

    def _bind(self, work: TrackedStudy, path: Path, checksum: str | None) -> None:
        work.path, work.checksum = path.absolute(), checksum
        remember(path)
        self.changed.emit()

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
