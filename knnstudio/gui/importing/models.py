"""A previewed table as Qt models: its columns with their types and roles, and its first rows."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QBrush, QFont, QGuiApplication

from knnstudio.data.dataset import Column
from knnstudio.data.tables.ignored_columns import EMPTY
from knnstudio.data.tables.roles import default_features
from knnstudio.gui.importing.jobs import Preview
from knnstudio.gui.widgets.basic import LEFT, RIGHT, tip
from knnstudio.gui.widgets.table_view import ROOT, Index

PREVIEW_ROWS = 100
LONGEST_TEXT = 300
NAME, KIND, ROLE, MISSING_COUNT = range(4)
HEADINGS = ("Column", "Type", "Role", "Missing")

Data = Qt.ItemDataRole


class Role(StrEnum):
    FEATURE = "feature"
    TARGET = "target"
    IGNORED = "ignored"


class ColumnsModel(QAbstractTableModel):
    """One row per column. The user's choices are kept by name, so they outlast reading again."""

    roles_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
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
        self.target = None
        if preview:
            names = preview.table.names
            if self.chosen_target not in names:
                self.chosen_target = None
            target = self.chosen_target or preview.target
            self._aim_at(None if target is None else names.index(target))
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
                self._aim_at(place)
            elif place != self.target:
                self._switched[self.columns[place].name] = role is Role.FEATURE
        self.dataChanged.emit(self.index(0, NAME), self.index(len(self.columns) - 1, ROLE))
        self.roles_changed.emit()

    def look(self, place: int, role: int) -> QFont | QBrush | None:
        """The target is bold and ignored columns are faint, wherever they are shown."""
        if role == Data.FontRole and place == self.target:
            font = QFont()
            font.setBold(True)
            return font
        if role == Data.ForegroundRole and self.role_of(place) is Role.IGNORED:
            return QGuiApplication.palette().placeholderText()
        return None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Data.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return None
        if role == Data.TextAlignmentRole:
            return RIGHT if section == MISSING_COUNT else LEFT
        return HEADINGS[section] if role == Data.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == NAME else flags

    def data(self, index: Index, role: int = Data.DisplayRole) -> Any:
        place, field = index.row(), index.column()
        if role == Data.DisplayRole:
            return self._text(place, field)
        if role == Data.ToolTipRole:
            return tip(self._text(place, field))
        if role == Data.CheckStateRole and field == NAME:
            return Qt.CheckState.Unchecked if self.role_of(place) is Role.IGNORED else Qt.CheckState.Checked
        if role == Data.TextAlignmentRole and field == MISSING_COUNT:
            return RIGHT
        return self.look(place, role)

    def setData(self, index: Index, value: Any, role: int = Data.EditRole) -> bool:
        if role != Data.CheckStateRole:
            return False
        self.assign(
            [index.row()], Role.FEATURE if Qt.CheckState(value) is Qt.CheckState.Checked else Role.IGNORED
        )
        return True

    def _aim_at(self, place: int | None) -> None:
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


class RowsModel(QAbstractTableModel):
    """The first rows, as they were understood."""

    def __init__(self, columns: ColumnsModel) -> None:
        super().__init__(columns)
        self._columns = columns
        columns.modelAboutToBeReset.connect(self.beginResetModel)
        columns.modelReset.connect(self.endResetModel)
        columns.dataChanged.connect(self._restyle)

    def rowCount(self, parent: Index = ROOT) -> int:
        preview = self._columns.preview
        return min(PREVIEW_ROWS, len(preview.table)) if preview and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._columns.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Data.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return str(section + 1) if role == Data.DisplayRole else None
        if section >= len(self._columns.columns):
            return None
        return self._shown(self._columns.columns[section].name, section, role)

    def data(self, index: Index, role: int = Data.DisplayRole) -> Any:
        assert self._columns.preview
        place = index.column()
        value = self._columns.preview.table.values[index.row(), place]
        if role == Data.ForegroundRole and value != value:
            return QGuiApplication.palette().placeholderText()
        return self._shown(self._columns.columns[place].text(value), place, role)

    def _shown(self, text: str, place: int, role: int) -> Any:
        if role == Data.DisplayRole:
            return text[:LONGEST_TEXT]
        if role == Data.ToolTipRole:
            return tip(text[:LONGEST_TEXT])
        if role == Data.TextAlignmentRole:
            return LEFT if self._columns.columns[place].categorical else RIGHT
        return self._columns.look(place, role)

    def _restyle(self) -> None:
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)
