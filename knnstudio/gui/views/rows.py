"""The Data tab: every row, sortable, with its selection linked to the canvas."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, Qt
from PySide6.QtGui import QColor

from knnstudio.engine.arrays import Array
from knnstudio.gui.context import AppContext
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import column, label
from knnstudio.gui.widgets.table_view import TableView
from knnstudio.study.analyses.row_table import (
    PREDICTION_COLUMNS,
    TARGET_COLUMN,
    RowTable,
    row_table,
    sorted_rows,
)
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.numbers import Numbers

MEANING = (
    "prediction: by the model of all training rows. cv_prediction: by the fold's model, which didn't see it."
)


class RowsPage(Page):
    """A page with a sortable table of every row and its predictions."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.table: RowTable | None = None
        self._latest: RowTable | None = None
        self._order: Array = np.empty(0, int)
        self._selecting = False
        self._predicting = self.channel("Predicting every row").on(drawable=self._sort, failed=self._fail)
        self._sorting = self.channel("Sorting", canvas=True).on(drawable=self._show)
        self.view = TableView("Data")
        self.view.setAlternatingRowColors(True)
        self.view.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.view.setSortingEnabled(True)
        self.view.horizontalHeader().sortIndicatorChanged.connect(lambda *_: self._sort(self._latest))
        self.view.selectionModel().selectionChanged.connect(self._pin)
        self.view.cells.role = self._colour
        self.view.cells.term_headers = (*range(TARGET_COLUMN), *PREDICTION_COLUMNS)
        self._note = label(MEANING, "muted", wrap=True)
        self.setLayout(column(self.view, self._note, margins=8))

    @property
    def sample_note(self) -> str:
        return self.table.sample_note if self.table else ""

    def refresh(self) -> None:
        self._predicting.request(row_table, ValidationSetup.of(self.context.study), self.context.study.k)
        self._select()

    def tables(self) -> dict[str, Callable[[], Numbers]]:
        return {"predictions": self.table.numbers} if self.table else {}

    def _fail(self, message: str) -> None:
        self._sorting.cancel()
        self.table = self._latest = None
        self.view.show_numbers([])
        self._note.setText(message)

    def _sort(self, table: RowTable | None) -> None:
        self._latest, header = table, self.view.horizontalHeader()
        if table is not None:
            by = header.sortIndicatorSection()
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            sort_column = by if 0 <= by < len(table.columns) else None
            self._sorting.request(sorted_rows, table, sort_column, descending)

    def _show(self, ordered: tuple[RowTable, Array]) -> None:
        self.table, self._order = table, order = ordered

        def text(row: int, at: int) -> str:
            value = table.values[at][order[row]]
            as_text = table.dataset.target_text if at in PREDICTION_COLUMNS else table.columns[at].text
            return "" if np.isnan(value) else as_text(value)

        names, numeric = [c.name for c in table.columns], [not c.categorical for c in table.columns]
        self.view.show_cells(names, numeric, len(table), text)
        self._note.setText(f"{MEANING}{' Red is wrong.' * bool(table.dataset.classes)} {table.sample_note}")
        self._select()

    def _colour(self, row: int, at: int, role: int) -> Any:
        is_class = at in PREDICTION_COLUMNS and self.table and self.table.dataset.classes
        if role == Qt.ItemDataRole.ForegroundRole and self.table and is_class:
            values, index = self.table.values, self._order[row]
            if values[at][index] != values[TARGET_COLUMN][index]:
                return QColor(self.context.appearance.theme.wrong)
        return None

    def _select(self) -> None:
        pinned = self.context.document.view_state.pinned
        index = self.table.index_of(pinned) if self.table and isinstance(pinned, RowRef) else None
        self._selecting = True
        if index is None:
            self.view.clearSelection()
        else:
            row = int(np.argmax(self._order == index))
            if not self.view.selectionModel().isRowSelected(row):
                self.view.setCurrentIndex(self.view.cells.index(row, max(self.view.columnAt(0), 0)))
        self._selecting = False

    def _pin(self, selected: QItemSelection) -> None:
        if self.table and not self._selecting and not selected.isEmpty():
            ref = self.table.ref(int(self._order[selected.first().top()]))
            self.context.document.look(pinned=ref, row=ref)
