"""The Data tab: every row, sortable and editable, with its selection linked to the canvas."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, Qt, QTimer
from PySide6.QtGui import QColor

from knnstudio.data.editing import MOST_EDITED_CELLS, typed_text, with_row_like
from knnstudio.engine.arrays import Array
from knnstudio.gui.context import AppContext
from knnstudio.gui.views.page import Page
from knnstudio.gui.views.row_editor import RowEditor
from knnstudio.gui.widgets.basic import TextBox, action, button, column, label, row
from knnstudio.gui.widgets.editable_table import EditableTable
from knnstudio.study.analyses.row_table import (
    FIRST_FEATURE_COLUMN,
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
        self.view = EditableTable("Data", self._is_editable, self._box_for)
        self.view.setAlternatingRowColors(True)
        self.view.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.view.setSortingEnabled(True)
        self.view.horizontalHeader().sortIndicatorChanged.connect(lambda *_: self._sort(self._latest))
        self.view.selectionModel().selectionChanged.connect(self._pin)
        self.view.cells.role = self._colour
        self.view.cells.term_headers = (*range(TARGET_COLUMN), *PREDICTION_COLUMNS)
        self._note = label(MEANING, "muted", wrap=True)
        self._add = button("Add row", "Add a copy of the selected row, to type over.", self._add_row)
        self._delete = button("Delete row", "Delete the selected row (Delete).", self._delete_row)
        by_key = action(self.view, "Delete Row", self._delete.click, "Del")
        by_key.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.view.addAction(by_key)
        self._hint = label("", "muted", wrap=True)
        tools = row(self._add, self._delete, self._hint, stretch=self._hint)
        self.setLayout(column(tools, self.view, self._note, margins=8))

    @property
    def sample_note(self) -> str:
        return self.table.sample_note if self.table else ""

    def refresh(self) -> None:
        self._predicting.request(row_table, ValidationSetup.of(self.context.study), self.context.study.k)
        self._add.setEnabled(self._is_small)
        too_large = f"Tables of more than {MOST_EDITED_CELLS:,} cells can't be edited here."
        self._hint.setText("Double-click a feature or a target to edit it." if self._is_small else too_large)
        self._select()

    def tables(self) -> dict[str, Callable[[], Numbers]]:
        return {"predictions": self.table.numbers} if self.table else {}

    @property
    def _is_small(self) -> bool:
        return self.context.study.dataset.x.size <= MOST_EDITED_CELLS

    def _is_editable(self, line: int, at: int) -> bool:
        """The target and the features can be edited, though not in a test file's rows."""
        if not (self.table and self._is_small and line < len(self._order)):
            return False
        dataset = self.table.dataset
        is_data = at == TARGET_COLUMN or 0 <= at - FIRST_FEATURE_COLUMN < len(dataset.features)
        return is_data and bool(self._order[line] < len(dataset))

    def _editor(self, line: int) -> RowEditor:
        assert self.table
        number = self.table.ref(int(self._order[line])).number
        return RowEditor(self.context.document, self.window(), self.table.dataset, number)

    def _box_for(self, line: int, at: int) -> TextBox:
        assert self.table
        feature, cells = None if at == TARGET_COLUMN else at - FIRST_FEATURE_COLUMN, self.table.columns[at]
        box = TextBox(partial(self._editor(line).enter, feature), cells.levels)
        box.show_text(typed_text(cells, self.table.values[at][self._order[line]]))
        return box

    def _add_row(self) -> None:
        document = self.context.document
        pinned, numbers = document.view_state.pinned, document.study.dataset.row_numbers
        number = pinned.number if isinstance(pinned, RowRef) and not pinned.in_test_set else 0
        like = int(np.append(-1, np.flatnonzero(numbers == number))[-1])
        document.edit_dataset("Add a row", lambda dataset: with_row_like(dataset, like))
        ref = RowRef(int(document.study.dataset.row_numbers[-1]))
        document.look(pinned=ref, row=ref)
        self.view.setFocus()

    def _delete_row(self) -> None:
        """The selection moves on to the next row, or else back."""
        assert self.table
        line, document = self.view.selected_row(), self.context.document
        beside = [*self._order[line + 1 : line + 2], *self._order[:line][-1:]]
        ref = self.table.ref(int(beside[0])) if beside else None
        self._editor(line).delete()
        document.look(pinned=ref, row=ref)

    def _fail(self, message: str) -> None:
        self._sorting.cancel()
        self.table = self._latest = None
        self.view.show_numbers([])
        self._select()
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
        self._delete.setEnabled(False)
        if index is None:
            self.view.clearSelection()
        else:
            row = int(np.argmax(self._order == index))
            if not self.view.selectionModel().isRowSelected(row):
                at = max(self.view.currentIndex().column(), self.view.columnAt(0), TARGET_COLUMN)
                self.view.setCurrentIndex(self.view.cells.index(row, at))
                # A scroll bar may yet appear, and cover a row that has just been added.
                QTimer.singleShot(0, self, lambda: self.view.scrollTo(self.view.currentIndex()))
            self._delete.setEnabled(self._is_editable(row, TARGET_COLUMN))
        self._selecting = False

    def _pin(self, selected: QItemSelection) -> None:
        if self.table and not self._selecting and not selected.isEmpty():
            ref = self.table.ref(int(self._order[selected.first().top()]))
            self.context.document.look(pinned=ref, row=ref)
