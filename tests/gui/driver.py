"""Drives the real window with real events."""

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import StepRef
from knnstudio.gui.appearance import Mode
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.reader import Reader
from knnstudio.gui.shell.app import first_study
from knnstudio.gui.shell.window import MainWindow

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NO_KEYS = Qt.KeyboardModifier.NoModifier
GIVE_UP_MILLISECONDS = 120_000


def wait_until(condition, drain=True):
    """Handle events until the condition holds. The timer only turns a hang into a failure.

    With `drain`, the events that are waiting by then are handled too.
    """
    watchdog = QTimer(singleShot=True)
    watchdog.start(GIVE_UP_MILLISECONDS)
    QApplication.processEvents()
    while not condition():
        assert watchdog.isActive(), "the window never settled"
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        if drain and condition():
            QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class Driver:
    def __init__(self, study=None):
        self.context = AppContext.fresh(study or first_study(), Mode.LIGHT)
        self.document = self.context.document
        self.window = MainWindow(self.context)
        self.window.resize(1280, 720)
        self.window.show()
        self.activate()
        self.settle()

    def activate(self):
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)

    def close(self):
        stopped = self.window.dispose()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return stopped

    def settle(self):
        def busy():
            parts = self.context.worker, self.window.workflows, self.window.tabs.page
            return any(each.busy for each in (*parts, *self.window.navigation.findChildren(Reader)))

        wait_until(lambda: not busy())

    def show(self, study):
        self.document.edit("Open", lambda _: study)
        self.settle()

    def play(self, lesson, step=0, course=None):
        """Open a step of the built-in course, or of another, and return the step bar."""
        self.window.player.play(course or builtin_course(), StepRef(lesson, step))
        self.settle()
        return self.window.navigation.bar

    def open(self, page):
        self.document.look(page=page)
        self.settle()
        return self.window.tabs.page

    @property
    def study(self):
        return self.document.study

    @property
    def explore(self):
        return self.window.tabs.pages["explore"]

    @property
    def canvas(self):
        return self.explore.canvas

    @property
    def errors(self):
        return self.explore.errors

    def dialog(self):
        """The dialog on top."""
        self.settle()
        return QApplication.activeModalWidget()

    def control(self, name, within=None):
        """The visible control with this label or text."""
        for widget in (within or self.window).findChildren(QWidget):
            text = widget.text().replace("&", "") if isinstance(widget, QAbstractButton) else ""
            if widget.isVisible() and name in (widget.accessibleName(), text):
                return widget
        return None

    def press(self, name, within=None):
        QTest.mouseClick(self.control(name, within), LEFT)
        self.settle()

    def pick(self, name, text):
        picker = self.control(name)
        picker.showPopup()
        picker.view().setCurrentIndex(picker.model().index(picker.findText(text), 0))
        assert picker.view().currentIndex().isValid(), f"{name} doesn't offer {text}"
        QTest.keyClick(picker.view(), Qt.Key.Key_Return)
        self.activate()
        self.settle()

    def enter(self, name, text):
        box = next(
            w
            for w in self.window.findChildren(QWidget)
            if w.accessibleName() == name and w.isVisible() and hasattr(w, "selectAll")
        )
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        self.window.k_bar.slider.setFocus()
        self.settle()

    def key(self, keys):
        self.activate()
        QTest.keySequence(self.window.focusWidget() or self.window, keys)
        self.settle()

    def pixel(self, place, plot=None):
        x, y = (plot or self.canvas.plot).pixels_of(np.array([place], float))[0]
        return QPoint(round(x), round(y))

    def click(self, place, button=LEFT, plot=None):
        plot = plot or self.canvas.plot
        QTest.mouseClick(plot.viewport(), button, NO_KEYS, self.pixel(place, plot))
        self.settle()

    def hover(self, place):
        viewport, at, none = self.canvas.plot.viewport(), QPointF(self.pixel(place)), Qt.MouseButton.NoButton
        move = QMouseEvent(QEvent.Type.MouseMove, at, viewport.mapToGlobal(at), none, none, NO_KEYS)
        QApplication.sendEvent(viewport, move)
        self.settle()

    def drag(self, *places, plot=None, keys=NO_KEYS):
        plot = plot or self.canvas.plot
        first, *rest = [self.pixel(place, plot) for place in places]
        QTest.mousePress(plot.viewport(), LEFT, keys, first)
        for pixel in rest:
            QTest.mouseMove(plot.viewport(), pixel)
            QApplication.processEvents()
        QTest.mouseRelease(plot.viewport(), LEFT, keys, rest[-1])
        self.settle()

    def wheel(self, place, notches):
        self.turn_wheel(self.canvas.plot.viewport(), 120 * notches, self.pixel(place))

    def turn_wheel(self, widget, angle, pixel=None):
        at = QPointF(pixel or widget.rect().center())
        phase, no_button = Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
        event = QWheelEvent(
            at, widget.mapToGlobal(at), QPoint(), QPoint(0, angle), no_button, NO_KEYS, phase, False
        )
        QApplication.sendEvent(widget, event)
        self.settle()

    def choose_file(self, path):
        """Answer the open file dialog."""
        dialog = self.dialog()
        dialog.findChild(QWidget, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()
