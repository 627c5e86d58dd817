"""The size and resolution of an exported figure."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from knnstudio.engine.errors import InputError
from knnstudio.gui.exporting.render import SCREEN_DPI, ExportSize
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.widgets.basic import Picker, label
from knnstudio.gui.widgets.dialogs import Button, Dialog
from knnstudio.gui.widgets.forms import NumberBox

PIXELS_PER_CM = SCREEN_DPI / 2.54
FORMATS = [("PNG image", "png"), ("SVG, vector", "svg"), ("PDF, vector", "pdf")]


class FigureDialog(Dialog):
    """The Export Figure dialog. `chosen` carries the `ExportSize` and the file's suffix."""

    chosen = Signal(object, str)

    def __init__(self, plot: Plot, parent: QWidget) -> None:
        super().__init__(parent, "Export Figure", Button.Save | Button.Cancel)
        self.format = Picker(lambda _: self._refresh())
        self.format.offer(FORMATS, "png")
        self.sides = [NumberBox(lambda _: self._refresh(), 5, 100, 1, 2) for _ in range(2)]
        for box, pixels in zip(self.sides, (plot.width(), plot.height()), strict=True):
            box.setSuffix(" cm")
            box.show_value(pixels / PIXELS_PER_CM)
        self.dpi = NumberBox(lambda _: self._refresh(), 48, 1200, 50)
        self.dpi.show_value(300)
        self.white = QCheckBox("On white")
        self.white.setChecked(True)
        self.outcome = label("", "muted", wrap=True)
        self.heading = label(plot.sketch.title, "strong", wrap=True)
        plot.title_changed.connect(self.heading.setText)  # the figure may still be on its way
        self.buttons.accepted.connect(self._finish)
        form = QFormLayout(self)
        form.addRow(self.heading)
        form.addRow("&Format", self.format)
        form.addRow("&Width", self.sides[0])
        form.addRow("&Height", self.sides[1])
        form.addRow("&DPI", self.dpi)
        form.addRow("", self.white)
        form.setRowVisible(self.white, plot.theme.dark)
        form.addRow(self.outcome)
        form.addRow(self.buttons)
        self.setMinimumWidth(320)
        self._refresh()

    def _size(self) -> ExportSize:
        width, height = (round(box.value() * PIXELS_PER_CM) for box in self.sides)
        return ExportSize(width, height, int(self.dpi.value()), self.white.isChecked())

    def _refresh(self) -> None:
        save = self.buttons.button(Button.Save)
        try:
            pixels = self._size().pixels
        except InputError as error:
            self.outcome.setText(str(error))
            save.setEnabled(False)
            return
        save.setEnabled(True)
        raster = f"{pixels.width():,} × {pixels.height():,} pixels."
        vector = "Lines, markers and text stay vectors. A map is an image at this DPI."
        self.outcome.setText(vector if self.format.currentIndex() else raster)

    def _finish(self) -> None:
        size, suffix = self._size(), FORMATS[self.format.currentIndex()][1]
        self.accept()
        self.chosen.emit(size, suffix)
