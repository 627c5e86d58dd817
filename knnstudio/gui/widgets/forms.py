"""Controls that are bound to the study's settings."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QToolButton, QWidget

from knnstudio.engine.options import Choice, Option
from knnstudio.gui.context import AppContext
from knnstudio.gui.widgets.basic import (
    LEFT,
    Picker,
    PickerItem,
    column,
    ignore_passing_wheel,
    label,
    tab_after,
    tip,
)
from knnstudio.manual.glossary import explanation
from knnstudio.study.study import Study

When = Callable[[Study], Any]
LABEL_WIDTH = 66


def always(_: Study) -> bool:
    return True


def options_of(choices: Iterable[Choice | Option]) -> list[PickerItem]:
    return [(choice.label, choice, choice.summary) for choice in choices]


class NumberBox(QDoubleSpinBox):
    """A spin box, for whole numbers unless it has `decimals`. It reports a typed number once it is done."""

    def __init__(
        self, entered: Callable[[Any], Any], low: float, high: float, step: float = 1, decimals: int = 0
    ) -> None:
        super().__init__()
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.setAccelerated(True)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setMinimumWidth(60)
        self.valueChanged.connect(lambda value: entered(value if self.decimals() else int(value)))
        ignore_passing_wheel(self)

    def show_value(self, value: float) -> None:
        if round(value, self.decimals()) != self.value():  # or it would wipe what is being typed
            with QSignalBlocker(self):
                self.setValue(value)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(self._needs(event))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._typing:
            self.setValue(self.value())
        else:
            super().keyPressEvent(event)

    @property
    def _typing(self) -> bool:
        return self.valueFromText(self.text()) != self.value()

    def _needs(self, key: QKeyEvent) -> bool:
        """Whether the box gets a key that is also a shortcut. Qt's own box takes every letter, and Ctrl+E."""
        standard = QKeySequence.StandardKey
        if key.key() == Qt.Key.Key_Escape or key.matches(standard.Undo) or key.matches(standard.Redo):
            return self._typing
        if key.matches(standard.Paste):
            return len(QGuiApplication.clipboard().text().split()) == 1  # more may be a table
        is_command = key.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        return not is_command and (key.text().isdigit() or key.text() in ("+", "-", ".", ","))


class Form(QWidget):
    """Labelled controls that follow the study. A control is hidden unless its `when` holds.

    Lessons and pages name a control by its id, which is also its Qt object name: the dotted path of its
    setting, like "model.metric", or a name of that style, like "data.noise".
    """

    label_width = LABEL_WIDTH

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._captions: dict[QWidget, QWidget] = {}
        self._rows: list[tuple[QWidget, When, Callable[[Study], Any]]] = []
        self.only: Collection[str] | None = None  # the ids that presentation mode keeps
        self.unused: Collection[str] = ()  # the ids that the page in view ignores
        self._layout = QFormLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(5)
        self._layout.setLabelAlignment(LEFT)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        context.document.changed.connect(self.refresh)
        context.appearance.changed.connect(self._fit_captions)

    def _fit_captions(self) -> None:
        width = round(self.label_width * self._context.appearance.theme.scale)
        for control, caption in self._captions.items():
            caption.setMinimumSize(width, control.sizeHint().height())

    def add(
        self,
        control_id: str,
        text: str,
        control: QWidget,
        hint: str = "",
        when: When = always,
        show: Callable[[Study], Any] = always,
    ) -> None:
        """Without `text`, the control takes the whole row. `show` gives it the study's value."""
        control.setObjectName(control_id)
        if hint:
            control.setToolTip(tip(hint))
        if text:
            self._captions[control] = caption = label(text, "muted")
            self._fit_captions()
            caption.setToolTip(control.toolTip())
            control.setAccessibleName(text)
            self._layout.addRow(caption, control)
        else:
            self._layout.addRow(control)
        self._rows.append((control, when, show))

    def choice(
        self,
        text: str,
        path: str,
        options: Sequence[PickerItem] | Callable[[Study], Sequence[PickerItem]],
        hint: str,
        when: When = always,
    ) -> Picker:
        picker = Picker(lambda value: self._context.document.set(path, value, f"Change {text.lower()}"))

        def show(study: Study) -> None:
            picker.offer(options(study) if callable(options) else options, study.setting(path))

        self.add(path, text, picker, hint, when, show)
        return picker

    def number(
        self, text: str, path: str, limits: tuple[float, float], hint: str, when: When = always, **shape: Any
    ) -> NumberBox:
        box = NumberBox(
            lambda value: self._context.document.set(path, value, f"Change {text}", path), *limits, **shape
        )
        self.add(path, text, box, hint, when, lambda study: box.show_value(study.setting(path) or 0))
        return box

    def check(self, text: str, path: str, hint: str, when: When = always) -> None:
        box = QCheckBox(text)
        box.clicked.connect(lambda checked: self._context.document.set(path, checked, text))
        self.add(path, "", box, hint, when, lambda study: box.setChecked(study.setting(path)))

    def keeps_any(self) -> bool:
        return any(self._keeps(control) for control, *_ in self._rows)

    def _keeps(self, control: QWidget) -> bool:
        control_id = control.objectName()
        return control_id not in self.unused and (self.only is None or control_id in self.only)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        study = self._context.study
        for control, when, show in self._rows:
            wanted = bool(when(study)) and self._keeps(control)
            if wanted:
                show(study)
            if wanted != self._layout.isRowVisible(control):
                self._layout.setRowVisible(control, wanted)

    def showEvent(self, _: Any) -> None:
        self.refresh()


class Section(QWidget):
    """A heading that folds its content away. The content is built when it is first unfolded."""

    def __init__(
        self, context: AppContext, title: str, build: Callable[[], QWidget], *, unfolded: bool = True
    ) -> None:
        super().__init__()
        self._context, self._build = context, build
        self._content: QWidget | None = None
        self.heading = QToolButton()
        self.heading.setText(title)
        self.heading.setToolTip(tip(explanation(title)))
        self.heading.setProperty("role", "heading")
        self.heading.setCheckable(True)
        self.heading.setChecked(unfolded)
        self.heading.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.heading.setIconSize(self.heading.iconSize() * 0.75)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._column = column(self.heading, spacing=4)
        self.setLayout(self._column)
        self.heading.toggled.connect(self._unfold)
        self._unfold(unfolded)

    def _unfold(self, unfolded: bool) -> None:
        self._context.set_icon(self.heading, "unfolded" if unfolded else "next")
        if unfolded and self._content is None:
            self._content = self._build()
            self._column.addWidget(self._content)
            tab_after(self.heading, self._content)
        if self._content:
            self._content.setVisible(unfolded)
