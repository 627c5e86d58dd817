"""The k slider, in reach wherever k matters."""

import math
from collections.abc import Hashable

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle, QToolButton, QWidget

from knnstudio.data.generators import MAX_ROWS
from knnstudio.gui.context import AppContext
from knnstudio.gui.play_speed import SpeedMenu, play_speed, speed_name
from knnstudio.gui.widgets.basic import Notches, action, action_button, boxed, label, named, row, tip
from knnstudio.gui.widgets.forms import NumberBox
from knnstudio.manual.glossary import explanation
from knnstudio.study.data_split import DataSplit, training_count

POSITIONS = 2000
PLAY_MILLISECONDS = 160
PLAY_GROWTH = 1.07


class KSlider(QSlider):
    """A slider for k: logarithmic under the mouse, since small k differ most; in steps of one by key."""

    chosen = Signal(int, object)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._k = self._rows = 1
        self._gesture: Hashable = None
        self._wheel = Notches()
        self.setRange(0, POSITIONS)
        named(self, "k", f"{explanation('k')} The arrow keys change it by 1.")

    def show_k(self, k: int, rows: int) -> None:
        self._k, self._rows = k, max(rows, 1)
        with QSignalBlocker(self):
            self.setValue(round(POSITIONS * math.log(k) / math.log(max(rows, 2))))

    def step(self, by: int) -> None:
        self.chosen.emit(max(1, min(self._k + by, self._rows)), "k by key")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        steps = {key.Key_Left: -1, key.Key_Down: -1, key.Key_Right: 1, key.Key_Up: 1}
        steps |= {key.Key_PageDown: -10, key.Key_PageUp: 10, key.Key_Home: -self._k, key.Key_End: self._rows}
        if event.key() in steps:
            self.step(steps[key(event.key())])
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.step(self._wheel.of(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self)
            share = (event.position().x() - handle / 2) / max(1, self.width() - handle)
            self.chosen.emit(round(self._rows ** min(max(share, 0), 1)), self._gesture)


class KBar(QWidget):
    """The bar under the tabs: a number box and a slider for k, a play button, and n / k."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._rows = 0
        self._playback: Hashable = None
        self._counting = context.worker.channel("Splitting", canvas=True).on(finished=self._show)

        self.slider = KSlider()
        self.slider.chosen.connect(self._set_k)
        self.box = NumberBox(lambda k: self._set_k(k, "k by key"), 1, MAX_ROWS)
        named(self.box, "k", explanation("k"))
        self.sizes = label("", "muted")
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._advance)
        self.play = action(self, "&Play k", self._toggle, "Ctrl+P", "Play through the values of k")
        self.smaller = action(self, "&Smaller k", lambda: self.slider.step(-1), "[")
        self.larger = action(self, "&Larger k", lambda: self.slider.step(1), "]")
        play = action_button(context.set_icon(self.play, "play"))
        play.setIconSize(QSize(22, 22))
        self.speeds = SpeedMenu(self)
        self.speeds.chosen.connect(self._take_speed)
        self._speed = named(QToolButton(), "Play speed", "How fast k is played.")
        self._speed.setMenu(self.speeds)
        self._speed.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._speed.hide()  # until it matters
        self._take_speed()
        k = named(label("k", "figure"), "", explanation("k"))
        parts = play, self._speed, k, self.box, self.slider, self.sizes
        self._controls = boxed(row(*parts, spacing=10, stretch=self.slider))
        room = self._controls.sizePolicy()
        room.setRetainSizeWhenHidden(True)  # or the plots would jump from tab to tab
        self._controls.setSizePolicy(room)
        self._row = row(self._controls, margins=(4, 4, 8, 4), spacing=10)
        self.setLayout(self._row)
        context.document.changed.connect(self._refresh)
        context.appearance.changed.connect(self._refresh)
        self._refresh()

    def offer(self, wanted: bool) -> None:
        """Show or hide the controls. While they are hidden, the bar keeps the focus for the slider."""
        if wanted == self.play.isEnabled():
            return
        focused = self.window().focusWidget() in (self, self.slider)
        self._stop()
        self._controls.setVisible(wanted)
        for each in (self.play, self.smaller, self.larger):
            each.setEnabled(wanted)
        if focused:
            (self.slider if wanted else self).setFocus()

    def _refresh(self) -> None:
        split = DataSplit.of(self._context.study).without_folds()
        if split.splitting.holdout:
            self._counting.request(training_count, split)
            self._show(self._rows)
        else:
            self._counting.cancel()
            self._show(len(split.dataset))

    def _show(self, rows: int) -> None:
        self._rows, k = rows, self._context.study.k
        self.slider.show_k(k, rows)
        self.box.show_value(k)
        uniform = self._context.study.model.weights.is_uniform
        terms = ("n", "n / k") if uniform else ("n",)
        self.sizes.setToolTip("".join(tip(f"{term}: {explanation(term)}") for term in terms))
        self.sizes.setText(f"n = {rows:,}" + f"    n / k = {rows / k:,.1f}" * uniform)
        # As wide as it will ever be for these rows, so that the slider stays still while it is dragged.
        widest = f"n = {rows:,}    n / k = {rows:,}.00"
        self.sizes.setFixedWidth(self.sizes.fontMetrics().horizontalAdvance(widest))

    def _set_k(self, k: int, gesture: Hashable) -> None:
        if gesture is not self._playback:
            self._stop()
        self._context.document.set("k", k, "Change k", gesture)

    def _take_speed(self) -> None:
        self._speed.setText(speed_name())
        self.timer.setInterval(round(PLAY_MILLISECONDS / play_speed()))

    def _toggle(self) -> None:
        if self.timer.isActive():
            self._stop()
            return
        self._playback = object()
        if self._context.study.k >= self._rows:
            self._set_k(1, self._playback)
        self._context.set_icon(self.play, "pause")
        self._speed.show()
        self.timer.start()

    def _stop(self) -> None:
        if self.timer.isActive():
            self.timer.stop()
            self._context.set_icon(self.play, "play")

    def _advance(self) -> None:
        k = self._context.study.k
        if k >= self._rows:
            self._stop()
        elif not self._context.worker.canvas_busy:  # so that every picture is seen whole
            self._set_k(min(self._rows, max(k + 1, round(k * PLAY_GROWTH))), self._playback)
