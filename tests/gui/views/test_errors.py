import io
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from knnstudio.cli import main
from knnstudio.data.generators import GENERATORS
from knnstudio.engine.metrics.definitions import Manhattan
from tests.gui.driver import LEFT, NO_KEYS, Driver, wait_until
from tests.gui.fresh import assert_views_are_fresh
from tests.tables import patients, study_of, written


def test_the_slider_follows_keys_and_the_mouse_and_recomputes_no_curve(app):
    slider, curves = app.window.k_bar.slider, app.errors.curves
    for key, k in (
        (Qt.Key.Key_Right, 16),
        (Qt.Key.Key_PageDown, 6),
        (Qt.Key.Key_Home, 1),
        (Qt.Key.Key_End, 200),
    ):
        QTest.keyClick(slider, key)
        assert app.study.k == k
    QTest.mouseClick(slider, LEFT, NO_KEYS, QPoint(slider.width() // 2, 5))
    app.settle()
    assert app.canvas.picture.k == app.study.k == round(200**0.5)
    assert app.errors.curves is curves
    assert app.errors.readings["Test"].text() == f"{curves.knn.test[13]:.3f}"


def test_dragging_the_k_line_is_one_undo_step_on_either_axis(app):
    app.drag((1.2, 0.25), (0.9, 0.25), (0.7, 0.25), plot=app.errors.plot)
    assert (app.study.k, app.document.history.count()) == (5, 1)
    app.pick("Horizontal axis of the errors", "n / k")
    app.click((1, 0.25), plot=app.errors.plot)
    assert app.study.k == 20


def test_the_best_and_the_one_se_k_are_a_click_away(app):
    curves = app.errors.curves
    for name, k in (("Best", curves.best_k), ("One-SE", curves.one_se_k)):
        app.press(f"{name} k = {k}")
        assert app.study.k == k


def test_a_touchpads_small_turns_add_up_to_steps_of_k(app):
    for _ in range(9):
        app.turn_wheel(app.window.k_bar.slider, 30)
    assert app.study.k == 17


def test_play_runs_to_n_as_one_undo_step(app):
    bar, seen = app.window.k_bar, []
    app.key("Ctrl+P")
    while bar.timer.isActive():
        bar.timer.timeout.emit()
        app.settle()
        seen.append(app.canvas.picture.k)
    assert seen == sorted(seen) and seen[-1] == 200 and len(seen) > 20
    app.key("Ctrl+Z")
    assert app.study.k == 15


def test_play_has_a_speed_that_is_remembered(app):
    bar = app.window.k_bar
    assert app.control("Play speed") is None and bar.timer.interval() == 160
    app.key("Ctrl+P")
    next(each for each in app.control("Play speed").menu().actions() if each.text() == "¼×").trigger()
    assert bar.timer.isActive() and bar.timer.interval() == 640 and app.control("Play speed").text() == "¼×"
    later = Driver()
    assert later.window.k_bar.timer.interval() == 640 and later.close()


def test_a_k_beyond_the_curves_still_gets_its_numbers(app):
    app.enter("Points", "900")
    app.enter("k", "400")
    assert app.errors.curves.ks[-1] == 100
    assert all(reading.text() != "–" for reading in app.errors.readings.values())
    app.document.set("model.metric", Manhattan(), "")
    app.window.status.cancel.setEnabled(True)
    app.window.status.cancel.trigger()
    wait_until(lambda: not app.explore.busy)
    assert all(reading.text() == "–" for reading in app.errors.readings.values())


@pytest.mark.parametrize("name", GENERATORS)
def test_every_generator_opens_and_resamples_in_place(app, name):
    app.pick("Source", GENERATORS[name].label)
    window, before = app.document.view_state.window, app.study
    app.press("New sample")
    assert app.study.dataset.recipe == replace(before.dataset.recipe, sample=1)
    assert app.document.view_state.window == window
    assert bool(app.control("New population")) == GENERATORS[name].random_truth
    assert_views_are_fresh(app)


def test_dragging_the_power_slider_is_one_undo_step(app):
    app.pick("Distance", "Minkowski")
    slider, before, seen = app.control("Power p slider"), app.study, set()
    middle = slider.height() // 2
    QTest.mousePress(slider, LEFT, pos=QPoint(slider.width() * slider.value() // slider.maximum(), middle))
    for x in range(slider.width() // 2, slider.width() + 20, 5):
        QTest.mouseMove(slider, QPoint(x, middle))
        seen.add(app.study.model.p)
    QTest.mouseRelease(slider, LEFT)
    assert len(seen) > 4 and app.study.model.p == 16
    app.key("Ctrl+Z")
    assert app.study == before


def test_settings_undo_and_controls_that_do_not_apply_are_hidden(app):
    original = app.study
    assert not app.control("Power p")
    app.pick("Distance", "Minkowski")
    app.enter("Power p", "1.5")
    app.press("Validation")
    app.pick("Scheme", "Leave one out")
    assert not app.control("Folds") and not app.control("Hold out")
    assert_views_are_fresh(app)
    for _ in range(3):
        app.key("Ctrl+Z")
    assert app.study == original and app.control("Distance").currentText() == "Euclidean"


def test_evaluate_gives_the_windows_numbers(app, tmp_path, capsys):
    path = written(patients(), tmp_path / "patients.csv")
    app.window.open(path)
    app.press("Import", app.dialog())
    assert main(["evaluate", str(path)]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    pd.testing.assert_frame_equal(printed, pd.DataFrame(dict(app.errors.curves.numbers())), check_exact=True)


def test_level_classes_left_out_do_not_make_the_majority_always_wrong(app, tmp_path):
    frame = pd.DataFrame({"x": [row * 7 % 30 / 4 for row in range(30)], "class": list("pq" * 15)})
    app.show(study_of(written(frame, tmp_path / "noise.csv"), "class"))
    assert any(each.text().endswith("majority 0.500") for each in app.errors.findChildren(QLabel))
    assert app.open("results").evaluation.measures[-1]["Error"] == 0.5


def test_blocks_on_a_tiny_table_keep_the_cv_curve(app, tmp_path):
    frame = pd.DataFrame({"x": [0.5, 3, 1, 4, 1.5, 9, 2, 6], "class": list("pq" * 4)})
    app.show(study_of(written(frame, tmp_path / "eight.csv"), "class").in_blocks())
    assert app.study.splitting.folds == 8 and app.errors.curves.best_k
