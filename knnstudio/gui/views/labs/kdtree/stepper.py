"""A control for going through numbered steps."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from knnstudio.gui.widgets.basic import button, ignore_passing_wheel, label, named, row


class Stepper(QWidget):
    """A slider between Back and Forward buttons. `chosen` gets a step, and a token for its gesture."""

    def __init__(self, chosen: Callable[[int, Hashable], None]) -> None:
        super().__init__()
        self.slider = slider = named(QSlider(Qt.Orientation.Horizontal), "Step", "How many steps are shown.")
        slider.setFixedWidth(150)
        slider.setPageStep(1)
        slider.valueChanged.connect(lambda step: chosen(step, self))
        ignore_passing_wheel(slider)
        back = button("Back", "Take back the last step.", lambda: slider.setValue(slider.value() - 1))
        forward = button("Forward", "Take the next step.", lambda: slider.setValue(slider.value() + 1))
        self._count = label("", "muted")
        self.setLayout(row(back, slider, forward, self._count, margins=(14, 0, 0, 0)))

    def show_step(self, step: int, last: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, last)
            self.slider.setValue(step)
        self._count.setText(f"{self.slider.value():,} of {last:,}")
