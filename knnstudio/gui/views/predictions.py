"""New rows with their predictions, to look over and save."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from knnstudio.engine.errors import InputError
from knnstudio.gui import dialogs
from knnstudio.gui.errands import SAVING, Errand, Errands
from knnstudio.gui.studio import Studio
from knnstudio.gui.views.table_view import TableView
from knnstudio.gui.widgets import column, label
from knnstudio.study.predicting import NewRows
from knnstudio.study.saving import protect_inputs, save_csv


class PredictionsDialog(QDialog):
    def __init__(
        self, studio: Studio, errands: Errands, predicted: NewRows, name: str, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Predictions")

        def save(path: Path) -> Errand:
            yield save_csv(path, predicted.columns)
            studio.said.emit(f"Saved {path}.")

        def chosen(path: Path) -> None:
            try:
                protect_inputs([path], studio.inputs)
            except InputError as error:
                dialogs.tell(self, str(error))
                return
            errands.start(SAVING, save(path))
            QTimer.singleShot(100, self, self.accept)  # closing with the file dialog can lose the focus

        self.table = TableView("Predictions")
        self.table.show_numbers(
            predicted.columns[predicted.given :] + predicted.columns[: predicted.given], 8
        )
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Close
        )
        buttons.accepted.connect(lambda: dialogs.ask_to_save(self, "Save Predictions", name, chosen))
        buttons.rejected.connect(self.reject)
        self.setLayout(
            column(label("\n".join(predicted.notes), wrap=True), self.table, buttons, margins=12, spacing=10)
        )
        buttons.button(QDialogButtonBox.StandardButton.Save).setFocus()
        self.resize(900, 540)
