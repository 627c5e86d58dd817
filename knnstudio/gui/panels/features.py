"""The list that switches features on and off."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from knnstudio.data.dataset import Column
from knnstudio.engine.errors import InputError
from knnstudio.gui.context import AppContext
from knnstudio.gui.widgets.basic import action, tip
from knnstudio.study.study import Study

VISIBLE_ROWS = 7


class FeatureList(QListWidget):
    """A table's features, each with a check box."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._columns: tuple[Column, ...] = ()
        self._features: tuple[int, ...] = ()
        self.setAccessibleName("Features")
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action(self, "Only This Feature", lambda: self._switch((max(self.currentRow(), 0),))))
        self.addAction(action(self, "All Features", lambda: self._switch(tuple(range(self.count())))))
        self.itemChanged.connect(self._toggle)

    def show_study(self, study: Study) -> None:
        columns = study.dataset.features
        if columns is self._columns and study.features == self._features:
            return
        with QSignalBlocker(self):
            if columns is not self._columns:
                self.clear()
                for column in columns:
                    kind = f"{len(column.levels):,} categories" if column.categorical else "numbers"
                    QListWidgetItem(column.name, self).setToolTip(tip(f"{column.name}: {kind}"))
            on = set(study.features)
            for index in range(self.count()):
                self.item(index).setCheckState(
                    Qt.CheckState.Checked if index in on else Qt.CheckState.Unchecked
                )
        self._columns, self._features = columns, study.features
        self.setFixedHeight(self.sizeHintForRow(0) * min(self.count(), VISIBLE_ROWS) + 2 * self.frameWidth())

    def _toggle(self, item: QListWidgetItem) -> None:
        self._switch(tuple(sorted(set(self._context.study.features) ^ {self.row(item)})))

    def _switch(self, features: tuple[int, ...]) -> None:
        def change(study: Study) -> Study:
            if not features:
                raise InputError("At least one feature must stay on.")
            return study.with_features(features)

        self._features = ()
        self._context.document.edit("Switch features", change)
