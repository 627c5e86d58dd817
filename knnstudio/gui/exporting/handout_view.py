"""A step's plots and tables on paper. They come from a page of their own that never reaches the screen."""

from contextlib import ExitStack

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QTableView, QWidget

from knnstudio.course.handout import HandoutPage
from knnstudio.data.tables.wording import counted
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress
from knnstudio.gui.context import AppContext
from knnstudio.gui.exporting import jobs, render
from knnstudio.gui.tasks.threads import FAILED
from knnstudio.gui.tasks.workflows import Workflow
from knnstudio.gui.theme import LIGHT
from knnstudio.gui.views.page import Page
from knnstudio.gui.views.pages import PAGES, page_type
from knnstudio.gui.widgets.basic import LEFT, RIGHT, show_offscreen

MAP_DPI = 150
CONTROLS_HEIGHT = 60  # about what a page spends on things that aren't printed
NARROWEST_COLUMN = 20
Role = Qt.ItemDataRole


def paint_view(
    painter: QPainter, context: AppContext, shown: HandoutPage, box: QRectF, done: float
) -> Workflow:
    """Paint into `box`, arranged as the step's page arranges things."""
    with ExitStack() as cleanup:
        frozen = AppContext(shown.study, context.appearance, context.worker)
        frozen.document.view_state, frozen.withholding = shown.view_state, shown.asks
        cleanup.callback(frozen.deleteLater)
        page = page_type(shown.view_state.page if shown.view_state.page in PAGES else "explore")(frozen)
        cleanup.callback(page.dispose)
        size = box.size().toSize() + QSize(0, CONTROLS_HEIGHT)
        show_offscreen(page, size * context.appearance.theme.scale)
        for _ in range(2):  # results change the layout, which may call for another map
            yield Progress(done)
            yield lambda: not page.busy
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        places, scale = _places(page, box)
        for table in filter(places.__contains__, page.findChildren(QTableView)):
            _paint_table(painter, table, places[table], scale)
        for plot in filter(places.__contains__, page.plots):
            if plot.problem.startswith(FAILED):
                raise InputError(plot.problem)
            export = render.ExportSize(plot.width(), plot.height(), round(MAP_DPI * scale))
            with render.offscreen_copy(plot, export) as copy:
                figure = (yield from jobs.refined(plot, copy, export.scale)) if plot.figure else None
                copy.show_figure(figure, plot.problem)
                yield Progress(done)
                copy.paint_on(painter, places[plot])
            yield Progress(done)


def _places(page: Page, box: QRectF) -> tuple[dict[QWidget, QRectF], float]:
    """Where in the box each plot and table goes, and the scale at which they all fit."""
    parts: list[QWidget] = [*page.plots, *page.findChildren(QTableView)]
    areas = {part: QRect(part.mapTo(page, QPoint()), part.size()) for part in parts if part.isVisibleTo(page)}
    whole = QRect()
    for area in areas.values():
        whole = whole.united(area)
    scale = min(box.width() / max(whole.width(), 1), box.height() / max(whole.height(), 1))

    def place(area: QRect) -> QRectF:
        corner = box.topLeft() + (area.topLeft() - whole.topLeft()).toPointF() * scale
        return QRectF(corner, area.size().toSizeF() * scale)

    return {part: place(area) for part, area in areas.items()}, scale


def _paint_table(painter: QPainter, table: QTableView, box: QRectF, scale: float) -> None:
    """The table's heading, and as many of its rows and columns as fit. A coloured row is tinted."""
    model, height = table.model(), scale * table.verticalHeader().defaultSectionSize()
    room = max(1, int(box.height() / height) - 1)
    rows = model.rowCount() if model.rowCount() <= room else room - 1
    pixels, left = scale * table.fontInfo().pixelSize(), box.left()

    def line(number: int) -> QRectF:
        return QRectF(left, box.top() + number * height, box.right() - left, height)

    for row in range(rows):
        if model.index(row, 0).data(Role.BackgroundRole) is not None:
            painter.fillRect(line(row + 1), LIGHT.tint(LIGHT.accent, 0.14))
    if rows < model.rowCount():
        rest = f"and {counted(model.rowCount() - rows, 'more row')}"
        paint_line(painter, line(rows + 1).adjusted(3, 0, 0, 0), rest, pixels, LIGHT.muted)
    for column in range(model.columnCount()):
        width = min(scale * table.columnWidth(column), box.right() - left)
        if width < NARROWEST_COLUMN:
            continue
        across = Qt.Orientation.Horizontal
        alignment = RIGHT if model.headerData(column, across, Role.TextAlignmentRole) == RIGHT else LEFT
        texts = model.headerData(column, across), *(model.index(row, column).data() for row in range(rows))
        for number, text in enumerate(texts):
            cell = QRectF(left + 3, line(number).top(), width - 6, height)
            paint_line(painter, cell, text or "", pixels, LIGHT.ink if number else LIGHT.muted, alignment)
        left += width
    painter.fillRect(QRectF(box.left(), box.top() + height, left - box.left(), 1), QColor(LIGHT.border))


def paint_line(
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
