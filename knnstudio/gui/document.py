"""The open study. Every change comes through here, and so can be undone."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from knnstudio.data.dataset import Dataset
from knnstudio.engine.errors import InputError
from knnstudio.study.footprint import count_within_budget, footprint
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

UNDO_STEPS = 300
UNDO_BYTES = 400 << 20


class Document(QObject):
    """The open study, its undo stack and its view state.

    `superseded` says that data still being loaded is no longer wanted: a later request has won.
    """

    changed = Signal()
    superseded = Signal()
    refused = Signal(str)

    def __init__(self, study: Study, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.study = study
        self.view_state = ViewState()
        self.history = QUndoStack(self)
        self.history.setUndoLimit(UNDO_STEPS)

    def edit(self, text: str, change: Callable[[Study], Study], gesture: Hashable = None) -> None:
        """Apply `change` as an undo step called `text`. Changes in a row with one `gesture` are one step."""
        try:
            study = change(self.study)
        except InputError as error:
            self.changed.emit()  # so that the control shows the old value again
            self.refused.emit(str(error))
            return
        self._change(text, study, gesture, None)

    def edit_dataset(self, text: str, change: Callable[[Dataset], Dataset], gesture: Hashable = None) -> None:
        self.edit(text, lambda study: replace(study, dataset=change(study.dataset)), gesture)

    def set(self, path: str, value: Any, text: str, gesture: Hashable = None) -> None:
        self.edit(text, lambda study: study.with_setting(path, value), gesture)

    def open(self, text: str, study: Study, view_state: ViewState) -> None:
        """Go to a study with a view of its own. Undo brings back the view that was left, too."""
        if study == self.study:
            self.view_state = view_state
            self.changed.emit()
        self._change(text, study, None, view_state)

    def look(self, **changes: Any) -> None:
        """Change the view state, which is no undo step."""
        view_state = replace(self.view_state, **changes)
        if view_state != self.view_state:
            self.view_state = view_state
            self.changed.emit()

    def show(self, study: Study, view_state: ViewState | None = None) -> None:
        self.view_state = view_state or self.view_state.after(self.study, study)
        self.study = study
        self.changed.emit()

    def _change(self, text: str, study: Study, gesture: Hashable, view_state: ViewState | None) -> None:
        if study != self.study:
            is_new_data = study.dataset is not self.study.dataset
            if study.dataset.origin_id is not self.study.dataset.origin_id:
                self.superseded.emit()
            self.history.push(_Change(self, text, study, gesture, view_state))
            if is_new_data:
                self._trim_history()

    def _trim_history(self) -> None:
        commands = (self.history.command(index) for index in reversed(range(self.history.count())))
        steps = [step for step in commands if isinstance(step, _Change) and step.studies]
        # The step just made is always kept, however large.
        kept = count_within_budget((step.arrays for step in steps), UNDO_BYTES)
        for step in steps[kept:]:
            step.forget()


class _Change(QUndoCommand):
    """One undo step: the study before and after. If it brings a view, it swaps that with the one in use."""

    def __init__(
        self, document: Document, text: str, after: Study, gesture: Hashable, view_state: ViewState | None
    ) -> None:
        super().__init__(text.replace("&", "&&"))
        self._document, self._gesture, self._other_view = document, gesture, view_state
        self.studies: tuple[Study, ...] = (document.study, after)
        self.arrays = footprint(document.study.dataset)
        self._undone = False

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Change) or other._gesture != self._gesture or not self.studies:
            return False
        self.studies = (self.studies[0], other.studies[1])
        self.setObsolete(self.studies[0] == self.studies[1])
        return True

    def undo(self) -> None:
        self._undone = True
        self._document.superseded.emit()
        self._show(self.studies[0])

    def redo(self) -> None:
        if self._undone:  # the stack also calls this to make the change in the first place
            self._document.superseded.emit()
        self._show(self.studies[1])

    def _show(self, study: Study) -> None:
        view_state = self._other_view
        self._other_view = view_state and self._document.view_state
        self._document.show(study, view_state)

    def forget(self) -> None:
        """The stack can't drop its oldest steps, but it skips obsolete ones."""
        self.studies = ()
        self.setObsolete(True)
