"""The real window. Run it on a display (or under Xvfb), since painting is part of the work."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from knnstudio.data.generators import default_recipe, generate
from knnstudio.gui.application import application
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.study import Study
from tests.benchmarks.timing import Case, private_settings
from tests.gui.driver import LEFT, NO_KEYS, Driver, wait_until

BARE_PLOT = """
import pyqtgraph as pg, scipy.spatial
from PySide6.QtWidgets import QApplication
class Shown(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        print(flush=True)
app = QApplication([]); plot = Shown(); plot.plot([1, 3, 2]); plot.resize(1280, 720); plot.show(); app.exec()
"""
# The real entry point, reporting the first paint that has the finished map.
OUR_START = """
from knnstudio.cli import main
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.plotting.items import Raster
paint = Plot.paintEvent
def reporting(plot, event):
    paint(plot, event)
    if any(kind is Raster for kind, _ in plot.sketch.marks):
        print(flush=True)
Plot.paintEvent = reporting
main([])
"""


class PaintWatch(QObject):
    """Notes which picture the canvas had when it was last painted."""

    def __init__(self, app):
        super().__init__()
        self.app, self.painted = app, None
        app.canvas.plot.viewport().installEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint:
            self.painted = self.app.canvas.picture
        return False

    def seconds_until_painted(self, gesture):
        app, started = self.app, time.perf_counter()
        gesture()
        wait_until(
            lambda: (
                (shown := self.painted)
                and shown.map
                and (shown.k, shown.scene.spec.split.dataset) == (app.study.k, app.study.dataset)
            ),
            drain=False,
        )
        seconds = time.perf_counter() - started
        app.settle()
        return seconds


def repaint_seconds(app, repeats=40):
    """Every visible widget, since Qt skips the opaque ones that it takes to be unchanged."""
    widgets = [widget for widget in (app.window, *app.window.findChildren(QWidget)) if widget.isVisible()]
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        for widget in widgets:
            widget.update()
        QApplication.sendPostedEvents(app.window, QEvent.Type.UpdateRequest)
        times.append(time.perf_counter() - started)
        QTest.qWait(5)
    return statistics.median(times)


def launch_seconds(script):
    # With Python's bytecode cache, as the libraries have it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout.readline()
        seconds = time.perf_counter() - started
        process.kill()
    return seconds


def cases():
    private_settings()
    runs = [[launch_seconds(script) for script in (OUR_START, BARE_PLOT)] for _ in range(7)]
    ours, theirs = np.min(runs, axis=0)
    yield Case("launch to the first finished picture", ours, "a bare plot", theirs, within=1.5)

    application()
    app = Driver()
    watch = PaintWatch(app)
    viewport, random = app.canvas.plot.viewport(), np.random.default_rng(0)
    gestures = {
        "k moved": lambda: QTest.keyClick(app.window.k_bar.slider, Qt.Key.Key_Right),
        "point added": lambda: QTest.mouseClick(viewport, LEFT, NO_KEYS, app.pixel(random.normal(size=2))),
    }
    for name, gesture in gestures.items():
        app.document.set("k", 5 if name == "k moved" else 15, "")
        app.settle()
        turns = [(watch.seconds_until_painted(gesture), repaint_seconds(app, 3)) for _ in range(20)]
        seconds, idle = np.median(turns, axis=0)
        yield Case(f"{name} to the new map painted, n = 200", seconds, "an idle repaint", idle, within=2.5)

    heavy = replace(Study.of(generate(replace(default_recipe("mixture"), n=300_000))), score_all=True)
    channel = app.context.worker.channel("")
    channel.request(error_curves, ValidationSetup.of(heavy))
    busy = repaint_seconds(app)
    assert channel.busy
    yield Case("a repaint while the worker is busy", busy, "an idle repaint", idle, within=2.5)
    app.close()
