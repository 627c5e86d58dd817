"""The window on a table of 1,000,000 × 10: how long the GUI thread is ever held, and the memory."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from knnstudio.gui.application import application
from tests.benchmarks.timing import Case, private_settings
from tests.gui.driver import Driver

WRITE_TABLE = """
import sys, numpy as np, pandas as pd
x = np.random.default_rng(0).normal(size=(1_000_000, 10))
table = pd.DataFrame(x[:, :9].round(4), columns=list("abcdefghi"))
table["label"] = np.where(x[:, 0] * x[:, 1] + 0.5 * x[:, 9] > 0, "yes", "no")
table.to_csv(sys.argv[1], index=False)
"""
LONGEST_STALL = 0.1


class Pulse:
    """The longest gap between the ticks of a 5 ms timer."""

    def __init__(self):
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    def during(self, work):
        self._last, self._longest = time.perf_counter(), 0.0
        self._timer.start()
        work()
        self._tick()
        self._timer.stop()
        return self._longest

    def _tick(self):
        now = time.perf_counter()
        self._last, self._longest = now, max(self._longest, now - self._last)


def cases():
    private_settings()
    application()
    app, pulse = Driver(), Pulse()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        subprocess.run([sys.executable, "-c", WRITE_TABLE, path], check=True)
        for name, work in {
            "reading": lambda: (app.window.open(path), app.dialog()),
            "importing and scoring": lambda: (QTest.keyClick(app.dialog(), Qt.Key.Key_Return), app.settle()),
            "moving k": lambda: app.key("]"),
            "the Results tab": lambda: app.open("results"),
            "the Data tab": lambda: app.open("rows"),
        }.items():
            started = time.perf_counter()
            stall = pulse.during(work)
            what = f"1,000,000 × 10, {name} ({time.perf_counter() - started:.1f} s): longest stall"
            yield Case(what, stall, "allowance", LONGEST_STALL, within=1)
    assert len(app.study.dataset) == 1_000_000
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    yield Case("1,000,000 × 10: peak memory", peak, "allowance", 2, within=1, unit="GB")
    app.close()
