import numpy as np
from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction

from knnstudio.gui.recent import recent_files
from knnstudio.gui.shell.autosave import autosave_folder
from knnstudio.study.study import Pin
from tests.gui.driver import Driver, wait_until


def test_save_new_and_open_bring_back_the_points_the_settings_and_the_view(app, tmp_path):
    app.click((0, 0))
    app.wheel((0, 0), 3)
    app.pick("Weights", "1 / distance")
    study, grid, path = app.study, app.canvas.picture.map.grid, tmp_path / "mine.knnstudy"
    app.key("Ctrl+S")
    app.choose_file(path)
    assert app.window.windowTitle() == "mine.knnstudy – kNN Studio" and recent_files() == [path]
    app.key("Ctrl+N")
    assert not len(app.study.dataset)
    app.window.open(path)
    app.settle()
    assert np.array_equal(app.study.dataset.x, study.dataset.x) and app.study.model == study.model
    assert app.canvas.picture.map.grid == grid
    assert app.window.close()


def test_a_long_file_name_loses_its_middle_in_the_title(app, tmp_path):
    app.key("Ctrl+S")
    app.choose_file(tmp_path / f"{'a' * 100}{'z' * 100}.knnstudy")
    assert app.window.windowTitle() == f"{'a' * 39}…{'z' * 11}.knnstudy – kNN Studio"


def test_save_never_overwrites_a_study_with_other_data(app, tmp_path):
    app.key("Ctrl+S")
    app.choose_file(tmp_path / "first.knnstudy")
    app.pick("Source", "Moons")
    app.key("Ctrl+S")
    assert app.dialog().windowTitle() == "Save Study"


def test_a_damaged_study_leaves_the_open_work_untouched(app, tmp_path):
    app.click((0, 0))
    before, path = app.study, tmp_path / "broken.knnstudy"
    path.write_bytes(b"PK\x03\x04 and no more")
    app.window.open(path)
    assert "broken.knnstudy is damaged" in app.dialog().text() and app.study is before


def test_closing_asks_about_a_drawing_even_after_other_data_replaced_it(app, tmp_path):
    app.click((0, 0))
    app.press("New sample")
    assert not app.window.close()
    app.press("Cancel", app.dialog())
    assert not app.window.close()
    app.press("Save", app.dialog())
    app.choose_file(tmp_path / "kept.knnstudy")
    app.settle()
    assert not app.window.isVisible() and (tmp_path / "kept.knnstudy").exists()
    assert not list(autosave_folder().glob("*"))


def test_merely_moving_k_closes_without_a_question_and_the_layout_is_remembered(app):
    app.key("]")
    app.press("Validation")
    assert app.window.close() and QSettings().contains("geometry")
    later = Driver()
    assert later.control("Folds")
    later.close()


def test_after_a_crash_the_next_start_offers_every_unsaved_drawing(app):
    app.click((0, 0))
    app.key("Ctrl+N")
    app.click((5, 5))
    app.window.autosave.timer.stop()
    app.window.autosave.timer.timeout.emit()
    app.settle()
    later = Driver()
    later.window.autosave.offer_recovery()
    assert later.dialog() is None  # its owner is alive
    next(autosave_folder().glob("*.lock")).unlink()
    later.window.autosave.offer_recovery()
    later.press("Restore", later.dialog())
    assert sorted(len(work.study.dataset) for work in later.window.studies.unsaved) == [1, 201]
    assert len(list(autosave_folder().glob("*/*.knnstudy"))) == 2
    later.close()


def test_an_earlier_state_of_a_file_never_overwrites_a_later_one(app, tmp_path):
    path = tmp_path / "mine.knnstudy"
    app.key("Ctrl+S")
    app.choose_file(path)
    app.click((1, 1))
    app.window.open(path)
    app.settle()
    app.click((0, 0))
    app.key("Ctrl+S")
    saved = path.read_bytes()
    assert not app.window.close()
    app.press("Save", app.dialog())
    assert app.dialog().windowTitle() == "Save Study" and path.read_bytes() == saved


def test_a_new_sample_keeps_the_file_and_the_unsaved_settings(app, tmp_path):
    app.pick("Distance", "Manhattan")
    app.key("N")
    assert len(app.window.studies.unsaved) == 1
    app.key("Ctrl+S")
    app.choose_file(tmp_path / "mine.knnstudy")
    app.key("N")
    app.key("N")
    assert app.window.windowTitle().startswith("mine.knnstudy*") and len(app.window.studies.unsaved) == 1
    app.key("Ctrl+Z")
    app.key("Ctrl+Z")
    assert not app.window.studies.unsaved


def test_closing_waits_for_a_save(app, tmp_path):
    app.window.studies.current.path = tmp_path / "mine.knnstudy"
    app.window.studies.save()
    assert not app.window.close()
    wait_until(lambda: not app.window.isVisible())
    assert (tmp_path / "mine.knnstudy").exists()


def test_up_to_four_fits_are_pinned_side_by_side(app):
    for k in (1, 5, 25, 125):
        app.enter("k", str(k))
        app.key("Ctrl+B")
    page = app.open("pins")
    assert [canvas.picture.k for canvas in page.canvases] == [1, 5, 25, 125]
    app.press("Unpin 2")
    assert [plot.sketch.title for plot in page.shown_plots] == ["k = 1", "k = 25", "k = 125"]


def test_a_new_population_is_offered_only_where_the_truth_is_random(app):
    [entry] = [each for each in app.window.findChildren(QAction) if each.shortcut() == "Shift+N"]
    assert entry.isEnabled()
    app.pick("Source", "Sine")
    assert not entry.isEnabled()


def test_a_pinned_map_never_has_another_fits_errors(app):
    app.document.edit("Pin", lambda study: study.with_pin())
    canvas = app.open("pins").canvases[0]
    first = canvas._caption
    app.document.set("pins", (Pin(1),), "Change the pin")
    assert first.startswith("Train") and canvas._caption != first
    app.settle()
    assert canvas._caption.startswith("Train 0.000")
