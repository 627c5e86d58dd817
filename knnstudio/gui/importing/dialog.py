"""The import preview: what was understood of a table, with a way to change each part."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QLabel,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStyle,
    QWidget,
)

from knnstudio.data.dataset import Dataset, Kind
from knnstudio.data.tables.reading import SheetError, source_name
from knnstudio.data.tables.table import Pasted, ReadOptions, Source
from knnstudio.data.tables.wording import LONGEST_QUOTE, counted, quoted, shortened
from knnstudio.gui.importing.jobs import Preview, build_dataset, read_preview
from knnstudio.gui.importing.models import ColumnsModel
from knnstudio.gui.importing.options import OptionsBar
from knnstudio.gui.importing.target import TargetBar
from knnstudio.gui.importing.views import ColumnsView, RowsView
from knnstudio.gui.tasks.worker import Worker
from knnstudio.gui.widgets.basic import boxed, column, label, named, row, split
from knnstudio.gui.widgets.dialogs import Button, Dialog

SIZE = QSize(1080, 620)
NOTE_LINES = 4


class ImportDialog(Dialog):
    """The dialog that previews a table before it is imported. It starts reading at once.

    `imported` carries the dataset and the indices of its switched-on features. `target` is one that
    the user has chosen before.
    """

    imported = Signal(object, object)

    def __init__(
        self, worker: Worker, source: Source, parent: QWidget | None = None, target: str | None = None
    ) -> None:
        super().__init__(parent, "Import a table", Button.Cancel)
        self._worker, self._source = worker, source
        self._kinds: dict[str, Kind] = {}
        self._building = False
        self._channel = worker.channel("Importing", cached=False)
        self._create_widgets()
        self._lay_out()
        self.columns.chosen_target = target

        self._channel.on(finished=self._receive, failed=self._fail, changed=self._show_progress)
        self.options.changed.connect(self._change_options)
        self.columns_view.kind_chosen.connect(self._change_kinds)
        self.columns_view.selectionModel().currentRowChanged.connect(self.rows_view.reveal)
        self.columns.roles_changed.connect(self._clear_error)
        self.retry_button.clicked.connect(self._read)
        self.buttons.accepted.connect(self._build)
        self._read()

    def done(self, result: int) -> None:
        if self._channel in self._worker.channels:
            self._worker.release(self._channel)
        super().done(result)

    def _create_widgets(self) -> None:
        self.heading = label("", "strong")
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.options = OptionsBar(pasted=isinstance(self._source, Pasted))
        self.columns = ColumnsModel(self)
        self.target = TargetBar(self.columns)
        self.columns_view = ColumnsView(self.columns)
        self.rows_view = RowsView(self.columns)
        self.notes = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Notes")
        self.notes.hide()
        self.error = label(wrap=True)
        self.error.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.retry_button = QPushButton("Read &again")
        self.progress = QProgressBar(textVisible=False)
        self.import_button = self.buttons.addButton("&Import", QDialogButtonBox.ButtonRole.AcceptRole)

    def _lay_out(self) -> None:
        tables = split(self.columns_view, self.rows_view)
        tables.setStretchFactor(1, 1)
        tables.setSizes([self.columns_view.roomy_width, SIZE.width() - self.columns_view.roomy_width])

        warning = QLabel()
        warning.setPixmap(self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning).pixmap(24))
        self._error_bar = boxed(row(warning, self.error, self.retry_button, stretch=self.error))

        parts = (self.heading, self.options, self._error_bar, tables, self.notes, self.target)
        foot = row(self.progress, self.buttons)
        self.setLayout(column(*parts, foot, margins=11, spacing=10, stretch=tables))
        self.import_button.setDefault(True)  # only counts once the button is in the dialog
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.95))

    def _change_options(self, other_columns: bool) -> None:
        if other_columns:
            self._kinds.clear()
        self._read()

    def _change_kinds(self, names: list[str], kind: Kind | None) -> None:
        for name in names:
            if kind:
                self._kinds[name] = kind
            else:
                self._kinds.pop(name, None)
        self._read()

    def _read(self) -> None:
        self._building = False
        self._clear_error()
        self.heading.setText(f"Reading {quoted(source_name(self._source))}…")
        self._channel.cancel()
        options = replace(self.options.options(), kinds=tuple(self._kinds.items()) or None)
        self._channel.request(read_preview, self._source, options)

    def _build(self) -> None:
        if self.columns.preview and not self._channel.busy:
            self._building = True
            self._clear_error()
            if roles := self.target.roles():
                self._channel.request(build_dataset, self.columns.preview.table, roles)
            else:
                self._fail("Choose the target first: the table doesn't make it clear.")
                self.target.box.setFocus()

    def _receive(self, result: Preview | SheetError | tuple[Dataset, tuple[int, ...]]) -> None:
        if isinstance(result, Preview):
            self._show(result)
        elif isinstance(result, SheetError):
            self.options.show_workbook(result.sheets)
            self._fail(str(result))
        else:
            self.imported.emit(*result)
            self.accept()

    def _show(self, preview: Preview) -> None:
        table, is_first = preview.table, self.columns.preview is None
        size = f"{counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"
        self.heading.setText(f"{shortened(table.name, LONGEST_QUOTE)}: {size}")
        self.options.show_workbook(table.sheets)
        self.options.show_detected(table.options)
        current = self.columns_view.currentIndex()
        place, field = current.row(), current.column()
        self.columns.show(preview)
        self.columns_view.setCurrentIndex(self.columns.index(place, field))
        self._show_notes(table.notes)
        if is_first and self.options.options() == ReadOptions():
            self.target.box.setFocus()

    def _show_notes(self, notes: tuple[str, ...]) -> None:
        self.notes.setPlainText("\n".join(notes))
        self.notes.setFixedHeight(min(NOTE_LINES, len(notes) + 1) * self.fontMetrics().lineSpacing() + 12)
        self.notes.setVisible(bool(notes))

    def _fail(self, message: str) -> None:
        if not self._building:
            self._kinds.clear()  # with no columns on show, a type that caused this couldn't be undone
            self.heading.setText(source_name(self._source))
            self.options.show_detected(ReadOptions())
            self.columns.show(None)
            self._show_notes(())
        self.error.setText(message)
        self.retry_button.setVisible(not self._building)
        self._error_bar.show()

    def _clear_error(self) -> None:
        self.error.clear()
        self._error_bar.hide()

    def _show_progress(self) -> None:
        busy, fraction = self._channel.busy, self._channel.fraction
        self.progress.setVisible(busy)
        self.progress.setRange(0, 100 if fraction else 0)
        self.progress.setValue(round(100 * (fraction or 0)))
        self.import_button.setEnabled(not busy and self.columns.preview is not None)
