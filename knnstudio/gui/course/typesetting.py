"""A course's Markdown as a Qt document, with typeset mathematics and live values.

The text is not trusted: HTML stays text, and no image or link is ever loaded.
"""

import re
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QByteArray, QRectF, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QPainter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtSvg import QSvgRenderer

from knnstudio.course.live_text import PLACEHOLDER, Value, shown

# As in Pandoc, inline mathematics has no space inside its dollars and no digit after, so "$5 or $6" is text.
PIECE = re.compile(
    rf"(?<!\\)\$\$(.+?)\$\$|(?<!\\)\$(?!\s)([^$\n]+?)(?<!\s)\$(?!\d)|{PLACEHOLDER.pattern}", re.S
)
# A character of the private use area holds each piece's place while Qt reads the Markdown.
MARK = "\ue000"
LONGEST_FORMULA, MOST_PIXELS = 600, 16_000_000


class CourseText(QTextDocument):
    """A document that shows one text at a time. `sharpness` is the formulas' pixels to a logical pixel."""

    def show_text(
        self, text: str, values: dict[str, Value], font: QFont, ink: QColor, sharpness: float
    ) -> None:
        pieces: list[re.Match[str]] = []

        def hold(match: re.Match[str]) -> str:
            pieces.append(match)
            return f"\n\n{MARK}\n\n" if match[1] else MARK

        self.clear()
        self.setDefaultFont(font)
        self._formulas: dict[str, QImage] = {}
        features = self.MarkdownFeature.MarkdownDialectGitHub | self.MarkdownFeature.MarkdownNoHTML
        self.setMarkdown(PIECE.sub(hold, text.replace(MARK, "").replace("![", "!\\[")), features)
        cursor = QTextCursor(self)
        for match in pieces:
            if (cursor := self.find(MARK, cursor)).isNull():
                break
            if match[3]:
                style = QTextCharFormat(cursor.charFormat())
                style.setFontWeight(QFont.Weight.DemiBold)
                cursor.insertText(shown(match[3], values.get(match[3])), style)
            else:
                self._insert_formula(cursor, match, values, ink, sharpness)

    def loadResource(self, _: int, name: QUrl | str) -> Any:
        """Qt would otherwise read any file that an image names."""
        return self._formulas.get(QUrl(name).toString(), QImage(1, 1, QImage.Format.Format_Alpha8))

    def _insert_formula(
        self,
        cursor: QTextCursor,
        match: re.Match[str],
        values: dict[str, Value],
        ink: QColor,
        sharpness: float,
    ) -> None:
        latex = PLACEHOLDER.sub(lambda m: _as_latex(shown(m[1], values.get(m[1]))), match[1] or match[2])
        font = self.defaultFont()
        size, axis = 1.12 * QFontInfo(font).pixelSize(), QFontMetricsF(font).xHeight() / 4
        image = _formula(latex, bool(match[1]), size, axis, ink.name(), sharpness)
        if image is None:  # so that its author sees what to mend
            cursor.insertText(match[0])
            return
        self._formulas[name := f"formula:{len(self._formulas)}"] = image
        style = QTextImageFormat()
        style.setName(name)
        style.setWidth(image.width() / sharpness)
        style.setHeight(image.height() / sharpness)
        style.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        cursor.insertImage(style)
        if match[1]:
            block = cursor.blockFormat()
            block.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            cursor.setBlockFormat(block)


def _as_latex(value: str) -> str:
    """A value within a formula, without the characters that LaTeX or MathML would act on."""
    return r"\text{" + re.sub(r"[\\{}$&#^_~<>]", " ", value) + "}"


@lru_cache(maxsize=256)
def _formula(
    latex: str, display: bool, size: float, axis: float, ink: str, sharpness: float
) -> QImage | None:
    """An image whose middle lies `axis` above the baseline, where Qt centres it. None if it isn't valid."""
    import ziamath  # slow to import, and many texts have no formula

    if len(latex) > LONGEST_FORMULA:
        return None
    ziamath.config.svg2 = False  # Qt draws SVG Tiny
    try:
        svg = ziamath.Latex(latex, size=size, color=ink, inline=not display).svg()
    except Exception:  # the parser raises errors of many unrelated types
        return None
    renderer = QSvgRenderer(QByteArray(svg.encode()))
    box = renderer.viewBoxF()  # the baseline is at y = 0
    half = max(-axis - box.top(), box.bottom() + axis)
    if not 0 < box.width() * 2 * half * sharpness**2 < MOST_PIXELS:
        return None
    image = QImage(round(box.width() * sharpness), round(2 * half * sharpness), QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(sharpness, sharpness)
        renderer.render(painter, QRectF(0, half + axis + box.top(), box.width(), box.height()))
    return image
