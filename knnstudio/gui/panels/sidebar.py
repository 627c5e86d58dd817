"""The panels on the left: common controls first, the rest folded away."""

from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QScrollArea, QWidget

from knnstudio.data.tables.wording import with_short_words
from knnstudio.gui.context import AppContext
from knnstudio.gui.importing.table_files import TableFiles
from knnstudio.gui.panels.data import DataPanel
from knnstudio.gui.panels.model import ModelPanel
from knnstudio.gui.panels.validation import ValidationPanel
from knnstudio.gui.widgets.basic import boxed, column, label
from knnstudio.gui.widgets.forms import Form, Section
from knnstudio.study.study import Study

NARROWEST = 240
MARGINS = (10, 4, 8, 8)


class Sidebar(QScrollArea):
    """The side panel: the Data, Model and Validation sections, and the notes on the data."""

    def __init__(self, context: AppContext, tables: TableFiles) -> None:
        super().__init__()
        self._context = context
        self._only: Collection[str] | None = None
        self._was_unfolded = False
        self.data, self.model = DataPanel(context, tables), ModelPanel(context)
        self.validation = Section(
            context, "Validation", lambda: ValidationPanel(context, tables), unfolded=False
        )
        self._notes = Section(context, "Notes on the data", self._build_notes)
        self._sections = sections = (
            Section(context, "Data", lambda: self.data),
            Section(context, "Model", lambda: self.model),
        )
        self._column = column(*sections, self.validation, self._notes, None, margins=MARGINS, spacing=12)
        self._panels = boxed(self._column)
        self.setWidget(self._panels)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        context.document.changed.connect(self._refresh)
        context.appearance.changed.connect(self._refresh)
        self._refresh()

    def keep_only(self, controls: Collection[str] | None, strip: QBoxLayout) -> None:
        """Show just the controls with these ids, side by side in `strip`. None brings all back here."""
        if controls == self._only:
            return
        if self._only is None:
            self._was_unfolded = self.validation.heading.isChecked()
            strip.insertWidget(0, self.takeWidget())
        elif controls is None:
            strip.removeWidget(self._panels)
            self.setWidget(self._panels)
        direction = QBoxLayout.Direction
        self._column.setDirection(direction.TopToBottom if controls is None else direction.LeftToRight)
        self._column.setContentsMargins(*(MARGINS if controls is None else (6, 4, 0, 4)))
        self._only = controls
        self.validation.heading.setChecked(controls is not None or self._was_unfolded)
        for section in (*self._sections, self.validation):
            section.heading.setVisible(controls is None)
            if controls is not None:
                section.heading.setChecked(True)
        for form in self._panels.findChildren(Form):
            form.only = controls
            form.refresh()
        self._hide_empty((*self._sections, self.validation))
        self._panels.setVisible(controls is None or bool(controls))
        self._refresh()

    def leave_out(self, unused: Collection[str]) -> None:
        """Hide the model's controls that have these ids."""
        if unused != self.model.unused:
            self.model.unused = unused
            self._hide_empty(self._sections)
            self.model.refresh()

    def _hide_empty(self, sections: Collection[Section]) -> None:
        for section in sections:
            section.setVisible(any(form.keeps_any() for form in section.findChildren(Form)))

    def _build_notes(self) -> QWidget:
        form, notes = Form(self._context), label("", "muted", wrap=True)

        def show(study: Study) -> None:
            notes.setText(with_short_words("\n\n".join(study.dataset.notes)))

        form.add("data.notes", "", notes, show=show)
        return form

    def _refresh(self) -> None:
        self.setMinimumWidth(round(NARROWEST * self._context.appearance.theme.scale))
        self._notes.setVisible(bool(self._context.study.dataset.notes) and self._only is None)
