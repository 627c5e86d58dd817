"""A plot as PNG, SVG or PDF. Every format is painted by the code that paints the screen."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QFontInfo, QImage, QPagedPaintDevice, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from knnstudio.engine.errors import InputError
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.theme import LIGHT
from knnstudio.gui.widgets.basic import show_offscreen

SCREEN_DPI = 96
MAX_PIXELS = 64_000_000


@dataclass(frozen=True)
class ExportSize:
    """An export's size in screen pixels, of which 96 make an inch. A higher `dpi` adds detail, not room."""

    width: int
    height: int
    dpi: int = 300
    white: bool = True

    def __post_init__(self) -> None:
        if self.pixels.width() * self.pixels.height() > MAX_PIXELS:
            raise InputError(
                f"That is more than {MAX_PIXELS // 10**6} million pixels. Lower the size or the DPI."
            )

    @property
    def scale(self) -> float:
        return self.dpi / SCREEN_DPI

    @property
    def pixels(self) -> QSize:
        return QSize(round(self.width * self.scale), round(self.height * self.scale))


@contextmanager
def offscreen_copy(plot: Plot, size: ExportSize) -> Iterator[Plot]:
    """A copy of the plot, laid out at the export's size."""
    theme = replace(LIGHT, scale=plot.theme.scale) if size.white else plot.theme
    copy = Plot(plot.name, theme, self_framing=plot.self_framing)
    copy.hidden, copy.for_export = plot.hidden, True
    try:
        show_offscreen(copy, QSize(size.width, size.height))
        copy.show_figure(plot.figure)
        if not plot.self_framing:
            copy.look_at(*plot.view.viewRange()[0], *plot.view.viewRange()[1])
        yield copy
    finally:
        copy.dispose()


def image_of(copy: Plot, size: ExportSize) -> QImage:
    image = QImage(size.pixels, QImage.Format.Format_RGB32)
    _paint(copy, image, image.width(), image.height())
    dots_per_metre = round(size.dpi / 0.0254)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return image


def png_of(image: QImage) -> bytes:
    buffer = _buffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_of(copy: Plot, size: ExportSize) -> bytes:
    buffer = _buffer()
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, SVG Tiny, can't clip
    svg.setOutputDevice(buffer)
    svg.setResolution(SCREEN_DPI)
    svg.setSize(QSize(size.width, size.height))
    svg.setViewBox(QRectF(0, 0, size.width, size.height))
    svg.setTitle(copy.name)
    svg.setDescription("Made with kNN Studio")
    _paint(copy, svg, size.width, size.height)
    # Qt writes its own alias for the font, and an empty group for every change of pen.
    family = f'font-family="{html.escape(QFontInfo(copy.theme.font()).family())}, sans-serif"'.encode()
    drawing = re.sub(rb'font-family="[^"]*"', lambda _: family, bytes(buffer.data().data()))
    for _ in range(2):
        drawing = re.sub(rb"<g [^>]*>\s*</g>\s*", b"", drawing)
    return drawing


def pdf_of(copy: Plot, size: ExportSize) -> bytes:
    buffer = _buffer()
    pdf = pdf_writer(buffer, copy.sketch.title)
    inches = QSizeF(size.width, size.height) / SCREEN_DPI
    pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    _paint(copy, pdf, pdf.width(), pdf.height())
    return bytes(buffer.data().data())


def pdf_writer(buffer: QBuffer, title: str) -> QPdfWriter:
    pdf = QPdfWriter(buffer)
    pdf.setPdfVersion(QPagedPaintDevice.PdfVersion.PdfVersion_1_6)
    pdf.setCreator("kNN Studio")
    pdf.setTitle(title)
    pdf.setResolution(SCREEN_DPI)
    return pdf


def painting(device: QPaintDevice) -> QPainter:
    hint, painter = QPainter.RenderHint, QPainter(device)
    # Without the last, a PDF stores the map as JPEG.
    painter.setRenderHints(hint.Antialiasing | hint.TextAntialiasing | hint.LosslessImageRendering)
    return painter


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def _paint(copy: Plot, device: QPaintDevice, width: int, height: int) -> None:
    with painting(device) as painter:
        copy.paint_on(painter, QRectF(0, 0, width, height))
