"""Boxes in which a query is typed."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from knnstudio.data.dataset import Column
from knnstudio.data.editing import typed_text, typed_value
from knnstudio.data.tables.wording import shortened
from knnstudio.engine.errors import InputError
from knnstudio.gui.document import Document
from knnstudio.gui.widgets.basic import TextBox, label, named, tab_after
from knnstudio.study.canvas.query import Query

MOST_TYPED_FEATURES = 100
HINT = "The query's {}. Leave it empty for a missing value."


class QueryFields(QWidget):
    """A labelled box for each feature in use, `across` to a line. `entered` gets each changed query."""

    def __init__(self, document: Document, entered: Callable[[Query], None], across: int = 1) -> None:
        super().__init__()
        self._document, self._entered, self._across = document, entered, across
        self._query = Query(())
        self._columns: dict[int, Column] = {}
        self.boxes: dict[int, TextBox] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)

    def show_query(self, query: Query) -> None:
        study = self._document.study
        columns = {at: study.dataset.features[at] for at in study.features[:MOST_TYPED_FEATURES]}
        if columns != self._columns:
            self._build(columns)
        self._query = query
        values = dict(enumerate(query.values))
        for at, box in self.boxes.items():
            value = values.get(at)
            box.show_text(typed_text(columns[at], math.nan if value is None else value))

    def _build(self, columns: dict[int, Column]) -> None:
        for child in self.findChildren(QWidget):
            child.blockSignals(True)  # what was being typed is for other columns
            child.hide()
            child.deleteLater()
        self._columns, self.boxes = columns, {}
        for index, (at, column) in enumerate(columns.items()):
            self.boxes[at] = box = TextBox(partial(self._enter, at), column.levels)
            box.editingFinished.connect(box.enter)
            box.setPlaceholderText("missing")
            named(box, f"Query's {column.name}", HINT.format(column.name))
            line, place = divmod(index, self._across)
            for side, part in enumerate((label(shortened(column.name, 16), "muted"), box)):
                self._grid.addWidget(part, line, 2 * place + side)
                part.show()
        tab_after(self, self)

    def _enter(self, at: int, text: str) -> None:
        try:
            self._query = self._query.with_value(at, typed_value(self._columns[at], text))
        except InputError as error:
            self._document.refused.emit(str(error))
        else:
            self._entered(self._query)
        self.show_query(self._query)
