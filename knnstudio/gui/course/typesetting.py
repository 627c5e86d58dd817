"""A course's Markdown as a Qt document, with typeset mathematics and live values.

The text is not trusted: HTML stays text, and no image or link is ever loaded.
"""

import re
import threading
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
    QTransform,
)
from PySide6.QtSvg import QSvgRenderer

from knnstudio.course.live_text import PLACEHOLDER, Value, shown
from knnstudio.engine.progress import Progress, Steps

# As in Pandoc, inline mathematics has no space inside its dollars and no digit after, so "$5 or $6" is text.
PIECE = re.compile(
    rf"(?<!\\)\$\$(.+?)\$\$|(?<!\\)\$(?!\s)([^$\n]+?)(?<!\s)\$(?!\d)|{PLACEHOLDER.pattern}", re.S
)
# A character of the private use area holds each piece's place while Qt reads the Markdown.
MARK = "\ue000"
LONGEST_FORMULA, MOST_PIXELS = 600, 16_000_000
OUTLINE_SIZE, OUTLINE_INK = 20, "#010203"
_FONT_LOCK = threading.Lock()  # ziamath reads glyphs through one file position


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
        latex = _latex_of(match, values)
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
            block.setTopMargin(size / 6)
            block.setBottomMargin(size / 6)
            cursor.setBlockFormat(block)


def prepare(text: str, values: dict[str, Value]) -> Steps[None]:
    """Lay out a text's formulas ahead of `show_text`. That is the slow part, and any thread may do it."""
    for match in PIECE.finditer(text):
        if not match[3]:
            _outlines(_latex_of(match, values), bool(match[1]))
            yield Progress(match.end() / len(text))


def broken_formulas(text: str) -> Steps[list[str]]:
    """The formulas that can't be typeset, as they are written."""
    yield from prepare(text, {})
    formulas = (match for match in PIECE.finditer(text) if not match[3])
    return [match[0] for match in formulas if _outlines(_latex_of(match, {}), bool(match[1])) is None]


def _latex_of(formula: re.Match[str], values: dict[str, Value]) -> str:
    return PLACEHOLDER.sub(lambda m: _as_latex(shown(m[1], values.get(m[1]))), formula[1] or formula[2])


def _as_latex(value: str) -> str:
    """A value within a formula, without the characters that LaTeX or MathML would act on."""
    return r"\text{" + re.sub(r"[\\{}$&#^_~<>]", " ", value) + "}"


@lru_cache(maxsize=512)
def _outlines(latex: str, display: bool) -> str | None:
    """A formula as SVG, in one size and ink for all uses. None if it isn't valid."""
    import ziamath  # slow to import, and many texts have no formula

    if len(latex) > LONGEST_FORMULA:
        return None
    ziamath.config.svg2 = False  # Qt draws SVG Tiny
    try:
        with _FONT_LOCK:
            svg: str = ziamath.Latex(latex, size=OUTLINE_SIZE, color=OUTLINE_INK, inline=not display).svg()
    except Exception:  # the parser raises errors of many unrelated types
        return None
    return svg


@lru_cache(maxsize=256)
def _formula(
    latex: str, display: bool, size: float, axis: float, ink: str, sharpness: float
) -> QImage | None:
    """An image whose middle lies `axis` above the baseline, where Qt centres it. None if it isn't valid."""
    if (svg := _outlines(latex, display)) is None:
        return None
    renderer = QSvgRenderer(QByteArray(svg.replace(OUTLINE_INK, ink).encode()))
    zoom = size / OUTLINE_SIZE
    box = QTransform.fromScale(zoom, zoom).mapRect(renderer.viewBoxF())  # the baseline is at y = 0
    half = max(-axis - box.top(), box.bottom() + axis)
    if not 0 < box.width() * 2 * half * sharpness**2 < MOST_PIXELS:
        return None
    image = QImage(round(box.width() * sharpness), round(2 * half * sharpness), QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(sharpness, sharpness)
        renderer.render(painter, QRectF(0, half + axis + box.top(), box.width(), box.height()))
    return image
