"""New rows with their predictions, to look over and save."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from knnstudio.engine.errors import InputError
from knnstudio.gui.context import AppContext
from knnstudio.gui.tasks.workflows import SAVING, Workflow, Workflows
from knnstudio.gui.widgets import dialogs
from knnstudio.gui.widgets.basic import column, label
from knnstudio.gui.widgets.dialogs import Button, Dialog
from knnstudio.gui.widgets.table_view import TableView
from knnstudio.study.analyses.new_rows import NewRows
from knnstudio.study.files.saving import protect_inputs, save_csv


class PredictionsDialog(Dialog):
    """A dialog that lists the predictions for a file of new rows, and saves them as CSV."""

    def __init__(
        self, context: AppContext, workflows: Workflows, predicted: NewRows, name: str, parent: QWidget
    ) -> None:
        super().__init__(parent, "Predictions", Button.Save | Button.Close)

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
        given, added = predicted.columns[: predicted.given], predicted.columns[predicted.given :]
        self.table.show_numbers(added + given, 8)
        self.buttons.accepted.connect(lambda: dialogs.ask_to_save(self, "Save Predictions", name, chosen))
        notes = label("\n".join(predicted.notes), wrap=True)
        self.setLayout(column(notes, self.table, self.buttons, margins=12, spacing=10))
        self.buttons.button(Button.Save).setFocus()
        self.resize(900, 540)
