"""New, Open and Save, and the promise that work is never lost.

Opening anything is an undo step, so it needs no question. Closing asks about what is unsaved.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from knnstudio.data.dataset import Dataset
from knnstudio.data.generators import blank
from knnstudio.data.tables.wording import listed
from knnstudio.engine.steps import Steps
from knnstudio.gui import dialogs
from knnstudio.gui.errands import SAVING, Errand, Errands
from knnstudio.gui.recent import remember
from knnstudio.gui.studio import Studio
from knnstudio.study.file import SUFFIX
from knnstudio.study.outlook import Outlook
from knnstudio.study.study import Study


def loading(path: Path) -> Steps[tuple[Study, Outlook, str | None]]:
    """A study, its outlook and its file's checksum. Pydantic is slow to import, so the worker does it."""
    from knnstudio.study.file.checksum import file_checksum
    from knnstudio.study.file.reading import load_study

    checksum = file_checksum(path)  # first, so that a change during the reading counts as one
    study, outlook = yield from load_study(path)
    return study, outlook, checksum


def saving(path: Path, study: Study, outlook: Outlook, expected: str | None = None) -> Steps[str | None]:
    from knnstudio.study.file.writing import save_if_unchanged

    return (yield from save_if_unchanged(path, study, outlook, expected))


@dataclass(eq=False)
class Work:
    """A study with its file and what is needed to tell whether it is saved.

    first: its dataset before any point was drawn.
    safe: the study as it is on disk, or else as it first came; None for one restored after a crash.
    checksum: its file's, when this window last read or wrote it.
    overwritten: this window has since saved another study in its file.
    """

    first: Dataset
    safe: Study | None
    study: Study
    outlook: Outlook
    path: Path | None = None
    checksum: str | None = None
    overwritten: bool = False

    @classmethod
    def of(cls, study: Study, outlook: Outlook) -> "Work":
        return cls(study.dataset, study, study, outlook)

    @property
    def drawn_on(self) -> bool:
        return self.safe is None or self.study.dataset not in (self.first, self.safe.dataset)

    @property
    def changed(self) -> bool:
        """Moving k is looking around, not work, until the study has a file."""
        if self.safe is None:
            return True
        return (self.study if self.path else replace(self.study, k=self.safe.k)) != self.safe

    @property
    def at_risk(self) -> bool:
        """Whether it needs saving as the open study. An overwritten one does only once Undo returns to it."""
        return self.changed or self.overwritten

    def is_in(self, path: Path) -> bool:
        return self.path is not None and self.path.resolve() == path.resolve()


class Studies(QObject):
    """A file belongs to its data: after opening another table, Save doesn't overwrite it."""

    changed = Signal()

    def __init__(self, studio: Studio, errands: Errands, window: QWidget) -> None:
        super().__init__(window)
        self._studio, self._errands, self._window = studio, errands, window
        self.current = Work.of(studio.study, studio.document.outlook)
        self._earlier: dict[object, Work] = {}
        self._saves: list[tuple[object, Work]] = []  # the first is being written, and the rest wait
        studio.document.changed.connect(self._follow)

    @property
    def unsaved(self) -> list[Work]:
        """The open study, and then, newest first, those that were left with changes."""
        left = [work for work in reversed(self._earlier.values()) if work.changed]
        return [self.current, *left] if self.current.at_risk else left

    def new(self) -> None:
        self._studio.document.edit("New study", lambda _: Study.of(blank(classification=True)))
        self._studio.document.look(page="explore")

    def open(self, path: Path) -> None:
        def opened(loaded: tuple[Study, Outlook, str | None]) -> None:
            study, outlook, checksum = loaded
            self.adopt(f"Open {path.name}", study, outlook)
            self._bind(self.current, path, checksum)

        self._studio.loader.load("Opening", loading(path), opened)

    def adopt(self, text: str, study: Study, outlook: Outlook) -> None:
        self._studio.document.edit(text, lambda _: study)
        self._studio.document.look(**vars(outlook))

    def save(self, work: Work | None = None, then: Callable[[], object] = lambda: None) -> None:
        work = work or self.current
        if work.path:
            self._write(work, then, work.path)
        else:
            self.save_as(work, then)

    def save_as(self, work: Work | None = None, then: Callable[[], object] = lambda: None) -> None:
        work = work or self.current
        name = work.path.name if work.path else (work.study.dataset.name.split(".")[0] or "study") + SUFFIX
        dialogs.ask_to_save(self._window, "Save Study", name, partial(self._write, work, then))

    def settle_unsaved(self, then: Callable[[], object]) -> None:
        """Offer to save each piece of unsaved work, and go on unless the user cancels."""
        if not self.unsaved:
            then()
            return
        work, role = self.unsaved[0], QMessageBox.ButtonRole
        name = work.path.name if work.path else work.study.dataset.name
        which = f"your changes to {name}" if work is self.current else f"your earlier changes to {name}"
        answers = {
            "&Save": (role.AcceptRole, lambda: self.save(work, lambda: self.settle_unsaved(then))),
            "&Discard" if len(self.unsaved) == 1 else f"&Discard All {len(self.unsaved)}": (
                role.DestructiveRole,
                then,
            ),
            "Cancel": (role.RejectRole, lambda: None),
        }
        others = [other.study.dataset.name for other in self.unsaved[1:]]
        dialogs.ask(
            self._window, f"Save {which}?" + f"\n\nAlso unsaved: {listed(others)}." * bool(others), answers
        )

    def _write(self, work: Work, then: Callable[[], object], path: Path, *, replacing: bool = False) -> None:
        def write() -> Errand:
            turn = (object(), work)
            self._saves.append(turn)
            try:
                yield lambda: self._saves[0] is turn
                study = work.study
                expected = work.checksum if work.is_in(path) and not replacing else None
                checksum = yield saving(path, study, work.outlook, expected)
            finally:
                self._saves.remove(turn)
            if checksum is None:
                self._ask_to_replace(work, then, path)
                return
            for other in (self.current, *self._earlier.values()):
                if other is not work and other.is_in(path):
                    other.path, other.overwritten = None, True
            work.safe, work.overwritten = study, False
            self._bind(work, path, checksum)
            self._studio.said.emit(f"Saved {path}.")
            then()

        self._errands.start(SAVING, write())

    def _ask_to_replace(self, work: Work, then: Callable[[], object], path: Path) -> None:
        role = QMessageBox.ButtonRole
        answers = {
            "Save &As…": (role.AcceptRole, lambda: self.save_as(work, then)),
            "&Replace": (role.DestructiveRole, lambda: self._write(work, then, path, replacing=True)),
            "Cancel": (role.RejectRole, lambda: None),
        }
        dialogs.ask(
            self._window,
            f"{path.name} has changed on disk since you opened or saved it, perhaps in another window."
            "\n\nReplacing it loses those changes.",
            answers,
        )

    def _bind(self, work: Work, path: Path, checksum: str | None) -> None:
        work.path, work.checksum = path.absolute(), checksum
        remember(path)
        self.changed.emit()

    def _follow(self) -> None:
        study, outlook = self._studio.study, self._studio.document.outlook
        if study.dataset.lineage is not self.current.study.dataset.lineage:
            self._switch_to(study, outlook)
        self.current.study, self.current.outlook = study, outlook
        self.changed.emit()

    def _switch_to(self, study: Study, outlook: Outlook) -> None:
        """Set the open work aside for Undo and for closing, and take up the one that `study` belongs to."""
        left, dataset = self.current, self.current.study.dataset
        known = self._earlier.pop(study.dataset.lineage, None)
        if left.drawn_on:
            self._studio.said.emit("Undo brings back the points that you had.")
        stands_alone = known is not None and (known.path or known.safe is None)
        if left.safe and dataset.family is study.dataset.family and not stands_alone:
            # Another sample is the same work, with its file and settings. A drawing stays behind.
            if left.drawn_on:
                safe = replace(left.safe, dataset=left.first)
                self._earlier[dataset.lineage] = Work(left.first, safe, left.study, left.outlook)
            left.first = known.first if known else study.dataset
            if not left.path:
                left.safe = replace(left.safe, dataset=left.first)
        else:
            if left.at_risk or left.path or any(work is left for _, work in self._saves):
                self._earlier[dataset.lineage] = left
            self.current = known or Work.of(study, outlook)
