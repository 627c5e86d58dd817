"""Every term on screen has an explanation one hover away."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QSlider,
    QTableView,
    QToolTip,
    QWidget,
)

from knnstudio.data.examples import load_example
from knnstudio.engine.progress import drain
from knnstudio.gui.widgets.basic import tip
from knnstudio.labs.registry import LABS
from knnstudio.manual.glossary import explanation
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.study import Overlay, Study
from tests.gui.views.labs.test_labs import few_timings, generated, quick  # noqa: F401
from tests.tables import patients, study_of, written

CONTROLS = QAbstractButton, QAbstractSpinBox, QComboBox, QSlider
ADVICE = "Add these to knnstudio/manual/glossary.md, or give the control a hint"


def header_tip(table, column):
    return table.model().headerData(column, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)


def meanings(app):
    """Each label on screen with its explanation, but for the data's own column names."""
    dataset, page = app.study.dataset, app.window.tabs.page
    own = {dataset.target, *(column.name for column in (*dataset.features, *dataset.extras))}
    for plot in page.shown_plots:
        yield from ((f"{plot.name}: {key.text}", plot.meaning_of(key)) for key in plot.sketch.keys)
        for axis in plot.axes:
            if axis.isVisible() and (title := axis.scale_shown.title):
                yield f"{plot.name}: {title}", plot.hint_at(axis.geometry().center())
    for widget in filter(QWidget.isVisible, app.window.centralWidget().findChildren(QWidget)):
        if isinstance(widget, QTableView):
            for column, name in enumerate(widget.model().names):
                if name and name not in own:
                    yield (
                        f"{widget.accessibleName()}: {name}",
                        header_tip(widget, column).replace(tip(name), ""),
                    )
        elif isinstance(widget, CONTROLS) and not widget.objectName().startswith(("qt_", "Scroll")):
            name = widget.accessibleName() or (widget.text() if hasattr(widget, "text") else repr(widget))
            yield f"control: {name}", widget.toolTip() or widget.parentWidget().toolTip()


def unexplained(app):
    found = dict(meanings(app))
    assert any(not label.startswith("control") for label in found), "the page is empty"
    return {label for label, meaning in found.items() if not meaning}


def hover(widget, point=None):
    point = point or widget.rect().center()
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, point, widget.mapToGlobal(point)))
    return QToolTip.text()


@pytest.mark.parametrize("data", ["mixture", "sine", "table", "regression table"])
def test_the_pages_of_a_study(app, tmp_path, data):
    if data == "table":
        study = Study.of(*drain(load_example("iris")))
        study = study.with_setting("canvas.axes", ())
    elif data == "regression table":
        study = study_of(written(patients(60), tmp_path / "t.csv"), target="age")
    else:
        study = generated(data)
    app.show(replace(study.with_setting("canvas.overlays", frozenset(Overlay)).with_pin(), k_limit=9))
    app.window.sidebar.validation.heading.setChecked(True)
    app.document.look(pinned=RowRef(2), row=RowRef(2))
    missing = set()
    for page in ("explore", "results", "compare", "rows", "pins"):
        app.open(page)
        missing |= unexplained(app)
    app.show(replace(app.study, by_freedom=True))
    app.open("explore")
    assert not missing | unexplained(app), ADVICE


@pytest.mark.parametrize("lab", LABS)
def test_every_view_of_a_lab(app, lab):
    settings = getattr(app.study.labs, lab)
    views = [{lab: view.value} for view in type(settings.view)] if hasattr(settings, "view") else [{}]
    missing = set()
    for view in views:
        studies = [generated(name, **view) for name in ("mixture", "sine")]
        for study in (
            [quick(Study.of(*drain(load_example("digits"))), **view)] if lab == "digits" else studies
        ):
            app.show(study)
            page = app.open(lab)
            if hasattr(page, "offer") and page.offer.isVisible():
                app.press(page.offer.text())
            missing |= unexplained(app)
    assert not missing, ADVICE


def test_hovering_shows_the_glossary_s_words(app):
    plot = app.errors.plot
    legend = plot.legend.sceneBoundingRect().topLeft().toPoint()
    assert explanation("Training error") in hover(plot.viewport(), legend + QPoint(25, 8))
    assert explanation("Misclassification rate") in hover(
        plot.viewport(), plot.axes[1].geometry().center().toPoint()
    )
    assert explanation("Cross-validation") in hover(app.errors.readings["CV"])
    distance = hover(app.control("Distance"))
    assert explanation("Distance") in distance and explanation("Euclidean") in distance


def test_a_user_s_names_are_never_taken_for_terms(app, tmp_path):
    table = patients(60).assign(
        weight=range(60, 0, -1), Density=[0.5, 1.5, 0.25] * 20, y=["Train", "Bayes"] * 30
    )
    table["weight"] *= 1.01
    app.show(study_of(written(table[["weight", "Density", "y"]], tmp_path / "t.csv"), target="y"))
    app.document.look(pinned=RowRef(2))
    app.settle()
    found, neighbours = dict(meanings(app)), app.window.inspector.neighbours
    assert found["canvas: Train"] == explanation("Class") and found["error: Train"] == explanation("Train")
    assert found["canvas: Density"] == explanation("Feature")
    weights = [
        header_tip(neighbours, at) for at, name in enumerate(neighbours.cells.names) if name == "weight"
    ]
    for lab in ("hand", "kdtree"):
        app.open(lab)
        assert explanation("Density") not in dict(meanings(app)).values() and not unexplained(app)
    assert weights == [tip(explanation("Weights")), tip("weight")]
