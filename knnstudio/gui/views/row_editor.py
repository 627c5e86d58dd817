"""Editing the rows in the Data tab."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from knnstudio.data import editing
from knnstudio.data.dataset import Dataset
from knnstudio.data.tables.wording import quoted
from knnstudio.engine.errors import InputError
from knnstudio.gui.document import Document
from knnstudio.gui.widgets import dialogs


class RowEditor:
    """The edits to one row of a `dataset` on show, each an undo step.

    The study may have moved on since it was shown, so the row is found again by its number.
    """

    def __init__(self, document: Document, parent: QWidget, dataset: Dataset, number: int) -> None:
        self._document, self._parent, self._origin, self._number = document, parent, dataset.origin_id, number

    def enter(self, feature: int | None, text: str) -> None:
        """Type into a feature's cell, or for None the target's. A new category may be a slip, so it asks."""

        def typed(dataset: Dataset, row: int) -> Dataset:
            if feature is None:
                return editing.with_target_typed(dataset, row, text)
            return editing.with_feature_typed(dataset, row, feature, text)

        def with_new_level(dataset: Dataset, row: int) -> Dataset:
            return typed(editing.with_level(dataset, feature, text), row)

        def typed_or_ask(dataset: Dataset, row: int) -> Dataset:
            try:
                return typed(dataset, row)
            except editing.UnknownLevelError as error:
                question = f"{error} Add {quoted(text)} as a {'class' if feature is None else 'category'}?"
                add = partial(self._edit, "Edit a cell", with_new_level)
                dialogs.ask(self._parent, question, risky=("&Add It", add))
                return dataset

        self._edit("Edit a cell", typed_or_ask)

    def delete(self) -> None:
        self._edit("Delete a row", editing.without_row)

    def _edit(self, text: str, change: Callable[[Dataset, int], Dataset]) -> None:
        def changed(dataset: Dataset) -> Dataset:
            rows = np.flatnonzero(dataset.row_numbers == self._number)
            if dataset.origin_id is not self._origin or not len(rows):
                raise InputError(f"Row {self._number:,} is no longer in the data.")
            return change(dataset, int(rows[0]))

        self._document.edit_dataset(text, changed)
