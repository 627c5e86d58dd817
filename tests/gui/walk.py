"""A seeded random walk through the real window.

A long one:  python -m tests.gui.walk STEPS [SEED]
"""

import gc
import logging
import random
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QCheckBox, QListWidget, QPushButton, QTableView

from knnstudio.course.builtin import builtin_course
from knnstudio.engine.progress import drain
from knnstudio.gui.appearance import Mode
from knnstudio.gui.exporting import jobs
from knnstudio.gui.exporting.render import ExportSize
from knnstudio.gui.views.pages import PAGES
from knnstudio.gui.widgets.basic import Picker
from knnstudio.study.analyses.results import results
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.files.writing import save_study
from tests.awkward import AWKWARD
from tests.gui.driver import LEFT, NO_KEYS, RIGHT, Driver
from tests.gui.fresh import assert_same_numbers, assert_views_are_fresh, outcome
from tests.tables import patients, written

KEYS = [*"DSEIOPBLVKTMFN123[]+-", "Shift+N", "Shift+A", "Z", "Ctrl+B", "Esc", "Ctrl+P"]
PLOT_KEYS = ["Left", "Down", "Ctrl+Right", "Ctrl+Up", "Shift+Left", "Space", "Del", "+"]


class Walk:
    """Most steps don't wait for the worker, so the next one lands in the middle of a computation."""

    def __init__(self, app, seed, folder):
        self.app, self.random, self.folder = app, random.Random(seed), folder
        self.table = written(patients(), folder / "patients.csv")
        self.saved = drain(save_study(folder / "walk.knnstudy", app.study, app.document.view_state))
        self.moves = {
            self.mouse: 22,
            self.key: 16,
            self.plot_keys: 4,
            self.undo: 8,
            self.control: 22,
            self.page: 6,
            self.data: 3,
            self.file: 2,
            self.cancel: 2,
            self.look: 1,
            self.check: 4,
        }

    def step(self):
        self.random.choices(list(self.moves), list(self.moves.values()))[0]()
        for _ in range(self.random.randrange(3)):
            QApplication.processEvents()
        while dialog := QApplication.activeModalWidget():
            assert "failed" not in getattr(dialog, "text", str)()
            dialog.reject()
            QApplication.processEvents()

    def mouse(self):
        for plot in self.random.sample(shown := self.app.window.tabs.page.shown_plots, min(1, len(shown))):
            viewport, button = plot.viewport(), self.random.choice([LEFT] * 5 + [RIGHT])
            at = QPoint(self.random.randrange(viewport.width()), self.random.randrange(viewport.height()))
            QTest.mousePress(viewport, button, NO_KEYS, at)
            for _ in range(self.random.choice([0, 0, 4])):
                at += QPoint(self.random.randint(-25, 25), self.random.randint(-25, 25))
                QTest.mouseMove(viewport, at)
                QApplication.processEvents()
            QTest.mouseRelease(viewport, button, NO_KEYS, at)

    def key(self, keys=None):
        self.app.activate()
        self.app.window.k_bar.slider.setFocus()
        QTest.keySequence(self.app.window, keys or self.random.choice(KEYS))

    def plot_keys(self):
        self.app.activate()
        for plot in self.app.window.tabs.page.shown_plots[:1]:
            plot.setFocus(Qt.FocusReason.TabFocusReason)
            for keys in self.random.choices(PLOT_KEYS, k=3):
                QTest.keySequence(plot, keys)

    def undo(self):
        self.key(self.random.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"]))

    def control(self):
        kinds = (Picker, QAbstractSpinBox, QCheckBox, QPushButton, QListWidget, QTableView)
        found = [widget for kind in kinds for widget in self.app.window.findChildren(kind)]
        for widget in self.random.sample(
            usable := [w for w in found if w.isVisible() and w.isEnabled()], min(1, len(usable))
        ):
            if isinstance(widget, QPushButton | QCheckBox):
                QTest.keyClick(widget, Qt.Key.Key_Space)
                continue
            direction = self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down])
            for _ in range(self.random.randint(1, 3)):
                if not QApplication.activeModalWidget():
                    QTest.keyClick(widget, direction)
            if isinstance(widget, QListWidget):
                QTest.keyClick(widget, Qt.Key.Key_Space)

    def page(self):
        self.app.document.look(page=self.random.choice(["explore"] * 12 + ["results", "rows", *PAGES]))

    def data(self):
        window, choice = self.app.window, self.random.random()
        if choice < 0.4:
            self.app.document.edit("Open", lambda _: self.random.choice(list(AWKWARD.values())))
        elif choice < 0.7:
            window.player.play(builtin_course(), self.random.choice(list(builtin_course().steps)))
        elif choice < 0.85:
            window.tables.open_example(self.random.choice(["iris", "penguins", "wine"]))
        else:
            window.open(self.table)
            if dialog := self.app.dialog():
                QTest.keyClick(dialog, Qt.Key.Key_Return)
                self.app.settle()

    def file(self):
        window, page, choice = self.app.window, self.app.window.tabs.page, self.random.random()
        if choice < 0.35:
            window.studies.current.path = self.saved
            window.studies.save()
        elif choice < 0.6:
            window.open(self.saved)
        elif page.shown_plots:
            path = self.folder / f"figure.{self.random.choice(['png', 'svg', 'pdf', 'csv'])}"
            window.workflows.start(
                "",
                jobs.export_plot(
                    page, self.random.choice(page.shown_plots), ExportSize(300, 260, 96), [path]
                ),
            )

    def cancel(self):
        for channel in list(self.app.context.worker.channels):
            channel.interrupt()

    def look(self):
        choice = self.random.random()
        if choice < 0.2:
            self.app.context.appearance.set_mode(self.random.choice([Mode.LIGHT, Mode.DARK]))
        elif choice < 0.5:
            self.app.window.sidebar.validation.heading.click()
        else:
            self.app.window.resize(self.random.randint(1000, 1400), self.random.randint(600, 800))

    def check(self):
        app = self.app
        app.window.k_bar.timer.stop()
        app.settle()
        key = self.random.choice(["explore", "explore", "results"])
        page = app.open(key)
        for channel in app.context.worker.channels:
            channel.resume()
        app.settle()
        if key == "explore":
            assert_views_are_fresh(app)
            return
        fresh, problem = outcome(results(ValidationSetup.of(app.study), app.study.k))
        assert page.figure.problem == problem
        if fresh:
            expected = (app.document.view_state.on_test and fresh.test) or fresh.cv or fresh.test
            assert_same_numbers(page.evaluation.numbers(), expected.numbers())


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 >> 20


def main(steps, seed=0):
    from knnstudio.gui.application import application
    from tests.benchmarks.timing import private_settings

    private_settings()
    application(offscreen=True)
    faults = []
    sys.excepthook = lambda *error: (faults.append(error), sys.__excepthook__(*error))
    logging.getLogger("knnstudio.gui.tasks.threads").addFilter(lambda record: faults.append(record) or True)
    app = Driver()
    with tempfile.TemporaryDirectory() as folder:
        walk = Walk(app, seed, Path(folder))
        for done in range(1, steps + 1):
            walk.step()
            assert not faults, f"step {done}"
            if done % 1000 == 0:
                gc.collect()
                print(
                    f"{done} steps: {resident_megabytes()} MB, {len(QApplication.allWidgets())} widgets",
                    flush=True,
                )
        walk.check()
    assert app.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
