"""Bringing tables into the window: a file, a paste, an example, test rows, or new rows to predict."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from knnstudio.data.dataset import Dataset
from knnstudio.data.examples import EXAMPLES, load_example
from knnstudio.data.tables.matching import read_like, with_test_table
from knnstudio.data.tables.reading import SUFFIXES
from knnstudio.data.tables.table import Pasted, Source
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps
from knnstudio.gui.context import AppContext
from knnstudio.gui.recent import remember
from knnstudio.gui.tasks.workflows import Workflow, Workflows
from knnstudio.gui.widgets import dialogs
from knnstudio.study.study import Study

TABLE_PATTERNS = " ".join(f"*{suffix}" for suffix in SUFFIXES)


class TableFiles(QObject):
    """The commands that read a table. It remembers each one's source, so that it can be read again."""

    def __init__(self, context: AppContext, workflows: Workflows, window: QWidget) -> None:
        super().__init__(window)
        self._context, self._workflows, self._window = context, workflows, window
        self._sources: dict[object, Source] = {}

    def choose_file(self) -> None:
        self._ask("Open a Table", self.open)

    def open(self, source: Source, target: str | None = None) -> None:
        from knnstudio.gui.importing.dialog import ImportDialog

        def imported(dataset: Dataset, features: tuple[int, ...]) -> None:
            self._sources[dataset.origin_id] = source
            self._adopt(dataset, features)
            if isinstance(source, Path):
                self._context.inputs.add(source)
                remember(source)

        self._context.document.superseded.emit()
        dialog = ImportDialog(self._context.worker, source, self._window, target)
        dialog.imported.connect(imported)
        dialog.open()

    def paste(self) -> None:
        if text := QGuiApplication.clipboard().text():
            self.open(Pasted(text))
        else:
            self._context.said.emit("The clipboard holds no text. Copy cells in a spreadsheet first.")

    def can_reimport(self, dataset: Dataset) -> bool:
        return dataset.origin_id in self._sources

    def reimport(self) -> None:
        dataset = self._context.study.dataset
        self.open(self._sources[dataset.origin_id], dataset.target)

    def open_example(self, key: str) -> None:
        label = f"Reading {EXAMPLES[key].label}"
        self._context.loader.load(label, load_example(key), lambda example: self._adopt(*example))

    def choose_test_file(self) -> None:
        self._ask("Choose Test Rows", self.use_test_file)

    def use_test_file(self, path: Path) -> None:
        study = self._context.study
        self._context.inputs.add(path)

        def matched() -> Steps[Dataset]:
            return with_test_table(study.dataset, (yield from read_like(path, study.dataset)), study.features)

        def load() -> Workflow:
            dataset = yield matched()
            if self._context.study.dataset is not study.dataset:
                raise InputError(f"The data changed while {path.name} was being read. Choose it again.")
            self._context.document.set("dataset", dataset, "Use a test file")

        self._workflows.start("Reading", load())

    def drop_test_file(self) -> None:
        dataset = self._context.study.dataset.without_test()
        self._context.document.set("dataset", dataset, "Remove the test file")

    def choose_new_rows(self) -> None:
        self._ask("Choose Rows to Predict", self.predict)

    def predict(self, path: Path) -> None:
        from knnstudio.gui.importing.predictions import PredictionsDialog
        from knnstudio.study.analyses.new_rows import predict_new

        self._context.inputs.add(path)

        def run() -> Workflow:
            predicted = yield predict_new(self._context.study, path)
            name = f"{path.name.split('.')[0]}-predictions.csv"
            PredictionsDialog(self._context, self._workflows, predicted, name, self._window).open()

        self._workflows.start("Predicting", run())

    def _ask(self, title: str, chosen: dialogs.Chosen) -> None:
        dialogs.ask_to_open(self._window, title, f"Tables ({TABLE_PATTERNS})", chosen)

    def _adopt(self, dataset: Dataset, features: tuple[int, ...]) -> None:
        self._context.document.edit(f"Open {dataset.name}", lambda _: Study.of(dataset, features))
