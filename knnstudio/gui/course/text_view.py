"""A box of a course's text, which fits the text to its size."""

import re

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QResizeEvent, QTextOption
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextEdit

from knnstudio.course.live_text import PLACEHOLDER, Value
from knnstudio.gui.appearance import Appearance
from knnstudio.gui.course.typesetting import PIECE, CourseText
from knnstudio.gui.theme import Theme

# In pixels at normal size. Text that overflows at the last of them scrolls.
TEXT_SIZES = (14, 13, 12, 11)
TALL_FORMULA = re.compile(r"\\(d?frac|sum|prod|int|begin|underbrace|binom|min|max|arg)")


class TextView(QTextEdit):
    """Shows typeset text without ever asking for more room. Its links do nothing."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(readOnly=True)
        self._appearance = appearance
        self._text = ""
        self._values: dict[str, Value] = {}
        self._sizes = list(TEXT_SIZES)
        self._fitted_to = QSize()
        self._page = _page(self)
        self.setDocument(self._page)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setStyleSheet("QTextEdit { background: transparent; }")
        appearance.changed.connect(self._fit_afresh)

    def show_text(self, text: str, values: dict[str, Value]) -> None:
        """New values may shrink the text but don't enlarge it again, or it would flicker between sizes."""
        if (text, values) != (self._text, self._values):
            is_new, self._text, self._values = text != self._text, text, values
            (self._fit_afresh if is_new else self._fit)()

    def centre(self) -> None:
        self._page.setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.size() != self._fitted_to:  # the event also comes when a scroll bar does
            self._fitted_to = self.size()
            self._fit_afresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() != QEvent.Type.FontChange:  # the style sheet's font would replace the text's own
            super().changeEvent(event)

    def _fit_afresh(self) -> None:
        self._sizes = list(TEXT_SIZES)
        self._fit()

    def _fit(self) -> None:
        theme, scrolled = self._appearance.theme, self.verticalScrollBar().value()
        trial = _page(None)  # the view's own would bring a scroll bar, and with it another resize
        trial.setTextWidth(self.width())
        while True:
            look = theme.font(self._sizes[0]), QColor(theme.ink), self.devicePixelRatioF()
            trial.show_text(self._text, self._values, *look)
            fits = trial.size().height() <= self.height() and trial.idealWidth() <= self.width()
            if fits or len(self._sizes) == 1:
                break
            del self._sizes[0]
        self._page.show_text(self._text, self._values, *look)
        self.verticalScrollBar().setValue(scrolled)


def likely_size(text: str, width: float, theme: Theme) -> tuple[float, float]:
    """About the width and height that a text will take, before its values and formulas are known."""
    formulas: list[str] = []

    def stand_in(match: re.Match[str]) -> str:
        if match[1]:
            formulas.append(match[1])
            return "\n\nx\n\n"
        return re.sub(r"\\[a-zA-Z]+|\W", "n", re.sub(r"[{}^_]", "", PLACEHOLDER.sub("00000", match[0])))

    page, font = _page(None), theme.font(TEXT_SIZES[0])
    page.show_text(PIECE.sub(stand_in, text), {}, font, QColor(theme.ink), 1)
    page.setTextWidth(width)
    extra = sum(2.5 if TALL_FORMULA.search(formula) else 1.0 for formula in formulas) + 0.5 * ("$" in text)
    return page.idealWidth(), page.size().height() + extra * font.pixelSize()


def _page(owner: QTextEdit | None) -> CourseText:
    page = CourseText(owner)
    page.setUndoRedoEnabled(False)
    page.setDocumentMargin(0)
    return page
