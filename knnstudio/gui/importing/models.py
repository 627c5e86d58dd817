"""A previewed table's columns, with their types and roles, as a Qt model."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QBrush, QFont, QGuiApplication

from knnstudio.data.dataset import Column
from knnstudio.data.tables.ignored_columns import EMPTY
from knnstudio.data.tables.roles import default_features
from knnstudio.gui.importing.jobs import Preview
from knnstudio.gui.widgets.table_view import Cells, Index, ItemRole

LONGEST_TEXT = 300
NAME, KIND, ROLE, MISSING_COUNT = range(4)


class Role(StrEnum):
    """What a column is used for."""

    FEATURE = "feature"
    TARGET = "target"
    IGNORED = "ignored"


class ColumnsModel(Cells):
    """A table model with a row for each column. Choices are kept by name, so they outlast reading again."""

    roles_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.names, self.numeric = ["Column", "Type", "Role", "Missing"], [False, False, False, True]
        self.text, self.role, self.tipped = self._text, self._decoration, True
        self.preview: Preview | None = None
        self.columns: tuple[Column, ...] = ()
        self.target: int | None = None
        self.chosen_target: str | None = None
        self._switched: dict[str, bool] = {}
        self._defaults: set[int] = set()

    def show(self, preview: Preview | None) -> None:
        self.beginResetModel()
        self.preview = preview
        self.columns = preview.table.columns if preview else ()
        self.target, self.rows = None, len(self.columns)
        if preview:
            names = preview.table.names
            if self.chosen_target not in names:
                self.chosen_target = None
            target = self.chosen_target or preview.target
            self._set_target(None if target is None else names.index(target))
        self.endResetModel()
        self.roles_changed.emit()

    def role_of(self, place: int) -> Role:
        if place == self.target:
            return Role.TARGET
        column = self.columns[place]
        used = self._switched.get(column.name, place in self._defaults) and column.ignored != EMPTY
        return Role.FEATURE if used else Role.IGNORED

    def feature_names(self) -> tuple[str, ...]:
        return tuple(c.name for place, c in enumerate(self.columns) if self.role_of(place) is Role.FEATURE)

    def assign(self, places: Iterable[int], role: Role) -> None:
        """The target keeps its role until another column takes it."""
        for place in places:
            if role is Role.TARGET:
                self.chosen_target = self.columns[place].name
                self._set_target(place)
            elif place != self.target:
                self._switched[self.columns[place].name] = role is Role.FEATURE
        self.dataChanged.emit(self.index(0, NAME), self.index(len(self.columns) - 1, ROLE))
        self.roles_changed.emit()

    def style(self, place: int, role: int) -> QFont | QBrush | None:
        """The target is bold and ignored columns are faint, wherever they are shown."""
        if role == ItemRole.FontRole and place == self.target:
            font = QFont()
            font.setBold(True)
            return font
        if role == ItemRole.ForegroundRole and self.role_of(place) is Role.IGNORED:
            return QGuiApplication.palette().placeholderText()
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == NAME else flags

    def _decoration(self, place: int, field: int, role: int) -> Any:
        if role == ItemRole.CheckStateRole and field == NAME:
            return Qt.CheckState.Unchecked if self.role_of(place) is Role.IGNORED else Qt.CheckState.Checked
        return self.style(place, role)

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        if role != ItemRole.CheckStateRole:
            return False
        checked = Qt.CheckState(value) is Qt.CheckState.Checked
        self.assign([index.row()], Role.FEATURE if checked else Role.IGNORED)
        return True

    def _set_target(self, place: int | None) -> None:
        assert self.preview
        self.target = place
        self._defaults = set(default_features(self.preview.table, place))

    def _text(self, place: int, field: int) -> str:
        assert self.preview
        column = self.columns[place]
        if field == NAME:
            return column.name[:LONGEST_TEXT]
        if field == KIND:
            return column.kind.capitalize()
        if field == MISSING_COUNT:
            return f"{self.preview.missing[place]:,}" if self.preview.missing[place] else ""
        role = self.role_of(place)
        return f"Ignored: {column.ignored}" if role is Role.IGNORED and column.ignored else role.capitalize()
