"""Plots and labels say what is true, and stay readable with long names and little room."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QLabel, QWidget

from knnstudio.data.dataset import Column, Dataset
from knnstudio.engine.scaling import Unscaled
from knnstudio.engine.weights import InverseDistance, Uniform, Weighting
from knnstudio.gui.plotting import items
from knnstudio.gui.plotting.axis import error_scale
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import LIGHT
from knnstudio.labs.folds import FoldsView
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.study import Study
from tests.tables import patients, study_of, written

OUTCOME, DOSE = "outcome" * 43, "dose" * 75


@pytest.fixture
def long_names(tmp_path):
    frame = pd.concat([patients(), patients()[:10]])
    frame["outcome"] = frame.outcome.map({">50K": "risk" * 75 + "A", "<=50K": "risk" * 75 + "B"})
    frame = frame.rename(columns={"age": "age" * 100, "outcome": OUTCOME, "dose": DOSE})
    return written(frame, tmp_path / f"{'file' * 50}.csv")


def shrink(app):
    app.document.look(pinned=RowRef(1))
    app.settle()
    app.window.resize(1, 1)
    app.settle()


@pytest.mark.parametrize("weights", Weighting.all())
def test_n_over_k_is_the_degrees_of_freedom_only_under_equal_weights(app, weights):
    study = app.study.with_setting("model.weights", weights).with_setting("labs.descent.n", 20)
    app.show(replace(study, by_freedom=True))
    sketch = app.errors.plot.sketch
    bar = " ".join(each.toolTip() for each in app.window.k_bar.findChildren(QWidget))
    texts = [sketch.title, sketch.x.title, app.errors.axis.toolTip(), bar]
    texts.append(app.open("descent").named("knn").sketch.x.title)
    assert ["degrees of freedom" in text for text in texts] == [weights == Uniform()] * 5


def test_a_drawing_of_three_points_has_a_cv_curve(app):
    app.pick("Source", "Blank: classes")
    for place in ((1, 1), (2, 5), (4, 4)):
        app.click(place)
    assert app.errors.readings["CV"].text() == "0.000 ± 0.000"
    assert "CV (leave one out)" in [each.text() for each in app.errors.findChildren(QLabel)]
    assert app.open("folds").result("split").diagram.split_count == 3


def test_long_names_leave_the_vote_and_the_distances_in_sight(app, long_names):
    app.show(study_of(long_names, OUTCOME).with_setting("model.scaling", Unscaled()))
    shrink(app)
    plot, inspector = app.canvas.plot, app.window.inspector
    [(*_, text, (font, _, _))] = [content for kind, content in plot.sketch.marks if kind is items.Callout]
    assert text == "riskriskri…riskA: 5  →  riskriskri…riskA"
    assert max(map(QFontMetricsF(font).horizontalAdvance, text.split())) < plot.view.width()
    table = inspector.neighbours
    assert table.columnViewportPosition(2) + table.columnWidth(2) <= table.viewport().width()
    for holder in (inspector, app.errors, app.window.sidebar.data):
        assert max(len(word) for each in holder.findChildren(QLabel) for word in each.text().split()) < 30


def test_a_long_target_leaves_both_ends_of_the_colour_ramp(app, long_names):
    app.show(study_of(long_names, DOSE))
    shrink(app)
    legend = app.canvas.plot.legend
    key, text, box = legend._placed[0]
    assert key.ramp and text.endswith(key.text.split()[-1]) and box.right() <= legend.size().width() + 1


def test_the_smallest_window_has_room_for_the_error_plot_and_every_notice(app, long_names):
    study = study_of(long_names, OUTCOME).with_setting("model.scaling", Unscaled())
    app.show(study.with_setting("model.weights", InverseDistance()))
    shrink(app)
    errors = app.errors
    assert app.window.height() <= 600 and len(errors.notices.shown) == 3
    assert errors.plot.view.height() >= 110 and errors.plot.view.width() >= 180
    assert errors.best.visibleRegion().boundingRect() == errors.best.rect()
    for text in errors.notices.findChildren(QLabel):
        assert text.height() >= text.heightForWidth(text.width())


def test_no_axis_of_a_rate_has_a_tick_above_one(app):
    x, classes = np.random.default_rng(0).random((400, 1)), tuple(f"c{index}" for index in range(200))
    dataset = replace(Dataset.of("t", (Column("x"),), x, "y", np.arange(400) % 200, classes), is_table=True)
    study = Study.of(dataset).with_setting("labs.folds.view", FoldsView.SHUFFLES)
    app.show(replace(study.with_setting("labs.folds.shuffles", 5), k_limit=5))
    for page in ("explore", "compare", "folds"):
        [plot] = [each for each in app.open(page).shown_plots if "rate" in each.sketch.y.title]
        low, high = plot.view.viewRange()[1]
        assert 1 <= high <= 1.0201
        assert max(plot.axes[1].ticks_between(low, high, plot.view.height())) == pytest.approx(1)


@pytest.mark.parametrize(("is_rate", "span"), [(True, (-0.01, 0.5)), (False, (-0.5, 0.5))])
def test_the_axis_of_a_rate_that_is_always_zero_starts_there(is_rate, span):
    sketch = Sketch(LIGHT)
    sketch.y = error_scale("", is_rate)
    sketch.line([1, 2], [0, 0], sketch.pen("black"))
    assert sketch.spans()[1] == pytest.approx(span)
