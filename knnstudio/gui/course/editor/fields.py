"""The editor's text boxes and tick lists. Each reports the user's changes alone."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QSizePolicy


class TextBox(QPlainTextEdit):
    """A box for Markdown, at least `lines` high. The draft's undo stack takes the place of its own."""

    def __init__(self, name: str, example: str, typed: Callable[[str], object], lines: int = 2) -> None:
        super().__init__(placeholderText=example, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self.setMinimumHeight(lines * self.fontMetrics().lineSpacing() + 12)
        self.textChanged.connect(lambda: typed(self.toPlainText()))

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)
                self.moveCursor(QTextCursor.MoveOperation.End)

    def show_lines(self, lines: tuple[str, ...]) -> None:
        """Leaves alone the blank line that is about to be typed on."""
        if lines != lines_of(self.toPlainText()):
            self.show_text("\n".join(lines))


def lines_of(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split("\n"))))


class TickList(QListWidget):
    """Labelled ids to tick. A ticked id that has no label is listed as it is, and so is never dropped."""

    def __init__(self, name: str, ticked: Callable[[tuple[str, ...]], object]) -> None:
        super().__init__()
        self._ids: list[str] = []
        self.setAccessibleName(name)
        self.setMinimumHeight(3 * self.fontMetrics().lineSpacing() + 16)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.itemChanged.connect(lambda _: ticked(self._ticked()))

    def offer(self, labels: dict[str, str], ticked: tuple[str, ...]) -> None:
        labels = labels | {each: each for each in ticked if each not in labels}
        with QSignalBlocker(self):
            if list(labels) != self._ids:
                self._ids = list(labels)
                self.clear()
                for text in labels.values():
                    QListWidgetItem(text, self)
            for index, each in enumerate(self._ids):
                self.item(index).setCheckState(
                    Qt.CheckState.Checked if each in ticked else Qt.CheckState.Unchecked
                )

    def _ticked(self) -> tuple[str, ...]:
        checked = Qt.CheckState.Checked
        return tuple(each for index, each in enumerate(self._ids) if self.item(index).checkState() == checked)
