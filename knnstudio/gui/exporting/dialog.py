"""The size and resolution of an exported figure."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from knnstudio.engine.errors import InputError
from knnstudio.gui.exporting.render import SCREEN_DPI, Sheet
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.widgets.basic import Picker, label
from knnstudio.gui.widgets.forms import NumberBox

PIXELS_PER_CM = SCREEN_DPI / 2.54
FORMATS = [("PNG image", "png"), ("SVG, vector", "svg"), ("PDF, vector", "pdf")]


class FigureDialog(QDialog):
    """`chosen` carries the sheet and the file's suffix."""

    chosen = Signal(object, str)

    def __init__(self, plot: Plot, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Export Figure")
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
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        self._save = buttons.button(QDialogButtonBox.StandardButton.Save)
        buttons.accepted.connect(self._finish)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(label(plot.sketch.title, "strong", wrap=True))
        for text, control in (
            ("&Format", self.format),
            ("&Width", self.sides[0]),
            ("&Height", self.sides[1]),
            ("&DPI", self.dpi),
        ):
            form.addRow(text, control)
        form.addRow("", self.white)
        form.setRowVisible(self.white, plot.theme.dark)
        form.addRow(self.outcome)
        form.addRow(buttons)
        self.setMinimumWidth(320)
        self._refresh()

    def _sheet(self) -> Sheet:
        width, height = (round(box.value() * PIXELS_PER_CM) for box in self.sides)
        return Sheet(width, height, int(self.dpi.value()), self.white.isChecked())

    def _refresh(self) -> None:
        try:
            pixels = self._sheet().pixels
        except InputError as error:
            self.outcome.setText(str(error))
            self._save.setEnabled(False)
            return
        self._save.setEnabled(True)
        vector = "Lines, markers and text stay vectors. A map is an image at this DPI."
        self.outcome.setText(
            vector if self.format.currentIndex() else f"{pixels.width():,} × {pixels.height():,} pixels."
        )

    def _finish(self) -> None:
        sheet, suffix = self._sheet(), FORMATS[self.format.currentIndex()][1]
        self.accept()
        self.chosen.emit(sheet, suffix)
