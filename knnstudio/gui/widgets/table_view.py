"""A read-only table of named columns, quick at any length."""

import math
from collections.abc import Callable, Container
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableView

from knnstudio.gui.widgets.basic import LEFT, RIGHT, figure_text, tip
from knnstudio.manual.glossary import explanation
from knnstudio.study.numbers import Numbers

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
ROOT = QModelIndex()
EVERY_COLUMN = range(2**31)
# Measuring text is slow, so only the columns that may be in sight get a fitted width.
FITTED_COLUMNS = 40


def cell_text(value: Any, digits: int | None = None) -> str:
    """With `digits`, a value as the data holds it; without, a rounded result."""
    if not isinstance(value, float | np.floating):
        return str(value)
    return "" if math.isnan(value) else f"{value:.{digits}g}" if digits else figure_text(float(value))


class Cells(QAbstractTableModel):
    """A table model that asks functions for its content. A column of numbers is set flush right.

    `text(row, column)` gives a cell. `role` and `header_role` answer Qt's other item data roles.
    The glossary explains the headers of the columns `term_headers`, and the cells of `term_cells`.
    All others may be users' own names, such as a feature called “weight”.
    """

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self.numeric: list[bool] = []
        self.rows = 0
        self.tipped = False  # for numbers that may be cut short, as names always may
        self.term_headers: Container[int] = ()
        self.term_cells: Container[int] = ()
        self.text: Callable[[int, int], str] = lambda *_: ""
        self.role: Callable[[int, int, int], Any] = lambda *_: None
        self.header_role: Callable[[int, int], Any] = lambda *_: None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role == ItemRole.DisplayRole:
            return self.text(index.row(), index.column())
        if role == ItemRole.ToolTipRole and index.column() in self.term_cells:
            return tip(explanation(self.text(index.row(), index.column()), self.names[index.column()]))
        if role == ItemRole.ToolTipRole and (self.tipped or not self.numeric[index.column()]):
            return tip(self.text(index.row(), index.column()))
        if role == ItemRole.TextAlignmentRole:
            return self._alignment(index.column())
        return self.role(index.row(), index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return str(section + 1) if role == ItemRole.DisplayRole else None
        if section >= len(self.names):
            return None
        if role == ItemRole.TextAlignmentRole:
            return self._alignment(section)
        if role == ItemRole.ToolTipRole:
            name = self.names[section]
            return tip(explanation(name) if section in self.term_headers else name)
        return self.names[section] if role == ItemRole.DisplayRole else self.header_role(section, role)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return RIGHT if self.numeric[column] else LEFT


class TableView(QTableView):
    """A table whose columns fit their content. No name makes a column wider than `widest` digits."""

    slack = 1.0  # more leaves room for bold text

    def __init__(self, name: str, widest: int = 28, cells: Cells | None = None) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._widest = widest
        self.cells = cells or Cells(self)
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # long names often differ only at the end

    def show_numbers(self, numbers: Numbers, digits: int | None = None) -> None:
        rows = len(numbers[0][1]) if numbers else 0
        numeric = [bool(rows) and not isinstance(values[0], str) for _, values in numbers]
        names = [name for name, _ in numbers]
        self.show_cells(names, numeric, rows, lambda row, at: cell_text(numbers[at][1][row], digits))

    def selected_row(self) -> int:
        """The first row, unless another is selected."""
        return next((index.row() for index in self.selectionModel().selectedRows()), 0)

    def show_cells(
        self, names: list[str], numeric: list[bool], rows: int, text: Callable[[int, int], str]
    ) -> None:
        """The scroll position and the selection stay, unless the shape changes."""
        cells = self.cells
        reshaped = (names, rows) != (cells.names, cells.rows)
        if reshaped:
            cells.beginResetModel()
        cells.names, cells.numeric, cells.rows, cells.text = names, numeric, rows, text
        if reshaped:
            cells.endResetModel()
        self._fit(afresh=reshaped)
        self.viewport().update()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit(afresh=True)

    def _fit(self, *, afresh: bool) -> None:
        """Unless `afresh`, columns only widen, so that they keep still while their numbers change."""
        cells, metrics = self.cells, self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 7)
        self.horizontalHeader().setFixedHeight(metrics.height() + 7)
        rows = [*range(min(cells.rows, 25)), *range(cells.rows)[-1:]]
        widest, margins = self._widest * metrics.horizontalAdvance("0"), 32 if self.isSortingEnabled() else 19
        for column, name in enumerate(cells.names[:FITTED_COLUMNS]):
            content = max((metrics.horizontalAdvance(cells.text(row, column)) for row in rows), default=0)
            uncut = content if cells.numeric[column] and not cells.tipped else 0
            wanted = round(self.slack * max(content, metrics.horizontalAdvance(name)))
            width = max(uncut, min(widest, wanted)) + margins
            if afresh or width > self.columnWidth(column):
                self.setColumnWidth(column, width)


class SmallTable(TableView):
    """A table no higher than its rows, or than `most_rows`. The first column takes the spare width."""

    def __init__(self, name: str, most_rows: int, widest: int = 28) -> None:
        self._most_rows = most_rows
        super().__init__(name, widest)
        self._fit(afresh=True)
        self.cells.tipped = True
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.maximumHeight())

    def _fit(self, *, afresh: bool) -> None:
        super()._fit(afresh=afresh)
        if self.cells.names:
            self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        lines = 1 + min(self.cells.rows, self._most_rows)
        self.setMaximumHeight(lines * self.verticalHeader().defaultSectionSize() + 2 * self.frameWidth() + 2)
