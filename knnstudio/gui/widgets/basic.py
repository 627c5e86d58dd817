"""Small standard widgets, set up so that users' text stays text."""

import html
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QHelpEvent, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QCompleter,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSplitter,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QToolBar,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

PickerItem = tuple[str, Any] | tuple[str, Any, str]
AnyWidget = TypeVar("AnyWidget", bound=QWidget)
Part = QWidget | QLayout | None  # None is an empty stretch
Margins = int | tuple[int, int, int, int]
Shortcut = str | QKeySequence.StandardKey
WHEEL_NOTCH = 120
MOST_SUGGESTIONS = 1000
ELIDE_RIGHT = Qt.TextElideMode.ElideRight
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def tip(text: str) -> str:
    """The text as a tooltip. It is escaped, since Qt reads whatever looks like HTML as HTML."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def figure_text(value: float) -> str:
    """A result, to three or four digits."""
    size = abs(value)
    if math.isnan(value):
        return "–"
    if size == 0 or 0.01 <= size < 1e6:
        return f"{value:,.{3 - sum(size >= limit for limit in (10, 100, 1000))}f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{2 if size < 1 else 3}g}")


def literal(text: str) -> str:
    """The text escaped for a button or a menu, where a lone & marks a mnemonic."""
    return text.replace("&", "&&")


def named(widget: AnyWidget, name: str, hint: str = "") -> AnyWidget:
    """The widget, with a name for screen readers and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip(hint))
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    if wrap:
        result.setMinimumWidth(1)  # or a long word would widen its panel
    return result


def set_or_hide(target: QLabel, text: str) -> None:
    target.setText(text)
    target.setVisible(bool(text))


def button(text: str, hint: str, pressed: Callable[[], Any]) -> QPushButton:
    result = QPushButton(text, autoDefault=True)  # so that Enter presses it, as Space does
    result.setToolTip(tip(hint))
    result.clicked.connect(lambda: pressed())
    return result


def action_button(entry: QAction) -> QToolButton:
    result = QToolButton()
    result.setDefaultAction(entry)
    return result


def add_menu(bar: QToolBar, menu: QMenu, hint: str) -> QAction:
    """Add a drop-down menu to a toolbar. It is an action, since the overflow menu leaves widgets out."""
    entry = menu.menuAction()
    entry.setToolTip(tip(hint))
    entry.setIconVisibleInMenu(False)
    bar.addAction(entry)
    opener = bar.widgetForAction(entry)
    assert isinstance(opener, QToolButton)
    opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    opener.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return entry


def action(
    owner: QWidget, text: str, run: Callable[[], Any], shortcut: Shortcut = "", hint: str = ""
) -> QAction:
    result = QAction(text, owner)
    if isinstance(shortcut, str):
        result.setShortcut(shortcut)
    else:
        result.setShortcuts(shortcut)
    keys = result.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    result.setToolTip(tip((hint or result.iconText().rstrip("…")) + (f" ({keys})" if keys else "")))

    def trigger(checked: bool) -> None:
        commit_typing(owner)
        result.setChecked(checked)  # the edit may have refreshed it
        run()

    result.triggered.connect(trigger)
    return result


def commit_typing(widget: QWidget) -> None:
    """Enter the value being typed in this widget's window, as shortcuts and toolbars take no focus."""
    box = widget.window().focusWidget()
    if isinstance(box, QAbstractSpinBox) and any(map(str.isdigit, box.text())):
        box.interpretText()
    elif isinstance(box, TextBox):
        box.enter()


def row(*parts: Part, margins: Margins = 0, spacing: int = 6, stretch: Part = None) -> QBoxLayout:
    """A horizontal layout. `stretch` is the part that takes the spare room."""
    return _filled(QHBoxLayout(), parts, margins, spacing, stretch)


def column(*parts: Part, margins: Margins = 0, spacing: int = 6, stretch: Part = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing, stretch)


def split(left: QWidget, right: QWidget, **properties: Any) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False, **properties)
    splitter.addWidget(left)
    splitter.addWidget(right)
    return splitter


def boxed(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def _filled(box: QBoxLayout, parts: Sequence[Part], margins: Margins, gap: int, stretch: Part) -> QBoxLayout:
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(gap)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is stretch))
        else:
            box.addWidget(part, int(part is stretch))
    return box


def show_offscreen(widget: QWidget, size: QSize) -> None:
    """Lay a widget out as if it were shown, so that it can be exported."""
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    widget.resize(size)
    widget.show()


def tab_after(previous: QWidget, container: QWidget) -> None:
    """Put a container that was built late into the Tab order, which would otherwise reach it last."""
    for child in container.findChildren(QWidget):
        reachable = child.focusPolicy() & Qt.FocusPolicy.TabFocus and not child.focusProxy()
        if reachable and child.window() is previous.window():
            QWidget.setTabOrder(previous, child)
            previous = child


class _WheelNeedsFocus(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False


def ignore_passing_wheel(control: QWidget) -> None:
    """Scrolling a panel mustn't change the settings that pass under the pointer."""
    control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    control.installEventFilter(_WheelNeedsFocus(control))


class Notches:
    """Counts whole notches of the wheel, since a touchpad sends many small turns."""

    def __init__(self) -> None:
        self._turned = 0

    def of(self, event: QWheelEvent) -> int:
        self._turned += event.angleDelta().y()
        whole = int(self._turned / WHEEL_NOTCH)
        self._turned -= whole * WHEEL_NOTCH
        return whole


class TextBox(QLineEdit):
    """A box for one value, which completes the `names`. `enter` reports what was typed; Esc discards it."""

    def __init__(self, entered: Callable[[str], Any], names: Sequence[str] = ()) -> None:
        super().__init__()
        self._entered, self._shown = entered, ""
        if names:
            completer = QCompleter(list(names[:MOST_SUGGESTIONS]), self)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            self.setCompleter(completer)

    def show_text(self, text: str) -> None:
        if text != self._shown:  # or it would wipe what is being typed
            self._shown = text
            self.setText(text)
            self.setCursorPosition(0)

    def enter(self) -> None:
        if self._typing:
            self._shown = self.text()
            self._entered(self._shown)

    def event(self, event: QEvent) -> bool:
        """Esc, Undo and Redo are the box's while something is being typed, and otherwise the window's."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if any(map(event.matches, (keys.Cancel, keys.Undo, keys.Redo))):
                event.setAccepted(self._typing)
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._typing:
            self.setText(self._shown)
        else:
            super().keyPressEvent(event)

    @property
    def _typing(self) -> bool:
        return self.text() != self._shown


class Picker(QComboBox):
    """A combo box of (label, value) or (label, value, tooltip). The value `HEADING` makes a heading."""

    HEADING = object()

    def __init__(self, picked: Callable[[Any], Any], characters: int = 8) -> None:
        super().__init__(minimumContentsLength=characters, maxVisibleItems=30)
        self._options: Sequence[PickerItem] = ()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet
        self.activated.connect(lambda index: picked(self._options[index][1]))
        ignore_passing_wheel(self)

    def offer(self, options: Sequence[PickerItem], current: Any) -> None:
        with QSignalBlocker(self):
            if options != self._options:
                self._options = options
                self.clear()
                self.addItems([option[0] for option in options])
                for index, (_, value, *hint) in enumerate(options):
                    if value is self.HEADING:
                        self.model().item(index).setEnabled(False)  # type: ignore[attr-defined]
                    elif hint:
                        self.setItemData(index, tip(hint[0]), Qt.ItemDataRole.ToolTipRole)
            self.setCurrentIndex(next((i for i, option in enumerate(options) if option[1] == current), -1))

    def paintEvent(self, _: QPaintEvent) -> None:
        """As Qt paints it, but for an ellipsis where a long name would be cut through a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width()
        option.currentText = self.fontMetrics().elidedText(option.currentText, ELIDE_RIGHT, room)
        with QPainter(self) as painter:
            self.style().drawComplexControl(box, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def event(self, event: QEvent) -> bool:
        """The tooltip also says what the current choice means."""
        if isinstance(event, QHelpEvent) and (meaning := self.currentData(Qt.ItemDataRole.ToolTipRole)):
            choice = f"<p><b>{html.escape(self.currentText())}:</b> {meaning.removeprefix('<p>')}"
            QToolTip.showText(event.globalPos(), self.toolTip() + choice, self)
            return True
        return super().event(event)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(420, self.view().sizeHintForColumn(0) + 24))
        super().showPopup()
