"""A read-only table of named columns, quick at any length."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableView

from knnstudio.gui.widgets.basic import LEFT, RIGHT, figure_text, tip
from knnstudio.study.numbers import Numbers

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# Measuring text is slow, so only the columns that may be in sight get a fitted width.
FITTED_COLUMNS = 40


def cell_text(value: Any, digits: int | None = None) -> str:
    """With `digits`, a value as the data holds it; without, a rounded result."""
    if not isinstance(value, float | np.floating):
        return str(value)
    return "" if math.isnan(value) else f"{value:.{digits}g}" if digits else figure_text(float(value))


class Cells(QAbstractTableModel):
    """`text(row, column)` gives a cell; a column of numbers is set flush right."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self.numeric: list[bool] = []
        self.rows = 0
        self.tipped = False  # for numbers that may be cut short, as names always may
        self.text: Callable[[int, int], str] = lambda *_: ""
        self.role: Callable[[int, int, int], Any] = lambda *_: None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Qt.ItemDataRole.ToolTipRole and (self.tipped or not self.numeric[index.column()]):
            return tip(self.text(index.row(), index.column()))
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(index.column())
        return self.role(index.row(), index.column(), role)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(section)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(self.names[section])
        return self.names[section] if role == Qt.ItemDataRole.DisplayRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return RIGHT if self.numeric[column] else LEFT


class TableView(QTableView):
    def __init__(self, name: str, widest: int = 28) -> None:
        """No name makes a column wider than `widest` digits."""
        super().__init__()
        self._widest = widest
        self.cells = Cells(self)
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def show_numbers(self, numbers: Numbers, digits: int | None = None) -> None:
        rows = len(numbers[0][1]) if numbers else 0
        numeric = [bool(rows) and not isinstance(values[0], str) for _, values in numbers]
        self.show_cells(
            [name for name, _ in numbers], numeric, rows, lambda r, c: cell_text(numbers[c][1][r], digits)
        )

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
            width = max(uncut, min(widest, max(content, metrics.horizontalAdvance(name)))) + margins
            if afresh or width > self.columnWidth(column):
                self.setColumnWidth(column, width)


class SmallTable(TableView):
    """As high as up to `most_rows` rows, if there is room. The first column takes the spare width."""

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
