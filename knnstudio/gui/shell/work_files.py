"""What studies and courses share: saving, and asking before anything is lost."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from knnstudio.data.tables.wording import listed, shortened
from knnstudio.engine.progress import Steps
from knnstudio.gui.context import AppContext
from knnstudio.gui.recent import remember
from knnstudio.gui.tasks.workflows import SAVING, Workflow, Workflows
from knnstudio.gui.widgets import dialogs

LONGEST_NAME = 60


@dataclass(eq=False, kw_only=True)
class Work:
    """A study or a course, with its file. `checksum` is the file's when this window last read or wrote it."""

    path: Path | None = None
    checksum: str | None = None

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def content(self) -> object:
        """The frozen part whose change calls for a save."""
        raise NotImplementedError

    def saving(self, path: Path, expected: str | None = None) -> Steps[str | None]:
        """The steps that save it as it is now. They return as `save_archive` does."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        return shortened(self.path.name if self.path else self.title, LONGEST_NAME)

    def is_in(self, path: Path) -> bool:
        return self.path is not None and self.path.resolve() == path.resolve()


W = TypeVar("W", bound=Work)


class WorkFiles(QObject, Generic[W]):
    """Save and Save As for one kind of work. `nouns` are its name for one and for several."""

    changed = Signal()
    suffix: str
    nouns: tuple[str, str]
    current: W

    def __init__(self, context: AppContext, workflows: Workflows, window: QWidget) -> None:
        super().__init__(window)
        self._context, self._workflows, self._window = context, workflows, window
        self._saves: list[tuple[object, W]] = []  # the first is being written, and the rest wait

    @property
    def unsaved(self) -> list[W]:
        """The open work, and then, newest first, what was left with changes."""
        raise NotImplementedError

    def open(self, path: Path) -> None:
        raise NotImplementedError

    def read(self, path: Path) -> Steps[W]:
        """The work in this file, not yet bound to it. The worker runs this."""
        raise NotImplementedError

    def restore(self, work: W) -> None:
        """Open work from an autosaved copy, as unsaved."""
        raise NotImplementedError

    def _note_saved(self, work: W, as_saved: W, path: Path) -> None:
        raise NotImplementedError

    def save(self, work: W | None = None, then: Callable[[], object] = lambda: None) -> None:
        work = work or self.current
        if work.path:
            self._write(work, then, work.path)
        else:
            self.save_as(work, then)

    def save_as(self, work: W | None = None, then: Callable[[], object] = lambda: None) -> None:
        work = work or self.current
        stem = work.title.split(".")[0].replace("/", "-") or self.nouns[0]
        name, title = work.path.name if work.path else stem + self.suffix, f"Save {self.nouns[0].title()}"
        dialogs.ask_to_save(self._window, title, name, partial(self._write, work, then))

    def offer_to_save(self, then: Callable[[], object], discarded: tuple[W, ...] = ()) -> None:
        """Offer to save each piece of unsaved work, and go on unless the user cancels."""
        if not (left := [work for work in self.unsaved if work not in discarded]):
            then()
            return
        work, *others = left
        question = f"Save your {'' if work is self.current else 'earlier '}changes to {work.name}?"
        if others:
            question += f"\n\nAlso unsaved: {listed([other.title for other in others])}."
        discard = "&Discard", partial(self.offer_to_save, then, (*discarded, work))
        save = "&Save", partial(self.save, work, lambda: self.offer_to_save(then, discarded))
        everything = (f"Discard &All {len(left)}", then) if others else None
        dialogs.ask(self._window, question, risky=discard, safe=save, riskier=everything)

    def _loading(self, path: Path) -> Steps[tuple[W, str | None]]:
        from knnstudio.study.files.checksum import file_checksum

        checksum = file_checksum(path)  # first, so that a change during the reading counts as one
        return (yield from self.read(path)), checksum

    def _write(self, work: W, then: Callable[[], object], path: Path, *, replacing: bool = False) -> None:
        def write() -> Workflow:
            turn = (object(), work)
            self._saves.append(turn)
            try:
                yield lambda: self._saves[0] is turn
                as_saved = copy(work)
                checksum = yield work.saving(
                    path, work.checksum if work.is_in(path) and not replacing else None
                )
            finally:
                self._saves.remove(turn)
            if checksum is None:
                self._ask_to_replace(work, then, path)
                return
            self._note_saved(work, as_saved, path)
            self._bind(work, path, checksum)
            self._context.said.emit(f"Saved {path}.")
            then()

        self._workflows.start(SAVING, write())

    def _ask_to_replace(self, work: W, then: Callable[[], object], path: Path) -> None:
        dialogs.ask(
            self._window,
            f"{path.name} has changed on disk since you opened or saved it, perhaps in another window."
            "\n\nReplacing it loses those changes.",
            risky=("&Replace", lambda: self._write(work, then, path, replacing=True)),
            safe=("Save &As…", lambda: self.save_as(work, then)),
        )

    def _bind(self, work: W, path: Path, checksum: str | None) -> None:
        work.path, work.checksum = path.absolute(), checksum
        self._context.inputs.add(path)
        remember(path)
        self.changed.emit()
