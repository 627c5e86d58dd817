import os
import shutil
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMenu

from knnstudio.cli import main
from knnstudio.engine.progress import drain
from knnstudio.gui.appearance import Mode
from knnstudio.gui.exporting import jobs
from knnstudio.gui.exporting.render import ExportSize
from knnstudio.study.files.writing import save_study
from knnstudio.study.view_state import ViewState
from tests.tables import patients, study_of, written

SVG = "{http://www.w3.org/2000/svg}"


def tool(name):
    if not shutil.which(name):
        (pytest.fail if os.environ.get("KNNSTUDIO_REQUIRE_DATA") else pytest.skip)(f"{name} is not installed")
    return name


def export(app, plot, path, dpi=96):
    sheet = ExportSize(plot.width(), plot.height(), dpi)
    app.window.workflows.start("", jobs.export_plot(app.window.tabs.page, plot, sheet, [path]))
    app.settle()
    return path


def rasterised(path):
    target = path.with_name("seen.png")
    if path.suffix == ".svg":
        subprocess.run([tool("rsvg-convert"), "-z", "2", "-o", target, path], check=True)
    elif path.suffix == ".pdf":
        subprocess.run(
            [tool("pdftoppm"), "-png", "-r", "192", "-singlefile", path, target.with_suffix("")], check=True
        )
    return Image.open(path if path.suffix == ".png" else target).convert("RGB")


def difference(left, right):
    """The worst block's mean difference, of 255: blind to antialiasing, but not to a missing mark."""
    size = left.width // 12, left.height // 12
    blocks = [np.asarray(image.resize(size, Image.Resampling.BILINEAR), float) for image in (left, right)]
    return np.abs(blocks[0] - blocks[1]).max()


def screen(plot, folder):
    plot.grab().save(str(folder / "screen.png"))
    return Image.open(folder / "screen.png").convert("RGB")


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
@pytest.mark.parametrize("name", ["canvas", "errors"])
def test_an_independent_reader_sees_what_the_screen_shows(app, tmp_path, name, suffix):
    plot = getattr(app, name).plot
    before = screen(plot, tmp_path)
    app.key("B")
    app.enter("k", "5")
    app.document.look(pinned=(0.5, 1.0))
    app.settle()
    exported = rasterised(export(app, plot, tmp_path / f"figure.{suffix}", 192))
    assert difference(screen(plot, tmp_path), exported) < 30 < difference(before, exported)


def test_an_export_is_on_white_and_has_no_hover_marks(app, tmp_path):
    plain = export(app, app.canvas.plot, tmp_path / "plain.png").read_bytes()
    app.context.appearance.set_mode(Mode.DARK)
    app.hover((0.5, 0.5))
    assert app.canvas.probes["hovered"]
    assert export(app, app.canvas.plot, tmp_path / "hovered.png").read_bytes() == plain


def test_an_export_waits_for_the_finished_result(app, tmp_path):
    app.document.set("splitting.folds", 3, "")
    exported = pd.read_csv(export(app, app.errors.plot, tmp_path / "error.csv"))
    assert exported.cv_error.count() == 133


def test_a_tables_export_waits_too(app, tmp_path):
    page = app.open("results")
    app.document.set("k", 40, "")
    app.window.workflows.start("", jobs.export_table(page, "measures", tmp_path / "measures.csv"))
    app.settle()
    assert pd.read_csv(tmp_path / "measures.csv").Model[0] == "kNN, k = 40"


def test_vector_files_hold_real_markers_and_text(app, tmp_path):
    app.document.set("dataset", app.study.dataset.with_class_renamed(0, "<b>R&D"), "")
    svg = ElementTree.parse(export(app, app.canvas.plot, tmp_path / "canvas.svg"))
    assert len(list(svg.iter(f"{SVG}image"))) == 1 and len(list(svg.iter(f"{SVG}path"))) >= 200
    assert "<b>R&D" in [text.text for text in svg.iter(f"{SVG}text")]
    pdf = export(app, app.canvas.plot, tmp_path / "canvas.pdf")
    assert b"DCTDecode" not in pdf.read_bytes()
    assert "<b>R&D" in subprocess.run([tool("pdftotext"), pdf, "-"], capture_output=True, text=True).stdout


def test_the_dialog_saves_a_png_of_the_chosen_size_and_dpi(app, tmp_path):
    app.key("Ctrl+E")
    dialog = app.dialog()
    dialog.sides[0].setValue(12.7)
    dialog.sides[1].setValue(10.16)
    app.press("Save", dialog)
    app.choose_file(tmp_path / "figure")
    image = Image.open(tmp_path / "figure.png")
    assert image.size == (1500, 1200) and image.info["dpi"] == pytest.approx((300, 300), abs=0.1)


def test_a_failed_analysis_fails_the_whole_export(app, tmp_path, monkeypatch):
    monkeypatch.setattr("knnstudio.study.analyses.results.out_of_fold", lambda *_: 1 / 0)
    app.window.exporter.export_all(tmp_path)
    assert "ZeroDivisionError" in app.dialog().text()


def test_a_figure_is_copied_to_the_clipboard(app):
    app.key("Ctrl+Shift+C")
    assert QGuiApplication.clipboard().image().width() == round(app.canvas.plot.width() * 200 / 96)


def test_export_all_fills_a_folder_and_its_data_opens_again_unchanged(app, tmp_path):
    app.show(study_of(written(patients(), tmp_path / "patients.csv")))
    app.window.exporter.export_all(tmp_path)
    app.settle()
    folder = tmp_path / "knn-export"
    expected = {
        f"{name}.{suffix}"
        for name in ("canvas", "error", "results")
        for suffix in ("png", "svg", "pdf", "csv")
    }
    assert {path.name for path in folder.iterdir()} == expected | {
        "data.csv",
        "predictions.csv",
        "measures.csv",
        "classes.csv",
    }
    again, original = study_of(folder / "data.csv").dataset, app.study.dataset
    for part in ("features", "classes", "extras", "x", "y", "extra_values"):
        np.testing.assert_equal(getattr(again, part), getattr(original, part))
    assert "'=1+1" in set(pd.read_csv(folder / "predictions.csv").site)


def test_export_all_predicts_every_row_of_a_sampled_study(app, tmp_path, monkeypatch):
    for name, value in (("LONGEST_FULL_SCORING", 0), ("SAMPLED_SCORING", 0), ("LEAST_SAMPLE", 20)):
        monkeypatch.setattr(f"knnstudio.study.analyses.validation_setup.{name}", value)
    app.show(study_of(written(patients(), tmp_path / "patients.csv")))
    assert app.open("rows").sample_note
    app.window.exporter.export_all(tmp_path)
    app.settle()
    assert pd.read_csv(tmp_path / "knn-export" / "predictions.csv").prediction.count() == 120


def test_the_window_and_the_commands_agree_on_a_saved_study(app, tmp_path, capsys):
    table = written(patients(), tmp_path / "patients.csv")
    study = replace(study_of(table), k=23, k_limit=40).with_features((0, 1)).with_setting("splitting.seed", 3)
    saved = drain(save_study(tmp_path / "s.knnstudy", study, ViewState()))
    app.window.open(saved)
    app.settle()
    app.window.exporter.export_all(tmp_path)
    app.settle()
    command = [sys.executable, "-m", "knnstudio", "export", saved, "--format", "csv", "--out", tmp_path / "c"]
    subprocess.run(command, check=True)
    ours, theirs = (
        {path.name: path.read_text() for path in (tmp_path / name).glob("*.csv")}
        for name in ("knn-export", "c")
    )
    assert ours == theirs
    assert main(["evaluate", str(saved)]) == 0 and capsys.readouterr().out == ours["error.csv"]
    app.window.tables.predict(table)
    app.press("Save", app.dialog())
    app.choose_file(tmp_path / "new.csv")
    assert main(["predict", str(saved), "--new", str(table)]) == 0
    assert capsys.readouterr().out == (tmp_path / "new.csv").read_text()


def assert_refused(app, path):
    """Answer the file dialog with `path`, past its own question about replacing."""
    before = path.read_bytes()
    app.dialog().setOption(QFileDialog.Option.DontConfirmOverwrite)
    app.choose_file(path)
    assert "would replace the input file" in app.dialog().text() and path.read_bytes() == before
    app.dialog().accept()


@pytest.mark.parametrize("command", ["Data as CSV…", "Predictions as CSV…", "Save Numbers as CSV…"])
def test_no_export_replaces_a_file_that_the_window_read(app, tmp_path, command):
    table, test = (written(patients(), tmp_path / name) for name in ("data.csv", "test.csv"))
    saved = drain(save_study(tmp_path / "s.knnstudy", app.study, ViewState()))
    app.window.open(saved)
    app.settle()
    app.window.open(table)
    QTest.keyClick(app.dialog(), Qt.Key.Key_Return)
    app.settle()
    app.window.tables.use_test_file(test)
    app.settle()
    os.link(test, tmp_path / "hard.csv")
    (tmp_path / "soft.csv").symlink_to(saved)
    menu = QMenu(app.window)
    app.window.exporter.fill(menu)
    offered = [action for each in (menu, *menu.findChildren(QMenu)) for action in each.actions()]
    for name in ("data.csv", "hard.csv", "soft.csv"):
        next(action for action in offered if action.text().replace("&", "") == command).trigger()
        assert_refused(app, tmp_path / name)


def test_predictions_do_not_replace_their_rows_and_can_still_be_saved(app, tmp_path):
    app.show(study_of(written(patients(), tmp_path / "patients.csv")))
    app.window.tables.predict(new := written(patients(9), tmp_path / "new.csv"))
    app.press("Save", app.dialog())
    assert_refused(app, new)
    app.press("Save", app.dialog())
    app.choose_file(tmp_path / "other.csv")
    assert pd.read_csv(tmp_path / "other.csv").prediction.count() == 9
