"""The two tables of the import dialog."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from knnstudio.data.dataset import Kind
from knnstudio.gui.importing.models import KIND, LONGEST_TEXT, MISSING_COUNT, NAME, ROLE, ColumnsModel, Role
from knnstudio.gui.widgets.table_view import Index, ItemRole, TableView

PREVIEW_ROWS = 100
ARROW_WIDTH = 16
BOLD_WIDTH = 1.15


class RowsView(TableView):
    """The table's first rows, as they were understood."""

    slack = BOLD_WIDTH

    def __init__(self, columns: ColumnsModel) -> None:
        super().__init__("First rows", widest=25)
        self._columns, self._values = columns, np.empty((0, 0))
        self.cells.role, self.cells.header_role, self.cells.tipped = self._style, columns.style, True
        self.setShowGrid(True)
        self.setAlternatingRowColors(True)
        self.setCornerButtonEnabled(False)
        self.setSelectionBehavior(TableView.SelectionBehavior.SelectItems)
        self.verticalHeader().show()
        columns.modelAboutToBeReset.connect(lambda: self.show_numbers([]))
        columns.modelReset.connect(self._fill)
        for part in (self, self.horizontalHeader()):
            columns.roles_changed.connect(part.viewport().update)

    def reveal(self, column: QModelIndex) -> None:
        self.scrollTo(self.cells.index(max(0, self.rowAt(0)), column.row()))

    def _fill(self) -> None:
        if preview := self._columns.preview:
            columns, self._values = preview.table.columns, preview.table.values[:PREVIEW_ROWS]
            self.show_cells(
                [column.name[:LONGEST_TEXT] for column in columns],
                [not column.categorical for column in columns],
                len(self._values),
                lambda row, at: columns[at].text(self._values[row, at])[:LONGEST_TEXT],
            )

    def _style(self, row: int, at: int, role: int) -> object:
        if role == ItemRole.ForegroundRole and np.isnan(self._values[row, at]):
            return self.palette().placeholderText()
        return self._columns.style(at, role)


class _MenuArrow(QStyledItemDelegate):
    """Marks the cells that open a menu."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        arrow = QStyleOptionViewItem(option)
        arrow.rect = option.rect.adjusted(option.rect.width() - ARROW_WIDTH, 0, -ARROW_WIDTH // 3, 0)
        option.widget.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorArrowDown, arrow, painter)


class ColumnsView(TableView):
    """The list of columns. A click or Space on a type or a role opens a menu for all the selected ones."""

    kind_chosen = Signal(object, object)  # column names, and their Kind or None to detect it

    def __init__(self, model: ColumnsModel) -> None:
        super().__init__("Columns", cells=model)
        self._model = model
        self.setAlternatingRowColors(True)
        self.setSelectionMode(TableView.SelectionMode.ExtendedSelection)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self._fit(afresh=True)
        for field in (KIND, ROLE):
            self.setItemDelegateForColumn(field, _MenuArrow(self))
        self.clicked.connect(self._open_cell_menu)

    @property
    def roomy_width(self) -> int:
        return self._width_of("n" * 17) + sum(map(self.columnWidth, (KIND, ROLE, MISSING_COUNT)))

    def _width_of(self, text: str) -> int:
        return round(BOLD_WIDTH * self.fontMetrics().horizontalAdvance(text)) + ARROW_WIDTH

    def _fit(self, *, afresh: bool) -> None:
        super()._fit(afresh=afresh)
        for field, text in ((KIND, "Category  "), (ROLE, "Ignored: row number"), (MISSING_COUNT, "Missing")):
            self.setColumnWidth(field, self._width_of(text))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = self.currentIndex()
        if event.key() not in (Qt.Key.Key_Space, Qt.Key.Key_F2) or not current.isValid():
            super().keyPressEvent(event)
        elif current.column() in (KIND, ROLE):
            self._open_cell_menu(current)
        else:
            is_on = self._model.role_of(current.row()) is Role.FEATURE
            self._model.assign(self._selected(), Role.IGNORED if is_on else Role.FEATURE)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.currentIndex().isValid():
            self._open_menu((ROLE, KIND), event.globalPos())

    def _selected(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return sorted(rows) or [self.currentIndex().row()]

    def _open_cell_menu(self, index: QModelIndex) -> None:
        if index.column() in (KIND, ROLE):
            below = self.viewport().mapToGlobal(self.visualRect(index).bottomLeft())
            self._open_menu((index.column(),), below)

    def _open_menu(self, fields: tuple[int, ...], where: QPoint) -> None:
        places = self._selected()
        names = [self._model.columns[place].name for place in places]
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._model.modelAboutToBeReset.connect(menu.close)
        if ROLE in fields:
            for role in Role:
                action = menu.addAction(f"&{role.capitalize()}", partial(self._model.assign, places, role))
                action.setEnabled(len(places) == 1 if role is Role.TARGET else places != [self._model.target])
            menu.addSeparator()
        if KIND in fields:
            for kind in Kind:
                menu.addAction(f"&{kind.capitalize()}", partial(self.kind_chosen.emit, names, kind))
            menu.addAction("Detect t&ype", partial(self.kind_chosen.emit, names, None))
        menu.popup(where)
