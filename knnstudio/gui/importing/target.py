"""The controls for what to predict."""

from functools import partial

from PySide6.QtWidgets import QLabel, QPushButton, QRadioButton, QWidget

from knnstudio.data.tables.roles import MOST_LIKELY_TARGETS, Roles, can_be_either_task, is_classification
from knnstudio.data.tables.wording import counted, shortened
from knnstudio.gui.importing.models import ColumnsModel, Role
from knnstudio.gui.importing.options import narrow_box
from knnstudio.gui.widgets.basic import action, boxed, button, column, label, literal, row


class TargetBar(QWidget):
    """The controls for the target and the task, in step with the roles in a `ColumnsModel`."""

    def __init__(self, columns: ColumnsModel) -> None:
        super().__init__()
        self._columns = columns
        self._task_for: tuple[str, bool] | None = None
        self.box = narrow_box("Target", 24)
        self.box.setPlaceholderText("Type or choose a column")
        self.likely = [self._likely_button(index) for index in range(MOST_LIKELY_TARGETS)]
        question = label("Which column is the target?", "strong")
        self._question = boxed(row(question, *self.likely, None, margins=(8, 5, 5, 5)), "notice")
        self.classification = QRadioButton("C&lassification")
        self.regression = QRadioButton("Re&gression")
        self.summary = label()
        caption = QLabel("&Target to predict")
        caption.setBuddy(self.box)
        choice = row(caption, self.box, self.classification, self.regression, self.summary, None, spacing=10)
        self.setLayout(column(self._question, choice))
        self.box.activated.connect(self._choose)
        columns.modelReset.connect(self._list_columns)
        columns.roles_changed.connect(self._follow_roles)
        self._list_columns()
        self._follow_roles()

    def roles(self) -> Roles | None:
        """None until there is a target."""
        if self._columns.target is None:
            return None
        target = self._columns.columns[self._columns.target].name
        return Roles(target, self._columns.feature_names(), self.classification.isChecked())

    def _likely_button(self, index: int) -> QPushButton:
        keys, choose = f"Alt+{index + 1}", partial(self._choose_likely, index)
        each = button("", f"Predict this column ({keys}).", choose)
        each.addAction(action(each, "", choose, keys))
        return each

    def _choose_likely(self, index: int) -> None:
        preview = self._columns.preview
        assert preview
        self._choose(preview.table.names.index(preview.likely[index]))
        self.box.setFocus()  # so that Enter imports

    def _choose(self, place: int) -> None:
        self._columns.assign([place], Role.TARGET)

    def _list_columns(self) -> None:
        self.box.clear()
        self.box.addItems([column.name for column in self._columns.columns])
        likely = self._columns.preview.likely if self._columns.preview else ()
        self._question.setVisible(bool(likely))
        for index, each in enumerate(self.likely):
            each.setVisible(index < len(likely))
            if index < len(likely):
                each.setText(f"{literal(shortened(likely[index], 16))}  (Alt+{index + 1})")

    def _follow_roles(self) -> None:
        preview, place = self._columns.preview, self._columns.target
        either = preview is not None and place is not None and can_be_either_task(preview.table, place)
        self.classification.setVisible(either)
        self.regression.setVisible(either)
        if not preview or place is None:
            self.summary.clear()
            return
        self.box.setCurrentIndex(place)
        target = self._columns.columns[place]
        if self._task_for != (target.name, either) or not either:
            self._task_for = (target.name, either)
            likely = self.classification if is_classification(preview.table, place) else self.regression
            likely.setChecked(True)
        task = f"{counted(len(target.levels), 'class', 'classes')} " if target.categorical else "Regression "
        summary = f"{'' if either else task}from {counted(len(self._columns.feature_names()), 'feature')}."
        self.summary.setText(summary)
