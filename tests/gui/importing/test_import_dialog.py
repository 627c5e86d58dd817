import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QWidget

from knnstudio.data.tables.table import Pasted
from knnstudio.gui.importing.dialog import ImportDialog
from knnstudio.gui.importing.models import KIND, NAME, ROLE
from knnstudio.gui.tasks.worker import Worker

TABLE = Pasted(
    "id\tsize\tzone\tlabel\n" + "".join(f"{r}\t{r / 2}\t{r % 3}\t{'ab'[r % 2]}\n" for r in range(12))
)
Key = Qt.Key


class User:
    """Works an import dialog with keys and clicks."""

    def __init__(self, qtbot, worker, parent):
        self.qtbot, self.worker, self.parent = qtbot, worker, parent

    def open(self, source):
        self.dialog = ImportDialog(self.worker, source, self.parent)
        self.dialog.open()
        self.wait()
        return self.dialog

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.worker.busy, timeout=20_000)

    def press(self, key):
        self.qtbot.keyClick(self.dialog.focusWidget(), key)
        self.wait()

    def pick(self, box, text):
        box.setFocus()
        steps = box.findText(text) - box.currentIndex()
        for _ in range(abs(steps)):
            self.press(Key.Key_Down if steps > 0 else Key.Key_Up)

    def click_cell(self, row, field, menu_key=None):
        view = self.dialog.columns_view
        centre = view.visualRect(view.model().index(row, field)).center()
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=centre)
        if menu_key:
            self.qtbot.keyClick(QApplication.activePopupWidget(), menu_key)
            self.wait()

    def shown(self, field):
        model = self.dialog.columns
        return [model.index(row, field).data() for row in range(model.rowCount())]

    def enter(self):
        with self.qtbot.waitSignal(self.dialog.imported) as imported:
            self.press(Key.Key_Return)
        return imported.args


@pytest.fixture
def user(qtbot):
    worker, parent = Worker(), QWidget()
    qtbot.addWidget(parent)
    yield User(qtbot, worker, parent)
    assert worker.shut_down(5)


def test_enter_imports_the_defaults_and_releases_the_channel(user):
    dialog = user.open(TABLE)
    assert dialog.heading.text() == "Pasted table: 12 rows, 4 columns"
    assert dialog.options.separator.box.currentText() == "Tab (detected)"
    assert user.shown(ROLE) == ["Ignored: ID", "Feature", "Feature", "Target"]
    assert dialog.rows_view.model().index(3, 1).data() == "1.5"
    assert not dialog.target.regression.isVisible()
    dataset, active = user.enter()
    assert (dataset.target, dataset.classes, active) == ("label", ("a", "b"), (0, 1))
    assert user.worker.channels == []


def test_a_numeric_target_with_few_values_offers_both_tasks(user, qtbot):
    dialog = user.open(TABLE)
    user.pick(dialog.target.box, "zone")
    assert dialog.target.classification.isVisible() and dialog.target.classification.isChecked()
    qtbot.keyClick(dialog.target.regression, Key.Key_Space)
    dataset, _ = user.enter()
    assert (dataset.target, dataset.classes) == ("zone", ())
    assert [feature.name for feature in dataset.features] == ["size", "label"]


def test_types_and_roles_can_be_changed_and_outlast_reading_again(user):
    user.open(TABLE)
    user.click_cell(0, ROLE, Key.Key_F)
    user.click_cell(1, NAME)
    user.press(Key.Key_Space)
    user.click_cell(2, KIND, Key.Key_C)
    assert user.shown(KIND) == ["Number", "Number", "Category", "Category"]
    assert user.shown(ROLE) == ["Feature", "Ignored", "Feature", "Target"]
    dataset, active = user.enter()
    assert (active, dataset.features[2].levels) == ((0, 2), ("0", "1", "2"))


def test_a_reading_error_shows_in_place_and_an_option_cures_it(user):
    dialog = user.open(Pasted("x;label\n1,234;a\n5,678;b\n"))
    assert dialog.error.isVisible() and "line 2" in dialog.error.text()
    assert not dialog.import_button.isEnabled()
    user.pick(dialog.options.decimal.box, "Comma")
    assert not dialog.error.isVisible()
    assert user.enter()[0].x[:, 0].tolist() == [1.234, 5.678]


def test_a_corrected_file_can_be_read_again(user, qtbot, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n")
    dialog = user.open(tmp_path / "t.csv")
    (tmp_path / "t.csv").write_text("x,y\n1,2\n")
    qtbot.mouseClick(dialog.retry_button, Qt.MouseButton.LeftButton)
    user.wait()
    assert user.shown(NAME) == ["x", "y"]


def test_impossible_roles_leave_the_preview_open(user, qtbot):
    dialog = user.open(TABLE)
    user.click_cell(1, NAME)
    qtbot.keyClick(dialog.columns_view, Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    user.press(Key.Key_Space)
    user.press(Key.Key_Return)
    assert dialog.error.text() == "Choose at least one feature."
    assert user.shown(ROLE) == ["Ignored: ID", "Ignored", "Ignored", "Target"]


def test_another_sheet_can_be_chosen_when_the_first_is_unreadable(user, tmp_path):
    book = openpyxl.Workbook()
    for sheet, value in ((book.active, "inf"), (book.create_sheet("Good"), 5)):
        sheet.append(["x", "y"])
        sheet.append([value, 2])
    book.save(tmp_path / "book.xlsx")
    dialog = user.open(tmp_path / "book.xlsx")
    assert "infinite" in dialog.error.text()
    assert not dialog.options.separator.isVisible()
    user.pick(dialog.options.sheet.box, "Good")
    assert user.enter()[0].x.tolist() == [[5]]


def test_escape_cancels_the_reading(user, qtbot):
    dialog = ImportDialog(user.worker, TABLE, user.parent)
    dialog.open()
    assert dialog.progress.isVisible() and not dialog.import_button.isEnabled()
    with qtbot.waitSignal(dialog.rejected):
        qtbot.keyClick(dialog, Key.Key_Escape)
    assert user.worker.channels == []


def test_users_text_is_never_markup(user):
    dialog = user.open(Pasted("<b>x,R&D\n1,<=50K\n2,>50K\n<i>,>50K\n4,<=50K\n"))
    tips = [dialog.columns.index(0, NAME), dialog.rows_view.model().index(0, 1)]
    shown = [QTextDocumentFragment.fromHtml(i.data(Qt.ItemDataRole.ToolTipRole)).toPlainText() for i in tips]
    assert shown == ["<b>x", "<=50K"]
    assert "“<i>” on line 4" in dialog.notes.toPlainText()
    assert dialog.error.textFormat() == dialog.heading.textFormat() == Qt.TextFormat.PlainText


def test_a_wide_table_needs_no_more_widgets_or_room(user):
    few = len(user.open(TABLE).findChildren(QWidget))
    dialog = user.open(Pasted((",".join(["0.5"] * 5000) + "\n") * 3))
    assert dialog.columns.rowCount() == 5000
    assert len(dialog.findChildren(QWidget)) == few
    assert dialog.width() <= 1280 and dialog.height() <= 680


SEATS = Pasted(
    "Sales,CompPrice,Price,Age\n" + "".join(f"{r / 3},{r % 5},{r % 7},{r % 4}\n" for r in range(12))
)


def test_enter_does_not_accept_an_unsure_target(user):
    dialog = user.open(SEATS)
    user.press(Key.Key_Return)
    user.press(Key.Key_Return)
    assert dialog.isVisible() and "Choose the target" in dialog.error.text()
    assert user.shown(ROLE) == ["Feature"] * 4 and dialog.target.box.currentIndex() == -1


@pytest.mark.parametrize("way", ["typing", "key", "click"])
def test_an_unsure_target_takes_one_gesture_and_enter(user, qtbot, way):
    dialog = user.open(SEATS)
    assert [b.text().split()[0] for b in dialog.target.likely if b.isVisible()] == ["Price", "Sales", "Age"]
    if way == "typing":
        qtbot.keyClicks(dialog.focusWidget(), "sa")
    elif way == "key":
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        qtbot.keyClick(dialog.focusWidget(), Key.Key_2, Qt.KeyboardModifier.AltModifier)
    else:
        qtbot.mouseClick(dialog.target.likely[1], Qt.MouseButton.LeftButton)
    dataset, active = user.enter()
    assert (dataset.target, active) == ("Sales", (0, 1, 2))


def test_a_mistyped_target_chooses_no_column(user, qtbot):
    dialog = user.open(SEATS)
    qtbot.keyClicks(dialog.target.box, "sax")
    user.press(Key.Key_Return)
    assert dialog.isVisible() and "Choose the target" in dialog.error.text()
    qtbot.keyClick(dialog.target.box, Key.Key_Backspace)
    assert user.enter()[0].target == "Sales"


def test_reading_a_table_again_starts_from_the_target_that_was_chosen(app, qtbot):
    app.window.tables.open(SEATS)
    qtbot.keyClicks(app.dialog().target.box, "sa")
    app.press("Import", app.dialog())
    app.press("Target and columns…")
    assert app.dialog().target.box.currentText() == "Sales"
    app.press("Cancel", app.dialog())
