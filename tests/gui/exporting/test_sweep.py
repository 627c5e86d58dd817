"""The sweep over k as a GIF."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
from PIL import Image, ImageSequence
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit

from knnstudio.data.generators import blank
from knnstudio.engine.progress import drain
from knnstudio.gui.appearance import Mode
from knnstudio.gui.exporting.gif import save_gif
from knnstudio.gui.exporting.sweep import sweep_ks
from knnstudio.gui.theme import LIGHT
from knnstudio.study.study import Study
from tests.gui.driver import wait_until
from tests.tables import patients, written


def read(path):
    with Image.open(path) as gif:
        frames = [(np.array(f.convert("RGB"), int), f.info["duration"]) for f in ImageSequence.Iterator(gif)]
        assert gif.info["loop"] == 0
    return np.array([pixels for pixels, _ in frames]), [pause for _, pause in frames]


def begin(app, path):
    app.window.exporter.sweep.trigger()
    dialog = app.dialog()
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def test_a_sweep_runs_from_one_to_the_largest_k_in_few_frames():
    assert sweep_ks(1) == [1] and sweep_ks(4) == [1, 2, 3, 4]
    for largest in (49, 200, 100_000):
        ks = sweep_ks(largest)
        assert ks[:2] == [1, 2] and ks[-1] == largest and 25 < len(ks) <= 48 and ks == sorted(set(ks))


def test_common_colours_are_exact_and_a_still_pixel_never_changes(tmp_path):
    frames = np.random.default_rng(0).integers(0, 1 << 24, (3, 40, 60), np.uint32)
    frames[:, :10], frames[:, 10:15], frames[:, 15:20] = 0xFFFFFF, 0xFEFEFD, frames[0, 15:20]
    found, pauses = read(drain(save_gif(tmp_path / "a.gif", frames, [100, 200, 300])))
    assert pauses == [100, 200, 300]
    assert (found[:, :10] == 255).all() and (found[:, 10:15] == (254, 254, 253)).all()
    assert (found[:, 15:20] == found[0, 15:20]).all()
    assert np.abs(found[..., 0] - (frames >> 16)).mean() < 12


def test_the_map_changes_and_the_line_moves_in_a_steady_frame(app, tmp_path):
    app.context.appearance.set_mode(Mode.DARK)
    app.show(replace(app.study, k_limit=5))
    next(each for each in app.window.k_bar.speeds.actions() if each.text() == "2×").trigger()
    study = app.study
    begin(app, tmp_path / "k.gif")
    app.settle()
    frames, pauses = read(tmp_path / "k.gif")
    assert frames.shape == (5, 720, 1280, 3) and pauses == [1200, 140, 140, 140, 1200]
    assert (frames[:, 0, 0] == 255).all() and app.study is study
    maps, errors = frames[:, 150:600, :720], frames[:, :, 720:]
    assert (np.diff(maps, axis=0).any(axis=3).mean(axis=(1, 2)) > 0.01).all()
    lines = (errors == QColor(LIGHT.accent).getRgb()[:3]).all(axis=3).sum(axis=1).argmax(axis=1)
    np.testing.assert_allclose(
        (lines - lines[0]) / np.ptp(lines), np.log([1, 2, 3, 4, 5]) / np.log(5), atol=0.01
    )
    for axis in (frames[:, 100:, :40], errors[:, 100:, :60], frames[:, -50:]):
        assert (axis == axis[0]).all() and axis.min() < 100


def test_it_shows_progress_and_cancelling_leaves_no_file(app, tmp_path):
    channels, status = len(app.context.worker.channels), app.window.status
    begin(app, tmp_path / "k.gif")
    wait_until(lambda: any((run.fraction or 0) > 0.04 for run in app.window.workflows.runs), drain=False)
    assert status.progress.isVisible() and 40 < status.progress.value() < 500
    app.press("Cancel", status)
    assert not list(tmp_path.iterdir()) and not status.progress.isVisible()
    assert len(app.context.worker.channels) == channels


def test_an_empty_canvas_is_refused(app, tmp_path):
    app.show(Study.of(blank(classification=True)))
    begin(app, tmp_path / "k.gif")
    assert "nothing to export" in app.dialog().text() and not list(tmp_path.iterdir())


def test_the_command_writes_only_the_gif_and_launch_needs_no_pillow(tmp_path):
    table = written(patients(), tmp_path / "t.csv")
    script = (
        "import sys, knnstudio.gui.shell.app, knnstudio.gui.exporting.headless, knnstudio.cli as cli;"
        "assert 'PIL' not in sys.modules; sys.exit(cli.main())"
    )
    options = [table, "--k", "1-3", "--format", "gif", "--out", tmp_path / "out"]
    done = subprocess.run([sys.executable, "-c", script, "export", *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    [path] = (tmp_path / "out").iterdir()
    assert done.stdout.strip() == str(path) and len(read(path)[0]) == 3
