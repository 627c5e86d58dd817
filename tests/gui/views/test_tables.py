import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from knnstudio.gui.panels.sidebar import Sidebar
from knnstudio.gui.views.canvas.tools import Tool
from knnstudio.study.canvas.projection import RowRef
from tests.gui.driver import LEFT, NO_KEYS
from tests.gui.fresh import assert_views_are_fresh
from tests.tables import patients, study_of, written


@pytest.fixture
def table(tmp_path):
    return written(patients(), tmp_path / "patients.csv")


@pytest.fixture
def opened(app, table):
    app.show(study_of(table))
    return app


def test_a_table_opens_by_menu_drop_or_paste_and_in_inspect(app, table):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(table))])
    QGuiApplication.clipboard().setText(patients().to_csv(sep="\t", index=False))
    for opening in (
        lambda: (app.key("Ctrl+O"), app.choose_file(table)),
        lambda: app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, NO_KEYS)),
        lambda: app.key("Ctrl+V"),
    ):
        opening()
        QTest.keyClick(app.dialog(), Qt.Key.Key_Return)
        app.settle()
        assert (len(app.study.dataset), app.study.dataset.target, app.explore.pointer.tool) == (
            120,
            "outcome",
            Tool.INSPECT,
        )
        app.key("Ctrl+Z")
        assert app.study.dataset.recipe


def test_a_long_file_name_in_the_notes_fits_the_sidebar(app, tmp_path):
    frame = patients()
    frame.loc[0, "outcome"] = None
    app.show(study_of(written(frame, tmp_path / f"{'patients_' * 12}2024.csv")))
    sidebar = app.window.findChild(Sidebar)
    [notes] = [label for label in sidebar.findChildren(QLabel) if "Left out 1 row" in label.text()]
    assert "2024.csv" in notes.text()
    assert max(map(notes.fontMetrics().horizontalAdvance, notes.text().split())) <= notes.width()


def test_an_unreadable_file_loses_nothing(app, tmp_path):
    before = app.study
    app.window.open(tmp_path / "absent.csv")
    assert "absent.csv" in " ".join(
        label.text() for label in app.dialog().findChildren(type(app.errors.baselines))
    )
    app.dialog().reject()
    assert app.study is before


def test_features_switch_with_the_curves_following_and_drawing_needs_all_of_them_shown(opened):
    features, draw = opened.control("Features"), opened.explore.bar.tools[Tool.DRAW]
    assert opened.study.canvas.axes == () and not draw.isVisible()
    for row in (2, 3):
        features.setCurrentRow(row)
        QTest.keyClick(features, Qt.Key.Key_Space)
    opened.settle()
    assert opened.study.features == opened.study.canvas.axes == (0, 1)
    assert_views_are_fresh(opened)
    opened.key("D")
    opened.click((50, 0))
    assert opened.errors.curves.training_rows == 91


def test_the_axes_and_the_kind_of_map_are_chosen_over_the_canvas(opened):
    opened.pick("Horizontal axis", "site")
    opened.pick("Vertical axis", "<b>R&D")
    assert opened.canvas.plot.axes[1].label.toPlainText().strip() == "<b>R&D"
    assert_views_are_fresh(opened)
    opened.pick("What the map shows", "Slice at the chosen row")
    markers = opened.canvas.picture.scene.training
    opened.click(markers.place[markers.place[:, 1].argmax()])
    assert f"through row {markers.number[markers.place[:, 1].argmax()]}." in opened.canvas.plot.caption.text
    opened.pick("Vertical axis", "outcome (target)")
    assert_views_are_fresh(opened)


def test_selection_is_linked_between_the_sorted_table_and_the_canvas(opened):
    page = opened.open("rows")
    view, age = page.view, page.view.cells.names.index("age")
    header = view.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, NO_KEYS, QPoint(header.sectionViewportPosition(age) + 9, 5))
    opened.settle()
    ages = [int(view.cells.text(row, age)) for row in range(120)]
    assert ages == sorted(patients().age)
    QTest.mouseClick(view.viewport(), LEFT, NO_KEYS, view.visualRect(view.cells.index(2, 0)).center())
    opened.open("explore")
    assert opened.canvas.probes["pinned"].query[0] == opened.window.inspector.probe.query[0] == ages[2]
    opened.document.look(pinned=RowRef(77))
    opened.open("rows")
    assert view.cells.text(view.selectionModel().selectedRows()[0].row(), 0) == "77"


def test_one_click_compares_and_one_more_adopts_the_winner(opened):
    winner = opened.open("compare").comparison.entries[0]
    opened.press("Adopt the winner")
    assert (opened.study.model, opened.study.k) == (winner.model, winner.best_k)
    assert "optimistic" in opened.window.tabs.page.verdict.text()
    opened.open("explore")
    assert any(
        label.text() == "CV (optimistic)"
        for label in opened.errors.findChildren(type(opened.errors.baselines))
    )


def test_results_switch_between_the_folds_and_the_test_rows(opened):
    page = opened.open("results")
    assert page.evaluation.confusion.counts.sum() == 90
    opened.pick("Rows to evaluate on", "Test rows")
    assert page.evaluation.confusion.counts.sum() == 30
    assert [page.models.cells.text(row, 0) for row in range(3)] == ["kNN, k = 5", "Linear", "Majority"]


def test_advice_is_followed_with_one_click(opened):
    opened.press("Keep them together")
    assert opened.study.splitting.group == "patient_id" and not opened.errors.notices.shown


def test_the_comparison_points_out_copies_that_flatter_its_winner(app, tmp_path):
    copied = patients().drop(columns="patient_id").iloc[[*range(120), *range(90)]]
    app.show(study_of(written(copied, tmp_path / "copied.csv")))
    page = app.open("compare")
    app.press("Drop the copies")
    assert len(app.study.dataset) == 120 and not page.advice.shown


def test_the_keyboard_reaches_a_tabs_table_and_the_best_k(opened):
    opened.key("Ctrl+K")
    assert opened.study.k == opened.errors.curves.best_k != 5
    opened.key("Ctrl+4")
    opened.key("Down")
    assert isinstance(opened.document.view_state.pinned, RowRef)


def test_a_test_file_replaces_the_holdout(opened, tmp_path):
    opened.press("Validation")
    opened.press("Use a test file…")
    opened.choose_file(written(patients(33, seed=5), tmp_path / "later.csv"))
    assert (opened.errors.curves.training_rows, opened.canvas.picture.scene.test.total) == (120, 33)
    opened.press("Remove later.csv")
    assert opened.errors.curves.training_rows == 90


def test_new_rows_are_predicted_and_saved(opened, tmp_path):
    opened.key("Ctrl+D")
    opened.choose_file(written(patients(9, seed=5).drop(columns="outcome"), tmp_path / "new.csv"))
    opened.press("Save", opened.dialog())
    opened.choose_file(tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv")
    assert np.array_equal(saved.prediction == ">50K", saved["probability_>50K"] > 0.5) and len(saved) == 9


def test_tables_are_fitted_again_when_presenting_enlarges_their_text(app):
    table = app.open("results").models
    app.key("F5")
    app.window.resize(1280, 720)  # the offscreen screen is narrower
    app.settle()
    assert table.columnWidth(2) > table.fontMetrics().horizontalAdvance("Balanced error")
    assert table.rowHeight(0) > table.fontMetrics().height() and not table.verticalScrollBar().maximum()
    assert not app.open("compare").ranking.horizontalScrollBar().maximum()


def test_the_inspector_keeps_room_for_names_and_sets_a_row_beside_another(app, tmp_path):
    long_levels = patients().assign(ward=lambda rows: np.where(rows.index % 2, "east " * 9, "west " * 9))
    app.show(study_of(written(long_levels, tmp_path / "wards.csv")))
    row = app.canvas.picture.scene.training.ref(0)
    app.document.look(pinned=row)
    app.settle()
    table, found = app.window.inspector.features, app.window.inspector.probe
    assert table.columnWidth(0) > 60 and table.horizontalHeader().length() <= table.viewport().width()
    assert found.row_numbers[0] == row.number and table.cells.names[2] == f"#{found.row_numbers[1]}"
