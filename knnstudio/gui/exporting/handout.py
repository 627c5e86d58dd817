"""A course as a PDF handout."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
)

from knnstudio.course.course import Course
from knnstudio.course.handout import HandoutPage, handout_pages
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.typesetting import CourseText, prepare
from knnstudio.gui.exporting import render
from knnstudio.gui.exporting.handout_view import paint_line, paint_view
from knnstudio.gui.tasks.workflows import Workflow
from knnstudio.gui.theme import LIGHT
from knnstudio.gui.widgets.basic import RIGHT
from knnstudio.study.files.saving import save_bytes

FILE_NAME = "handout.pdf"
MARGIN, GAP = 48, 10
TEXT_PIXELS, MOST_TEXT_SHARE = 16, 0.5
MOST_FIGURE_HEIGHT = 560
FORMULA_SHARPNESS = 4.0


def export_handout(context: AppContext, course: Course, path: Path) -> Workflow:
    pages: list[HandoutPage] = yield handout_pages(course)
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    pdf = render.pdf_writer(buffer, course.title)
    landscape = QPageLayout.Orientation.Landscape
    pdf.setPageLayout(QPageLayout(QPageSize(QPageSize.PageSizeId.A4), landscape, QMarginsF()))
    with render.painting(pdf) as painter:
        for number, page in enumerate(pages, 1):
            if number > 1:
                pdf.newPage()
            for text in page.texts:
                yield prepare(text, page.values)
            body = _paint_frame(painter, pdf, page, course.title, number)
            body.setTop(body.top() + _paint_texts(painter, page, body) + GAP)
            body.setHeight(min(body.height(), MOST_FIGURE_HEIGHT))
            yield from paint_view(painter, context, page, body, number / len(pages))
    yield save_bytes(path, bytes(buffer.data().data()))


def _paint_frame(painter: QPainter, pdf: QPdfWriter, page: HandoutPage, title: str, number: int) -> QRectF:
    """Paint the heading and the footer, and return the room between them."""
    inside = QRectF(0, 0, pdf.width(), pdf.height()).adjusted(MARGIN, MARGIN - 12, -MARGIN, 20 - MARGIN)
    left, top, width = inside.left(), inside.top(), inside.width()
    paint_line(painter, QRectF(left, top, width, 18), page.note, 12, LIGHT.muted)
    paint_line(painter, QRectF(left, top + 18, width, 32), page.heading, 22, bold=True)
    footer = QRectF(left, inside.bottom() - 18, width, 18)
    paint_line(painter, footer.adjusted(0, 0, -MARGIN, 0), title, 11, LIGHT.muted)
    paint_line(painter, footer, str(number), 11, LIGHT.muted, RIGHT)
    return inside.adjusted(0, 50 + GAP, 0, -18 - GAP)


def _paint_texts(painter: QPainter, page: HandoutPage, body: QRectF) -> float:
    """Paint the texts, smaller where they would crowd out the figures, and return their height."""
    documents = []
    for text in filter(str.strip, page.texts):
        documents.append(document := CourseText())
        document.show_text(text, page.values, LIGHT.font(TEXT_PIXELS), QColor(LIGHT.ink), FORMULA_SHARPNESS)
        document.setDocumentMargin(0)
    scale = 1.0
    while True:
        for document in documents:
            document.setTextWidth(body.width() / scale)
        height = scale * sum(document.size().height() + GAP / 2 for document in documents)
        too_wide = any(document.size().width() > body.width() / scale + 1 for document in documents)
        if height <= MOST_TEXT_SHARE * body.height() and not too_wide:
            break
        scale *= 0.9
    colours = QAbstractTextDocumentLayout.PaintContext()
    colours.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT.ink))
    painter.save()
    painter.translate(body.topLeft())
    painter.scale(scale, scale)
    for document in documents:
        document.documentLayout().draw(painter, colours)
        painter.translate(0, document.size().height() + GAP / 2)
    painter.restore()
    return height
