"""Typing into the Data tab and the inspector."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from knnstudio.engine.progress import drain
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.data_split import DataSplit, fitted
from knnstudio.study.settings import from_plain, to_plain
from knnstudio.study.study import MapOf
from knnstudio.study.view_state import ViewState
from tests.gui.driver import LEFT, NO_KEYS
from tests.tables import patients, study_of, written

Key = Qt.Key


@pytest.fixture
def page(app, tmp_path):
    app.show(study_of(written(patients(60), tmp_path / "patients.csv")))
    return app.open("rows")


def type_in(app, line, name, text, ending=Key.Key_Return):
    view = app.window.tabs.page.view
    index = view.cells.index(line, view.cells.names.index(name))
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, NO_KEYS, view.visualRect(index).center())
    app.settle()
    view.setFocus()
    for key in [*text, *[ending] * (ending is not None)]:
        QTest.keyClick(app.window.focusWidget(), key)
    app.settle()


def test_a_cell_of_a_sorted_table_is_typed_over_and_undone(app, page):
    before = app.study.dataset
    page.view.sortByColumn(page.view.cells.names.index("age"), Qt.SortOrder.AscendingOrder)
    app.settle()
    type_in(app, 0, "age", "99")
    youngest = before.x[:, 0].argmin()
    assert np.flatnonzero(app.study.dataset.x[:, 0] != before.x[:, 0]).tolist() == [youngest]
    assert page.view.selected_row() == 59 and app.window.inspector.probe.query[0] == 99
    app.key("Ctrl+Z")
    assert app.study.dataset is before


def test_bad_input_is_refused_and_esc_discards(app, page):
    before = app.study
    type_in(app, 2, "age", "12", Key.Key_Escape)
    type_in(app, 2, "fold", "12")
    type_in(app, 2, "age", "nine")
    assert "“age” needs a number" in app.dialog().text() and "“nine”" in app.dialog().text()
    app.dialog().reject()
    assert app.study is before


def test_a_new_class_is_added_only_after_asking(app, page):
    before = app.study
    type_in(app, 2, "outcome", "unsure")
    app.press("Cancel", app.dialog())
    assert app.study is before
    app.activate()
    type_in(app, 2, "outcome", "unsure")
    app.press("Add It", app.dialog())
    assert app.study.dataset.target_text(app.study.dataset.y[2]) == "unsure"


def test_one_enter_ends_an_edit_under_its_suggestions(app, page):
    type_in(app, 2, "site", "=1", None)
    for key in (Key.Key_Down, Key.Key_Return):
        QTest.keyClick(QApplication.activePopupWidget(), key)
    app.settle()
    assert page.view.cells.text(2, page.view.cells.names.index("site")) == "=1+1"
    assert (
        page.view.state() != page.view.State.EditingState and app.document.history.undoText() == "Edit a cell"
    )


def test_a_command_first_enters_the_cell_being_typed(app, page):
    type_in(app, 2, "age", "12", None)
    app.key("Ctrl+1")
    assert app.study.dataset.x[2, 0] == 12


def test_rows_are_added_and_deleted(app, page):
    before = app.study.dataset
    app.document.look(pinned=RowRef(5))
    app.press("Add row")
    np.testing.assert_array_equal(app.study.dataset.x[60], before.x[4])
    assert page.view.selected_row() == 60
    assert page.view.viewport().rect().contains(page.view.visualRect(page.view.currentIndex()))
    app.key("Del")
    app.press("Delete row")
    assert app.study.dataset.row_numbers.tolist() == list(range(1, 60))


@pytest.mark.parametrize("map_of", [MapOf.MEDIANS, MapOf.SHOWN])
def test_a_query_is_typed_in_all_features_whatever_the_canvas_shows(app, page, map_of):
    app.document.set("canvas.map_of", map_of, "Change the map")
    app.document.look(pinned=RowRef(5))
    app.open("explore")
    app.press("Type a query")
    for name, text in {"age": "33.5", "dose": "NA", "<b>R&D": "-1", "site": "South"}.items():
        app.enter(f"Query's {name}", text)
    found, south = app.window.inspector.probe, app.study.dataset.features[3].levels.index("south")
    np.testing.assert_array_equal(found.values, [33.5, np.nan, -1, south])
    np.testing.assert_array_equal(app.canvas.probes["pinned"].place, found.place)
    if map_of is MapOf.MEDIANS:
        knn = fitted(DataSplit.of(app.study), app.study.model)
        expected = drain(knn.predict(found.values[None], app.study.k, probabilities=True))
        np.testing.assert_allclose(found.explanation.votes, expected.probabilities[0])
    view_state = app.document.view_state
    assert from_plain(ViewState, to_plain(view_state)) == view_state
    app.enter("Query's site", "west")
    assert "has no “west”" in app.dialog().text() and app.document.view_state == view_state
    app.dialog().reject()
    assert app.control("Query's site").text() == "south"
