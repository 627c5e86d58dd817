from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from knnstudio.engine.metrics.definitions import Euclidean, Mahalanobis, Manhattan
from knnstudio.gui.views.canvas.tools import Tool
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.study import Overlay
from tests import reference
from tests.gui.driver import RIGHT
from tests.gui.fresh import assert_views_are_fresh


def place_of(app, row):
    return app.study.dataset.x[row]


def lonely_row(app):
    x = app.study.dataset.x
    return int(np.sort(np.linalg.norm(x[:, None] - x, axis=2), axis=1)[:, 1].argmax())


def test_it_opens_on_a_finished_picture_at_the_screens_resolution(app):
    found, plot = app.canvas.picture.map, app.canvas.plot
    assert found.value.shape == (round(plot.view.height()), round(plot.view.width()))
    assert app.explore.pointer.tool is Tool.DRAW
    assert_views_are_fresh(app)


def test_the_screen_shows_the_class_that_the_rules_give(app):
    screen, theme = app.canvas.plot.viewport().grab().toImage(), app.context.appearance.theme
    sample = app.canvas.picture.scene.spec.split.sample(app.study.dataset.x, app.study.dataset.y)
    tints = [theme.wash(theme.class_colour(c), 0.5).rgb() for c in range(2)]
    places = app.canvas.plot.grid().coarser(25).centres()
    colours = np.array([QColor(screen.pixel(app.pixel(place))).rgb() for place in places])
    expected = np.take(tints, reference.predict(sample, places, [15], app.study.model)[:, 0])
    bare = np.isin(colours, tints)  # not under a marker or the boundary
    assert bare.mean() > 0.8
    assert (colours == expected)[bare].all()


def test_click_adds_drag_moves_and_right_click_deletes_without_moving_the_view(app):
    grid, original = app.canvas.plot.grid(), app.study
    corner = np.array([grid.left, grid.bottom]) + 30 * np.array(grid.cell)
    app.key("2")
    app.click(corner)
    assert (len(app.study.dataset), app.study.dataset.y[-1]) == (201, 1)
    assert place_of(app, -1) == pytest.approx(corner, abs=grid.cell[0])
    app.drag(corner, corner + 0.3, corner + 0.6)
    assert len(app.study.dataset) == 201
    assert place_of(app, -1) == pytest.approx(corner + 0.6, abs=grid.cell[0])
    assert_views_are_fresh(app)
    app.click(place_of(app, -1), RIGHT)
    assert np.array_equal(app.study.dataset.x, original.dataset.x)
    assert app.canvas.plot.grid() == grid
    assert app.document.history.count() == 3
    for _ in range(3):
        app.key("Ctrl+Z")
    assert app.study == original


def test_a_spray_or_an_eraser_stroke_is_one_undo_step(app):
    original = app.study
    app.key("S")
    app.drag(*[(x, 0) for x in np.linspace(-1, 1, 12)])
    sprayed = len(app.study.dataset)
    app.key("E")
    app.drag((-1, 0), (1, 0))
    x = app.study.dataset.x
    assert sprayed > 205
    assert not ((np.abs(x[:, 0]) < 1) & (np.abs(x[:, 1]) < 20 * app.canvas.plot.grid().cell[1])).any()
    app.key("Ctrl+Z")
    assert len(app.study.dataset) == sprayed
    app.key("Ctrl+Z")
    assert app.study == original


def test_classes_are_added_and_renamed_and_their_names_stay_text(app):
    app.press("Add Class")
    app.click((0, 0))
    app.key("F2")
    app.dialog().setTextValue("<=50K R&D")
    app.dialog().accept()
    app.settle()
    assert (app.study.dataset.classes, app.study.dataset.y[-1]) == (("A", "B", "<=50K R&D"), 2)
    assert [key.text for key in app.canvas.plot.legend.keys[:3]] == ["A", "B", "<=50K R&D"]
    app.key("F2")
    app.dialog().setTextValue("A")
    app.dialog().accept()
    assert "already a class" in app.dialog().text()


def test_zoom_and_pan_recompute_the_map_and_fit_returns(app):
    fitted = app.canvas.plot.grid()
    app.wheel((0.5, 0.5), 6)
    zoomed = app.canvas.picture.map.grid
    assert zoomed.cell[0] == pytest.approx(fitted.cell[0] / 1.25**6)
    app.drag((0.5, 0.5), (0.6, 0.5), (0.7, 0.5), keys=Qt.KeyboardModifier.ShiftModifier)
    assert app.canvas.picture.map.grid.left == pytest.approx(zoomed.left - 0.2, abs=0.01)
    assert_views_are_fresh(app)
    app.key("F")
    assert vars(app.canvas.picture.map.grid) == pytest.approx(vars(fitted))
    assert app.document.history.count() == 0


def tab_to_canvas(app):
    for key in ("Ctrl+1", "Tab", "Tab"):
        app.key(key)
    assert app.canvas.plot.hasFocus()


def test_tab_reaches_the_canvas_and_shows_it_with_a_frame_and_a_probe(app):
    def framed():
        edge = app.canvas.plot.viewport().grab().toImage().pixelColor(50, 0)
        return edge == QColor(app.context.appearance.theme.accent)

    assert not framed()
    tab_to_canvas(app)
    assert framed() and app.canvas.probes["hovered"].place == pytest.approx(app.canvas.cursor)
    app.key("Tab")
    assert app.errors.best.hasFocus()
    assert not framed() and app.canvas.probes["hovered"] is app.canvas.cursor is None


def test_keys_move_the_probe_and_add_delete_and_pin_there(app):
    tab_to_canvas(app)
    original, start, cell = app.study, app.canvas.cursor, np.array(app.canvas.plot.grid().cell)
    for key in ("Ctrl+Left", "Ctrl+Left", "Ctrl+Up", "Right", "Down"):
        app.key(key)
    place = start + cell * (-88, 40)
    assert app.canvas.probes["hovered"].place == pytest.approx(place, abs=cell[0])
    app.key("Return")
    assert place_of(app, 200) == pytest.approx(place, abs=cell[0])
    app.key("Del")
    assert np.array_equal(app.study.dataset.x, original.dataset.x)
    for key in ("Ctrl+Z", "I", "Space"):
        app.key(key)
    assert app.window.inspector.probe.row == RowRef(201)
    assert app.canvas.cursor == pytest.approx(place, abs=cell[0])


def test_keys_zoom_about_the_probe_and_pan_and_the_view_follows_it(app):
    tab_to_canvas(app)
    app.key("Ctrl+Right")
    pixel, fitted = app.pixel(app.canvas.cursor), app.canvas.plot.grid()
    app.key("+")
    zoomed = app.canvas.plot.grid()
    assert zoomed.cell[0] < fitted.cell[0] and (app.pixel(app.canvas.cursor) - pixel).manhattanLength() < 3
    app.key("Shift+Right")
    assert app.canvas.plot.grid().left == pytest.approx(zoomed.left + 48 * zoomed.cell[0], abs=0.02)
    for _ in range(8):
        app.key("Ctrl+Up")
    assert zoomed.top < app.canvas.cursor[1] < app.canvas.plot.grid().top
    assert_views_are_fresh(app)


@pytest.mark.parametrize("metric", [Euclidean(), Manhattan(), Mahalanobis()])
def test_hovering_shows_the_k_neighbours_and_their_vote(app, metric):
    app.pick("Distance", metric.label)
    app.hover((0.4, 0.3))
    probe, data = app.canvas.probes["hovered"], app.study.dataset
    nearest = np.argsort(reference.distances(data.x, data.categorical, probe.place, app.study.model))[:15]
    assert np.array_equal(probe.places, data.x[nearest])
    assert f"B: {data.y[nearest].sum()}" in probe.summary
    assert len(probe.outline) > 100


def test_inspect_pins_a_row_and_adds_nothing(app):
    row = lonely_row(app)
    app.key("I")
    app.click(place_of(app, row))
    inspector = app.window.inspector
    assert (len(app.study.dataset), app.document.view_state.pinned) == (200, RowRef(row + 1))
    assert inspector.probe.row_numbers[0] == row + 1
    QTest.keyClick(inspector.leave_out, Qt.Key.Key_Space)
    app.settle()
    assert row + 1 not in inspector.probe.row_numbers
    assert inspector.neighbours.cells.rows == 1 + 15
    app.key("Esc")
    assert not inspector.isVisible() and app.canvas.probes["pinned"] is None


def test_every_overlay_is_drawn_and_named(app):
    for key in "PBLVKTM":
        app.key(key)
    assert all(len(lines.vertices) for lines in app.canvas.lines.values()) and len(app.canvas.lines) == 5
    assert app.canvas.picture.map.confidence is not None
    named = " ".join(key.text for key in app.canvas.plot.legend.keys)
    assert all(word in named for word in ("Bayes", "Linear", "Voronoi", "kd-tree", "Test", "Misclassified"))
    app.key("T")
    wrong = len(app.canvas.lines[Overlay.MISTAKES].vertices)
    assert wrong / 200 == app.errors.curves.knn.train[14]


def test_a_line_is_drawn_with_its_height_as_the_target(app):
    app.pick("Source", "Sine")
    assert set(app.canvas.lines) == {Overlay.TRUTH, Overlay.LINEAR}
    app.click((3, 3.5))
    assert (*place_of(app, -1), app.study.dataset.y[-1]) == pytest.approx((3, 3.5), abs=0.03)
    assert_views_are_fresh(app)


def test_bad_states_get_a_sentence_and_lose_nothing(app):
    app.pick("Source", "Blank: classes")
    assert app.errors.plot.problem == "There are no training points yet."
    for place in ((1, 1), (2, 5), (4, 4)):
        app.click(place)
    notices = " ".join(notice.text for notice in app.errors.notices.shown)
    assert "one class" in notices and "folds" not in notices
    assert (app.canvas.picture.map.value == 0).all()
    app.document.edit("k", lambda study: replace(study, k=7))
    app.settle()
    assert app.canvas.picture.problem == "k is 7, but there are only 3 training points."
    assert len(app.canvas.picture.scene.training.y) == 3


def test_the_overlays_stay_in_reach_when_the_bar_overflows(app):
    for _ in range(7):
        app.key("Shift+A")
    app.document.look(pinned=(0.0, 0.0))
    app.settle()
    overflow = app.explore.bar.findChild(QToolButton, "qt_toolbar_ext_button")
    assert app.control("Overlays") is None and overflow.isVisible()
    assert "Overlays" in [entry.text() for entry in overflow.menu().actions()]
