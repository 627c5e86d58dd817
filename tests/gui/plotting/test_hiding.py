"""Legend entries hide their marks, and a plot can fill its page."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from knnstudio.gui.exporting import render
from knnstudio.gui.plotting import items
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.labs.folds import FoldsView
from knnstudio.study.hidden import Hidden, id_of
from knnstudio.study.study import Overlay
from tests.gui.driver import LEFT, NO_KEYS


def click_key(app, view, text, keys=NO_KEYS):
    [box] = [box for key, _, box in view.legend._placed if key.text == text]
    QTest.mouseClick(view.viewport(), LEFT, keys, (box.center() + view.legend.scenePos()).toPoint())
    app.settle()


def legend(view):
    """Whether each entry is dimmed."""
    return {key.text: key.dimmed for key in view.legend.keys}


def marks(plot, kind):
    return [content for each, content in plot.sketch.marks if each is kind]


def texts_under(errors):
    widgets = *errors.findChildren(QLabel), *errors.findChildren(QPushButton)
    return " ".join(each.text() for each in widgets if each.isVisible())


def test_a_click_dims_an_entry_and_hides_its_curve_its_number_and_its_buttons(app):
    plot = app.errors.plot
    before = plot.grab().toImage()
    click_key(app, plot, "CV ± SE")
    assert [text for text, dimmed in legend(plot).items() if dimmed] == ["CV ± SE", "Best k", "One-SE k"]
    assert len(marks(plot, items.Strokes)) == 2 and not marks(plot, items.Areas) + marks(plot, items.Markers)
    assert "CV" not in texts_under(app.errors) and "Best" not in texts_under(app.errors)
    app.key("Ctrl+K")
    assert app.document.history.count() == 0
    click_key(app, plot, "Best k")
    assert app.document.view_state.hidden == () and plot.grab().toImage() == before


def test_a_concealed_part_leaves_no_trace_even_on_a_table(app):
    app.window.tables.open_example("iris")
    app.settle()
    app.document.look(hidden=("-cv",))
    app.settle()
    assert list(legend(app.errors.plot)) == ["Train", "Hold-out", "Linear (test)"]
    assert "CV" not in texts_under(app.errors)
    click_key(app, app.errors.plot, "Train", Qt.KeyboardModifier.ShiftModifier)
    assert "Train" not in legend(app.errors.plot)
    app.window.plot_commands.show_all.trigger()
    assert {"Train", "CV ± SE"} <= set(legend(app.errors.plot))


def test_what_a_lesson_conceals_outlasts_a_new_population_but_not_the_lesson(app):
    app.document.set("lesson", "overfitting", "")
    app.document.look(hidden=("-cv", "train"))
    lesson = app.study
    app.window.sidebar.data.new_population()
    app.settle()
    assert app.study.dataset.recipe != lesson.dataset.recipe
    assert app.document.view_state.hidden == ("-cv", "train")
    app.document.set("lesson", None, "")
    assert app.document.view_state.hidden == ("train",)


def test_a_click_holds_for_its_own_plot_alone(app):
    app.show(app.study.with_overlay(Overlay.LINEAR, True))
    click_key(app, app.canvas.plot, "Linear boundary")
    assert legend(app.canvas.plot)["Linear boundary"] and not legend(app.errors.plot)["Linear (test)"]


def test_a_hidden_class_is_not_drawn_or_erased_and_drawing_it_shows_it(app):
    plot, data = app.canvas.plot, app.study.dataset
    click_key(app, plot, "A")
    [(_, kinds, *_)] = marks(plot, items.Markers)
    assert kinds.tolist() == [1] * int(data.y.sum())
    app.key("E")
    app.click(data.x[data.y == 0][0])
    assert (app.study.dataset.y == 0).sum() == (data.y == 0).sum()
    app.key("D")
    app.click((0, 0))
    assert not legend(plot)["A"]


def test_the_map_and_the_vote_can_be_held_back(app):
    app.document.look(pinned=(0.0, 0.0), hidden=("-map", "-vote"))
    app.settle()
    plot, inspector = app.canvas.plot, app.window.inspector
    assert list(legend(plot)) == ["A", "B"] and not marks(plot, items.Raster) + marks(plot, items.Callout)
    assert not inspector.verdict.isVisible() and not inspector.votes.bars
    app.document.look(hidden=())
    app.settle()
    assert marks(plot, items.Raster) and marks(plot, items.Callout) and inspector.verdict.isVisible()


def test_a_plots_menu_hides_and_maximises(app):
    plot, centre = app.errors.plot, app.errors.plot.rect().center()
    for text in ("Train", "&Maximise"):
        QApplication.sendEvent(plot, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, centre, centre))
        menu = QApplication.activePopupWidget()
        next(each for each in menu.findChildren(QAction) if each.text() == text).trigger()
        menu.close()
    assert legend(plot)["Train"] and app.explore.shown_plots == [plot]


def test_an_export_leaves_a_hidden_entry_out(app):
    click_key(app, app.errors.plot, "Bayes error")
    size = render.ExportSize(600, 400)
    with render.offscreen_copy(app.errors.plot, size) as copy:
        drawing = render.svg_of(copy, size)
    assert b">Train<" in drawing and b"Bayes" not in drawing


def test_an_entry_of_a_lab_hides_its_line_its_markers_and_its_band(app):
    app.show(app.study.with_setting("labs.growth.largest_n", 500).with_setting("labs.growth.repeats", 5))
    plot = app.open("growth").named("error")
    count = len(plot.sketch.marks)
    click_key(app, plot, "1-NN")
    assert len(plot.sketch.marks) == count - 3


def test_a_hidden_mark_leaves_the_range(app):
    sketch = Sketch(app.canvas.plot.theme, Hidden.of(["far"], "plot"))
    sketch.line([0, 1], [0, 1], sketch.pen("black"), "Near")
    sketch.line([0, 1], [0, 100], sketch.pen("black"), "Far")
    np.testing.assert_allclose(sketch.spans()[1], (-0.05, 1.05))


@pytest.mark.parametrize(
    ("label", "name"), [("Bias²", "bias2"), ("kNN, k = 15", "knn"), ("One-SE k", "one_se_k")]
)
def test_ids_come_from_labels(label, name):
    assert id_of(label) == name


@pytest.mark.parametrize("page", ["explore", "folds", "pins"])
def test_each_plot_fills_its_page_and_comes_back(app, page):
    study = app.study.with_pin().with_setting("k", 1).with_pin()
    app.show(study.with_setting("labs.folds.view", FoldsView.SPLITS))
    shown = app.open(page)
    plots = shown.shown_plots
    widths = [plot.width() for plot in plots]
    for plot, width in zip(plots, widths, strict=True):
        QTest.mouseDClick(plot.viewport(), LEFT, NO_KEYS, plot.title.sceneBoundingRect().center().toPoint())
        app.settle()
        assert shown.shown_plots == [plot] and plot.width() > 1.1 * width
        assert not app.window.sidebar.isVisible()
        app.press("Restore")
        assert shown.shown_plots == plots and not app.control("Restore")
    assert [plot.width() for plot in plots] == pytest.approx(widths, abs=3)
    for count in (1, len(plots)):
        app.key("Z")
        assert len(shown.shown_plots) == count
