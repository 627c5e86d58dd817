"""A table in which some cells can be typed over."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from knnstudio.gui.widgets.basic import TextBox
from knnstudio.gui.widgets.table_view import Cells, Index, TableView

Trigger = QAbstractItemView.EditTrigger


class _EditableCells(Cells):
    def __init__(self, is_editable: Callable[[int, int], bool]) -> None:
        super().__init__(None)
        self._is_editable = is_editable

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and self._is_editable(index.row(), index.column())
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)


class _BoxDelegate(QStyledItemDelegate):
    """The box already knows its cell, so it stays right if the rows are sorted again beneath it."""

    def __init__(self, parent: QObject, box_for: Callable[[int, int], TextBox]) -> None:
        super().__init__(parent)
        self._box_for = box_for

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        box = self._box_for(index.row(), index.column())
        box.setParent(parent)
        box.returnPressed.connect(partial(self._close_suggesting, box))
        return box

    def _close_suggesting(self, box: TextBox) -> None:
        """An open list of suggestions hands Enter straight to the box, past Qt's own handling."""
        if (completer := box.completer()) and (popup := completer.popup()) and popup.isVisible():
            self.commitData.emit(box)
            self.closeEditor.emit(box, self.EndEditHint.NoHint)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        pass

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, TextBox)
        editor.enter()


class EditableTable(TableView):
    """A table that opens `box_for(row, column)` over a cell that `is_editable`, by double-click or typing."""

    def __init__(
        self, name: str, is_editable: Callable[[int, int], bool], box_for: Callable[[int, int], TextBox]
    ) -> None:
        super().__init__(name, cells=_EditableCells(is_editable))
        self.cells.setParent(self)
        self.setItemDelegate(_BoxDelegate(self, box_for))
        self.setEditTriggers(Trigger.DoubleClicked | Trigger.EditKeyPressed | Trigger.AnyKeyPressed)

    def event(self, event: QEvent) -> bool:
        """On a cell that can be edited, a letter begins its text, even if it is also a shortcut."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            command = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
            is_text = event.text().isalnum() and not event.modifiers() & command
            if is_text and self.currentIndex().flags() & Qt.ItemFlag.ItemIsEditable:
                event.accept()
                return True
        return super().event(event)
