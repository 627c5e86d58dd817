"""The control for Minkowski's power."""

import math
from collections.abc import Hashable

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QSlider, QWidget

from knnstudio.gui.document import Document
from knnstudio.gui.widgets.basic import ignore_passing_wheel, named, row
from knnstudio.gui.widgets.forms import NumberBox
from knnstudio.study.study import Study

# The slider is logarithmic, since the shape changes most near p = 1. At its end, p = 16 is nearly a square.
STEPS_PER_DOUBLING, DOUBLINGS = 20, 4


class PowerControl(QWidget):
    """A number box and a slider for p. A drag is one undo step."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._drag: Hashable = None
        self.box = named(NumberBox(lambda p: self._set(p, "model.p"), 1, 100, 0.5, 2), "Power p")
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Power p slider")
        self.slider.setRange(0, STEPS_PER_DOUBLING * DOUBLINGS)
        self.slider.setPageStep(STEPS_PER_DOUBLING)
        self.slider.sliderPressed.connect(self._begin_drag)
        self.slider.valueChanged.connect(self._slide)
        ignore_passing_wheel(self.slider)
        # The box gives up the room that it keeps for p = 100, so that the slider is worth dragging.
        self.setLayout(layout := row(self.box, self.slider))
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)

    def sizeHint(self) -> QSize:
        """A slider's own hint doesn't grow with the text."""
        return super().sizeHint() + QSize(2 * self.fontMetrics().height(), 0)

    def show_study(self, study: Study) -> None:
        self.box.show_value(study.model.p)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(STEPS_PER_DOUBLING * math.log2(study.model.p)))

    def _begin_drag(self) -> None:
        self._drag = object()

    def _slide(self, position: int) -> None:
        gesture = self._drag if self.slider.isSliderDown() else "model.p"
        self._set(round(2 ** (position / STEPS_PER_DOUBLING), 2), gesture)

    def _set(self, p: float, gesture: Hashable) -> None:
        self._document.set("model.p", p, "Change Power p", gesture)
