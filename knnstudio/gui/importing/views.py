"""The two tables of the import dialog."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from knnstudio.data.dataset import Kind
from knnstudio.gui.importing.models import (
    KIND,
    MISSING_COUNT,
    NAME,
    ROLE,
    ColumnsModel,
    Role,
    RowsModel,
)
from knnstudio.gui.widgets.table_view import FITTED_COLUMNS, Index

ARROW_WIDTH = 16


class _Grid(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

    def width_of(self, text: str) -> int:
        """Room for the text in bold, with its margins."""
        return round(1.15 * self.fontMetrics().horizontalAdvance(text)) + ARROW_WIDTH


class RowsView(_Grid):
    def __init__(self, model: RowsModel) -> None:
        super().__init__("First rows")
        self.setModel(model)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        model.modelReset.connect(self._fit_columns)

    def reveal(self, column: QModelIndex) -> None:
        self.scrollTo(self.model().index(max(0, self.rowAt(0)), column.row()))

    def _fit_columns(self) -> None:
        model = self.model()
        for place in range(min(FITTED_COLUMNS, model.columnCount())):
            texts = [model.index(row, place).data() for row in range(min(20, model.rowCount()))]
            widest = max(map(self.width_of, [model.headerData(place, Qt.Orientation.Horizontal), *texts]))
            self.setColumnWidth(place, min(widest, self.width_of("n" * 22)))


class _MenuArrow(QStyledItemDelegate):
    """Marks the cells that open a menu."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        arrow = QStyleOptionViewItem(option)
        arrow.rect = option.rect.adjusted(option.rect.width() - ARROW_WIDTH, 0, -ARROW_WIDTH // 3, 0)
        option.widget.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorArrowDown, arrow, painter)


class ColumnsView(_Grid):
    """A click or Space on a type or a role opens a menu, which applies to all the selected columns."""

    kind_chosen = Signal(object, object)  # column names, and their Kind or None to detect it

    def __init__(self, model: ColumnsModel) -> None:
        super().__init__("Columns")
        self._model = model
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for field, text in ((KIND, "Category  "), (ROLE, "Ignored: row number"), (MISSING_COUNT, "Missing")):
            self.setColumnWidth(field, self.width_of(text))
        for field in (KIND, ROLE):
            self.setItemDelegateForColumn(field, _MenuArrow(self))
        self.clicked.connect(self._open_cell_menu)

    @property
    def roomy_width(self) -> int:
        return self.width_of("n" * 17) + sum(map(self.columnWidth, (KIND, ROLE, MISSING_COUNT)))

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
        spans = self.selectionModel().selection()
        rows = {
            row for at in range(spans.count()) for row in range(spans.at(at).top(), spans.at(at).bottom() + 1)
        }
        return sorted(rows) or [self.currentIndex().row()]

    def _open_cell_menu(self, index: QModelIndex) -> None:
        if index.column() in (KIND, ROLE):
            self._open_menu(
                (index.column(),), self.viewport().mapToGlobal(self.visualRect(index).bottomLeft())
            )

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
