"""Gestures on tables of many sizes: the wait for a visible answer, and the window's longest stall."""

import gc
import itertools
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer

from knnstudio.data.dataset import Column, Dataset
from knnstudio.engine.metrics.definitions import Euclidean, Metric, Tangent
from knnstudio.engine.params import Params
from knnstudio.engine.weights import InverseDistance
from knnstudio.gui.application import application
from knnstudio.study.canvas.projection import CanvasSpec
from knnstudio.study.study import Study
from tests.benchmarks.large import Pulse
from tests.benchmarks.timing import Case, private_settings
from tests.benchmarks.wide import clusters
from tests.benchmarks.window import PaintWatch
from tests.gui.driver import Driver, wait_until

ALLOWED = 0.1
# Work that takes longer is watched for this long, and then cancelled.
WATCHED_MILLISECONDS = 800
KINDS = {"2 classes": {}, "20 classes, tied": {"classes": 20, "tied": True}}
MODELS = {
    "1 / distance": Params(weights=InverseDistance()),
    **{metric.label: Params(metric) for metric in Metric.all() if metric not in (Euclidean(), Tangent())},
}


def table(n, p, **kind):
    sample = clusters(n, p, **kind)
    columns = tuple(Column(f"x{index}") for index in range(p))
    dataset = Dataset.of("table", columns, sample.x, "y", sample.y, sample.classes)
    return Study.of(replace(dataset, is_table=True))


def gestures(app):
    document = app.document

    def zoom():
        left, right, bottom, top = np.array(document.view_state.window) * 0.8
        app.canvas.look_at(left, right, bottom, top)

    yield "k moved", lambda: document.set("k", app.study.k + 1, "")
    yield "zoom", zoom
    for name, model in MODELS.items():
        yield name, lambda model=model: document.set("model", model, "")


class Watcher:
    def __init__(self):
        self.app, self._pulse = Driver(), Pulse()
        self._paints = PaintWatch(self.app)
        self.app.canvas.plot.viewport().repaint()
        self._progress = self.app.window.statusBar().progress
        gc.freeze()  # as the app does once it has started

    def show(self, study):
        self.app.document.edit("Open", lambda _: study)
        wait_until(lambda: self._paints.painted and self._paints.painted.scene.spec == CanvasSpec.of(study))
        self.watch()

    def timed(self, gesture):
        """Seconds until a new map or the progress bar shows, and the longest stall."""
        before, waits = self._painted_map, []

        def work():
            started = time.perf_counter()
            gesture()
            wait_until(lambda: self._answered(before), drain=False)
            waits.append(time.perf_counter() - started)
            self.watch()

        stall = self._pulse.during(work)
        return waits[0], stall

    @property
    def _painted_map(self):
        return self._paints.painted and self._paints.painted.map

    def _answered(self, before):
        return self._painted_map not in (before, None) or self._progress.isVisible()

    def watch(self):
        worker, patience = self.app.context.worker, QTimer(singleShot=True)
        patience.start(WATCHED_MILLISECONDS)
        wait_until(lambda: not (worker.busy and patience.isActive()))
        wait_until(self._cancelled)

    def _cancelled(self):
        for channel in self.app.context.worker.channels:
            channel.interrupt()
        return not self.app.window.tabs.page.busy


def cases():
    private_settings()
    application()
    watcher = Watcher()
    for n, p in itertools.product((200, 10_000, 100_000), (2, 20, 200)):
        timings = []
        for kind, shape in KINDS.items():
            watcher.show(table(n, p, **shape))
            timings += [(*watcher.timed(work), f"{name}, {kind}") for name, work in gestures(watcher.app)]
        for index, what in enumerate(("first answer", "longest stall")):
            worst = max(timings, key=lambda timing: timing[index])
            yield Case(f"{n:,} × {p}, {what} ({worst[2]})", worst[index], "allowance", ALLOWED, within=1)
    watcher.app.context.worker.shut_down(60)
    watcher.app.close()
