"""The course that is being written. Every change comes through here, and so can be undone."""

from collections.abc import Hashable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from knnstudio.course.course import Course, StepRef
from knnstudio.course.editing import Edited, Part, Position, part_at, step_ref
from knnstudio.engine.errors import InputError

UNDO_STEPS = 300


class Draft(QObject):
    """A course, the part of it that is selected, and its undo stack. At first it has no chapters."""

    changed = Signal()
    chosen = Signal()  # the user has selected a part, and wants to see it
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.course = Course("", ())
        self.selected: Position = ()
        self.history = QUndoStack(self)
        self.history.setUndoLimit(UNDO_STEPS)

    @property
    def part(self) -> Part:
        return part_at(self.course, self.selected)

    @property
    def ref(self) -> StepRef:
        """The selected step, or the first within what is selected."""
        return step_ref(self.course, self.selected)

    def open(self, course: Course, selected: Position) -> None:
        self.history.clear()
        self.show(course, selected)

    def select(self, position: Position) -> None:
        self.show(self.course, position)
        self.chosen.emit()

    def show(self, course: Course, selected: Position) -> None:
        self.course, self.selected = course, selected
        self.changed.emit()

    def edit(self, text: str, edited: Edited, gesture: Hashable = None) -> bool:
        """Take a change as an undo step, unless no file could hold it. One `gesture` in a row is one step."""
        from knnstudio.course.limits import check_course  # it needs pydantic, which is slow to import

        try:
            check_course(edited[0])
        except InputError as error:
            self.changed.emit()  # so that the field shows the old text again
            self.refused.emit(str(error))
            return False
        if edited[0] != self.course:
            self.history.push(_Change(self, text, edited, gesture))
        return True


class _Change(QUndoCommand):
    """One undo step: the course and the selection, before and after."""

    def __init__(self, draft: Draft, text: str, after: Edited, gesture: Hashable) -> None:
        super().__init__(text)
        self._draft, self._gesture = draft, gesture
        self._before, self._after = (draft.course, draft.selected), after

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Change) or other._gesture != self._gesture:
            return False
        self._after = other._after
        return True

    def undo(self) -> None:
        self._draft.show(*self._before)

    def redo(self) -> None:
        self._draft.show(*self._after)
