"""A course as a PDF handout. Its figures come from pages of their own that never reach the screen."""

from contextlib import ExitStack
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
)
from PySide6.QtWidgets import QTableView, QWidget

from knnstudio.course.course import Course
from knnstudio.course.handout import HandoutPage, handout_pages
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.typesetting import CourseText
from knnstudio.gui.exporting import jobs, render
from knnstudio.gui.tasks.threads import FAILED
from knnstudio.gui.tasks.workflows import Workflow
from knnstudio.gui.theme import LIGHT
from knnstudio.gui.views.pages import PAGES, page_type
from knnstudio.gui.widgets.basic import LEFT, RIGHT, show_offscreen
from knnstudio.study.files.saving import save_bytes

FILE_NAME = "handout.pdf"
MARGIN, GAP = 48, 10
TEXT_PIXELS, MOST_TEXT_SHARE = 16, 0.5
MOST_FIGURE_HEIGHT = 560
MAP_DPI, FORMULA_SHARPNESS = 150, 4.0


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
            body = _paint_frame(painter, pdf, page, course.title, number)
            body.setTop(body.top() + _paint_texts(painter, page, body) + GAP)
            body.setHeight(min(body.height(), MOST_FIGURE_HEIGHT))
            yield from _paint_view(painter, context, page, body, number / len(pages))
    yield save_bytes(path, bytes(buffer.data().data()))


def _paint_frame(painter: QPainter, pdf: QPdfWriter, page: HandoutPage, title: str, number: int) -> QRectF:
    """Paint the heading and the footer, and return the room between them."""
    inside = QRectF(0, 0, pdf.width(), pdf.height()).adjusted(MARGIN, MARGIN - 12, -MARGIN, 20 - MARGIN)
    left, top, width = inside.left(), inside.top(), inside.width()
    _paint_line(painter, QRectF(left, top, width, 18), page.note, 12, LIGHT.muted)
    _paint_line(painter, QRectF(left, top + 18, width, 32), page.heading, 22, bold=True)
    footer = QRectF(left, inside.bottom() - 18, width, 18)
    _paint_line(painter, footer.adjusted(0, 0, -MARGIN, 0), title, 11, LIGHT.muted)
    _paint_line(painter, footer, str(number), 11, LIGHT.muted, RIGHT)
    return inside.adjusted(0, 50 + GAP, 0, -18 - GAP)


def _paint_line(
    painter: QPainter,
    box: QRectF,
    text: str,
    pixels: float,
    ink: str = LIGHT.ink,
    alignment: Qt.AlignmentFlag = LEFT,
    *,
    bold: bool = False,
) -> None:
    painter.setFont(LIGHT.font(pixels, bold=bold))
    painter.setPen(QColor(ink))
    painter.drawText(
        box, alignment, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    )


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


def _paint_view(
    painter: QPainter, context: AppContext, shown: HandoutPage, box: QRectF, done: float
) -> Workflow:
    """Paint the step's plots and tables into `box`, arranged as its page arranges them."""
    with ExitStack() as cleanup:
        frozen = AppContext(shown.study, context.appearance, context.worker)
        frozen.document.view_state = shown.view_state
        cleanup.callback(frozen.deleteLater)
        page = page_type(shown.view_state.page if shown.view_state.page in PAGES else "explore")(frozen)
        cleanup.callback(page.dispose)
        show_offscreen(page, (box.size() * context.appearance.theme.scale).toSize() + QSize(0, 40))
        yield Progress(done)
        yield lambda: not page.busy
        tables = [table for table in page.findChildren(QTableView) if table.isVisibleTo(page)]
        parts: list[QWidget] = [*page.shown_plots, *tables]
        places = {part: QRect(part.mapTo(page, QPoint()), part.size()) for part in parts}
        whole = QRect()
        for place in places.values():
            whole = whole.united(place)
        scale = min(box.width() / max(whole.width(), 1), box.height() / max(whole.height(), 1))

        def target(place: QRect) -> QRectF:
            corner = box.topLeft() + (place.topLeft() - whole.topLeft()).toPointF() * scale
            return QRectF(corner, place.size().toSizeF() * scale)

        for table in tables:
            _paint_table(painter, table, target(places[table]), scale)
        for plot in page.shown_plots:
            if plot.problem.startswith(FAILED):
                raise InputError(plot.problem)
            size = render.ExportSize(plot.width(), plot.height(), round(MAP_DPI * scale))
            with render.offscreen_copy(plot, size) as copy:
                figure = (yield from jobs.refined(plot, copy, size.scale)) if plot.figure else None
                copy.show_figure(figure, plot.problem)
                copy.paint_on(painter, target(places[plot]))
            yield Progress(done)


def _paint_table(painter: QPainter, table: QTableView, box: QRectF, scale: float) -> None:
    """The table's heading, and as many of its rows and columns as fit."""
    model, height = table.model(), scale * table.verticalHeader().defaultSectionSize()
    rows = min(model.rowCount(), int(box.height() / height) - 1)
    pixels, left = scale * table.fontInfo().pixelSize(), box.left()
    for column in range(model.columnCount()):
        width = min(scale * table.columnWidth(column), box.right() - left)
        if width < 2 * GAP:
            continue
        across = Qt.Orientation.Horizontal
        alignment = (
            RIGHT if model.headerData(column, across, Qt.ItemDataRole.TextAlignmentRole) == RIGHT else LEFT
        )
        texts = model.headerData(column, across), *(model.index(row, column).data() for row in range(rows))
        for line, text in enumerate(texts):
            cell = QRectF(left + 3, box.top() + line * height, width - 6, height)
            _paint_line(painter, cell, text or "", pixels, LIGHT.ink if line else LIGHT.muted, alignment)
        left += width
    painter.fillRect(QRectF(box.left(), box.top() + height, left - box.left(), 1), QColor(LIGHT.border))
