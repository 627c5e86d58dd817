import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from knnstudio.data.dataset import Rows
from knnstudio.data.examples import load_example
from knnstudio.engine.metrics.definitions import Tangent
from knnstudio.engine.progress import drain
from knnstudio.engine.weights import InverseDistance
from knnstudio.gui.appearance import Mode
from knnstudio.gui.exporting.everything import export_all
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.study import Study
from tests.gui.driver import LEFT, NO_KEYS
from tests.samples import DRAWN_DIGITS


@pytest.fixture(scope="module")
def lesson():
    return Study.of(*drain(load_example("digits"))).with_setting("splitting.holdout", 0.5)


@pytest.fixture
def page(app, lesson):
    shown = app.open("digits")
    app.show(lesson)
    return shown


def click(app, plot, position):
    QTest.mouseClick(plot.viewport(), LEFT, NO_KEYS, position.toPoint())
    app.settle()


def pad_pixel(page, place):
    square = page.pad.square
    return (square.topLeft() + QPointF(*place) * square.width()).toPoint()


def draw(app, page, strokes, lift=True):
    viewport = page.pad.plot.viewport()
    for stroke in strokes:
        QTest.mousePress(viewport, LEFT, NO_KEYS, pad_pixel(page, stroke[0]))
        for place in stroke[1:]:
            QTest.mouseMove(viewport, pad_pixel(page, place))
        if lift:
            QTest.mouseRelease(viewport, LEFT, NO_KEYS, pad_pixel(page, stroke[-1]))
    app.settle()


def predictions(page):
    return [page.classified.classes[nearest.predicted] for nearest in page.classified.by_metric]


def test_other_data_is_refused_and_one_click_opens_the_digits(app):
    assert app.control("Distance").findText("Tangent") < 0
    page = app.open("digits")
    assert "square image" in page.reason.text() and not page.shown_plots
    app.press("Open the bundled digits")
    assert [bool(plot.figure and plot.sketch.title) for plot in page.shown_plots] == [True] * 4
    assert [len(predicted) for predicted in page.scored.predicted] == [449, 449]
    app.key("Ctrl+Z")
    assert page.reason.isVisible() and page.scored is None


def test_the_slider_moves_the_chosen_image_along_its_tangents(app, page):
    app.pick("Show", "Tangents")
    assert page.shown_plots == [page.tangents] and not app.control("k")
    near, title = dict(page.tangents.figure.numbers()), page.tangents.sketch.title
    QTest.keyClick(app.control("Move"), Qt.Key.Key_Home)
    far = dict(page.tangents.figure.numbers())
    assert far["euclidean_distance"] == pytest.approx(near["euclidean_distance"] * 1.5 / 0.8)
    app.key("Ctrl+Z")
    app.press("Next test image")
    assert page.tangents.sketch.title != title and page.tangents.sketch.title.endswith("α = 0.8")


def test_any_plot_can_fill_the_page(app, page):
    for plot in page.shown_plots:
        app.document.look(maximised=plot.name)
        app.settle()
        assert page.shown_plots == [plot]
        assert plot.width() > 0.95 * page.width() and plot.height() > 0.8 * page.height()


def test_a_missing_hold_out_is_fixed_in_one_click(app, page):
    app.document.set("splitting.holdout", 0.0, "No hold-out")
    app.press("Hold out 25%")
    assert page.scored.total == 449


def test_it_opens_on_a_mistake_that_the_tangent_distance_avoids(page):
    euclidean, tangent = (nearest.predicted for nearest in page.classified.by_metric)
    assert euclidean != page.classified.actual == tangent


@pytest.mark.parametrize("mode", [Mode.LIGHT, Mode.DARK])
def test_a_click_shows_the_neighbours_of_the_image_painted_there(app, page, mode):
    app.context.appearance.set_mode(mode)
    gallery, scored, theme = page.gallery, page.scored, app.context.appearance.theme
    for half, wrong in enumerate(gallery.mistakes.wrong):
        tile = gallery.layout.tile(half, len(wrong) - 1)
        screen = gallery.plot.viewport().grab().toImage()
        seen = [
            screen.pixelColor((tile.topLeft() + QPointF(x, y) * tile.width() / 8).toPoint()).red()
            for y in np.arange(8) + 0.5
            for x in np.arange(8) + 0.5
        ]
        paper, ink = QColor(theme.window).red(), QColor(theme.ink).red()
        assert seen == pytest.approx(paper + (ink - paper) * scored.x[wrong[-1]] / 16, abs=1)
        click(app, gallery.plot, tile.center())
        assert page.classified.shades.ravel() == pytest.approx(scored.x[wrong[-1]] / 16)
        assert page.classified.by_metric[half].predicted != page.classified.actual


def test_keys_move_through_both_halves(app, page):
    gallery = page.gallery
    euclidean, tangent = gallery.mistakes.wrong
    gallery.plot.setFocus()
    for key, image in [
        ("Home", euclidean[0]),
        ("Right", euclidean[1]),
        ("Down", euclidean[min(1 + gallery.layout.columns, len(euclidean) - 1)]),
        ("End", euclidean[-1]),
        ("Right", euclidean[-1]),
        ("Space", tangent[min(np.searchsorted(tangent, euclidean[-1]), len(tangent) - 1)]),
        ("Home", tangent[0]),
    ]:
        app.key(key)
        assert (gallery.chosen, app.document.view_state.row) == (image, page.scored.ref(image)), key


def test_many_mistakes_take_pages_that_reach_every_one(app, page):
    app.enter("k", "400")
    gallery = page.gallery
    wrong, layout, seen = gallery.mistakes.wrong[0], gallery.layout, set()
    assert gallery.mistakes.k == 400 and len(wrong) > layout.capacity
    app.document.look(row=page.scored.ref(wrong[0]))
    for _ in range(0, len(wrong), layout.capacity):
        click(app, gallery.plot, layout.heading(0).center())
        seen.update(layout.page(wrong, gallery.chosen))
    assert seen == set(range(len(wrong))) and gallery.chosen == wrong[0]
    at, no_button = layout.tile(0, 0).center(), Qt.MouseButton.NoButton
    turn = QWheelEvent(
        at, at, QPoint(), QPoint(0, -120), no_button, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(gallery.plot.viewport(), turn)
    assert gallery.chosen == wrong[layout.columns]


def test_it_follows_the_main_k_and_weights(app, page):
    scored = page.scored
    app.enter("k", "9")
    assert page.scored is scored and page.gallery.mistakes.k == page.classified.k == 9
    app.pick("Weights", InverseDistance().label)
    assert page.scored is not scored
    for nearest in page.classified.by_metric:
        assert nearest.weight[:9] == pytest.approx(
            1 / nearest.distance[:9] / (1 / nearest.distance[:9]).sum()
        )


def test_a_drawing_is_read_while_it_is_drawn_and_can_be_cleared(app, page):
    example = page.classified
    draw(app, page, DRAWN_DIGITS["0"], lift=False)
    assert predictions(page) == ["0", "0"] and page.classified.actual is None
    QTest.mouseRelease(page.pad.plot.viewport(), LEFT)
    app.press("Clear")
    assert page.classified is example
    draw(app, page, DRAWN_DIGITS["4"])
    assert predictions(page) == ["4", "4"] and len(app.document.view_state.strokes) == 2
    page.pad.plot.setFocus()
    app.key("Del")
    assert page.classified is example


def test_stepping_through_a_test_file(app, page, lesson):
    data = lesson.dataset
    app.show(replace(lesson, dataset=replace(data, test=Rows("test.csv", data.x[:3] // 2, data.y[:3]))))
    app.document.look(row=RowRef(1, True))
    app.press("Previous test image")
    assert page.classified.name == "Test row 3"
    assert page.classified.shades.ravel() == pytest.approx(data.x[2] // 2 / 16)
    app.press("Next test image")
    assert app.document.view_state.row == RowRef(1, True)


def test_too_large_a_k_is_explained_in_place(app, page):
    app.document.set("k", 5000, "Change k")
    app.settle()
    assert "only 899 training points" in page.gallery.plot.problem and page.classified is None
    app.key("Ctrl+Z")
    assert page.gallery.mistakes.k == page.classified.k == 5


def test_under_the_tangent_distance_the_canvas_says_why_it_has_no_map(app, page):
    app.open("explore")
    app.pick("Distance", Tangent().label)
    app.document.look(pinned=page.scored.ref(0))
    app.settle()
    assert "no map" in app.canvas.picture.problem
    assert app.canvas.probes["pinned"].explanation.value == page.scored.at(5).predicted[1][0]


def test_everything_is_exported_with_the_drawing(app, page, tmp_path):
    app.document.set("dataset", app.study.dataset.without(np.arange(300, 1797)), "Fewer rows")
    app.document.set("model.metric", Tangent(), "Change distance")
    draw(app, page, DRAWN_DIGITS["0"])
    problems = []
    app.window.workflows.start("Exporting", export_all(app.context, tmp_path, ("png", "csv"), [], problems))
    app.settle()
    assert not problems and not any(QImage(f"{tmp_path / p.name}.png").isNull() for p in page.shown_plots)

    def rows(name):
        return list(csv.DictReader((tmp_path / f"{name}.csv").read_text("utf-8-sig").splitlines()))

    distances = np.concatenate([nearest.distance for nearest in page.classified.by_metric])
    assert [float(row["distance"]) for row in rows("digits_neighbours")] == pytest.approx(distances)
    wrong = [row for row in rows("digits_mistakes") if row["euclidean_prediction"] != row["actual"]]
    assert len(wrong) == len(page.gallery.mistakes.wrong[0]) > 0
    assert len(rows("canvas")) == 300 - page.scored.total
