"""New rows with their predictions, to look over and save."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from knnstudio.engine.errors import InputError
from knnstudio.gui.context import AppContext
from knnstudio.gui.tasks.workflows import SAVING, Workflow, Workflows
from knnstudio.gui.widgets import dialogs
from knnstudio.gui.widgets.basic import column, label
from knnstudio.gui.widgets.table_view import TableView
from knnstudio.study.analyses.new_rows import NewRows
from knnstudio.study.files.saving import protect_inputs, save_csv


class PredictionsDialog(QDialog):
    def __init__(
        self, context: AppContext, workflows: Workflows, predicted: NewRows, name: str, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Predictions")

        def save(path: Path) -> Workflow:
            yield save_csv(path, predicted.columns)
            context.said.emit(f"Saved {path}.")

        def chosen(path: Path) -> None:
            try:
                protect_inputs([path], context.inputs)
            except InputError as error:
                dialogs.tell(self, str(error))
                return
            workflows.start(SAVING, save(path))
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
