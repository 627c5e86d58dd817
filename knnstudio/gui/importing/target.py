"""The controls for what to predict."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLabel, QPushButton, QRadioButton, QWidget

from knnstudio.data.tables.roles import MOST_LIKELY_TARGETS, Roles, can_be_either_task, is_classification
from knnstudio.data.tables.wording import counted, shortened
from knnstudio.gui.importing.models import ColumnsModel, Role
from knnstudio.gui.widgets.basic import action, boxed, button, column, label, literal, row

PROMPT = "Type or choose a column"
# After such a pause, a key starts a new name.
PAUSE_MILLISECONDS = 1500


class TargetBox(QComboBox):
    """A list of columns that is searched by typing. Unlike Qt's own search, a mistyped name chooses none."""

    def __init__(self) -> None:
        policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        super().__init__(sizeAdjustPolicy=policy, minimumContentsLength=24, placeholderText=PROMPT)
        self.setAccessibleName("Target")
        self._typed, self._typed_at = "", 0

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.timestamp() - self._typed_at > PAUSE_MILLISECONDS:
            self._typed = ""
        if event.key() == Qt.Key.Key_Backspace:
            self._typed = self._typed[:-1]
        elif event.text().isprintable() and (self._typed + event.text()).strip() != self._typed.strip():
            self._typed += event.text()
        elif event.text() == " " and self._typed:
            self._typed += " "
        else:
            super().keyPressEvent(event)
            return
        self._typed_at, flag = event.timestamp(), Qt.MatchFlag
        ways = flag.MatchFixedString, flag.MatchStartsWith, flag.MatchContains
        found = (self.findText(self._typed, way) for way in ways if self._typed)
        self.setPlaceholderText(f"No column has “{self._typed}”" if self._typed else PROMPT)
        self.setCurrentIndex(next((index for index in found if index >= 0), -1))
        if self.currentIndex() >= 0:
            self.activated.emit(self.currentIndex())


class TargetBar(QWidget):
    """The controls for the target and the task, in step with the roles in a `ColumnsModel`."""

    def __init__(self, columns: ColumnsModel) -> None:
        super().__init__()
        self._columns = columns
        self._task_for: tuple[str, bool] | None = None
        self.box = TargetBox()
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
        if self._columns.target is None or self.box.currentIndex() < 0:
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
