"""Graphics items that pyqtgraph lacks. They map to pixels themselves, so data of any scale is safe."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray  # private, so pyproject.toml bounds the version
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPen,
    QPixmap,
    QPolygonF,
)
from PySide6.QtWidgets import QGraphicsItem

from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.contours import chained
from knnstudio.gui.plotting.legend import paint_marker

# Qt's rasteriser misdraws coordinates far beyond the screen.
FAR = 1e6
# Beyond this many segments, only Qt's hairline pen is quick enough.
MANY_SEGMENTS = 12_000
CALLOUT_STEPS = 48  # across the view, between the places that a callout tries
TAG_TEXT = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignCenter

MarkerStyle = tuple[str, QColor | None, QPen | None]  # symbol, fill and outline
TagStyle = tuple[QFont, QColor, QColor]  # font, text colour and background


class Layer(pg.GraphicsObject):
    """Something drawn over the whole view box, in its pixels."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__()
        self.view = view
        self.exporting = False
        self._box = view.rect()
        self.content: tuple[Any, ...] = ()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.setParentItem(view)

    def boundingRect(self) -> QRectF:
        return self._box

    @property
    def extent(self) -> Array:
        return np.array(self._box.size().toTuple())

    def follow_view(self) -> None:
        self.prepareGeometryChange()
        self._box = self.view.rect()
        self.update()

    def pixels(self, places: Array) -> Array:
        return to_pixels(self.view, places).clip(-FAR, FAR)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.draw(painter, *self.content)

    draw: Any


@np.errstate(over="ignore")  # for an outlier, seen from close up
def to_pixels(view: pg.ViewBox, places: Array) -> Array:
    """(m, 2) view coordinates as pixels from the view box's top left corner."""
    (left, right), (bottom, top) = view.viewRange()
    return (places - (left, top)) * (view.width() / (right - left), view.height() / (bottom - top))


def polygon(points: Array) -> QPolygonF:
    result: QPolygonF = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(result)[:] = points
    return result


class Raster(Layer):
    """An image (rows, columns) of 0xAARRGGBB, bottom row first, between two corners."""

    def draw(self, painter: QPainter, colours: Array, corners: Array) -> None:
        rows, columns = colours.shape
        (left, bottom), (right, top) = to_pixels(self.view, corners)
        whole = QRectF(left, top, right - left, bottom - top)
        seen = whole.intersected(self._box)
        if seen.isEmpty():
            return
        across, down = columns / whole.width(), rows / whole.height()
        left, top = (seen.x() - left) * across, (seen.y() - top) * down
        source = QRectF(left, top, seen.width() * across, seen.height() * down)
        upright = np.ascontiguousarray(colours[::-1])
        image = QImage(upright.data, columns, rows, 4 * columns, QImage.Format.Format_RGB32)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if self.exporting:  # viewers would blur a small image, so its cells are enlarged here
            factor = max(1, round(2 * whole.width() / columns)) if columns * rows < 1e5 else 1
            image = image.scaled(columns * factor, rows * factor).copy()
            source = QRectF(source.topLeft() * factor, source.size() * factor)
        painter.drawImage(seen, image, source)


class Strokes(Layer):
    """Lines through vertices (m, 2), where NaN lifts the pen."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__(view)
        self._lines = PrimitiveArray(QLineF, 4)

    def draw(self, painter: QPainter, vertices: Array, pen: QPen) -> None:
        points = self.pixels(chained(vertices) if self.exporting else vertices)
        drawn = np.isfinite(points[:, 0] + points[:, 1])
        joined = np.flatnonzero(drawn[:-1] & drawn[1:])
        if not len(joined):
            return
        breaks = np.flatnonzero(np.diff(joined) > 1) + 1
        solid = pen.style() == Qt.PenStyle.SolidLine
        # Stroking a long path is slow, but dashes and clean joins need one.
        if not solid or self.exporting or len(joined) < 60:
            painter.setPen(pen)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for run in np.split(joined, breaks):
                painter.drawPolyline(polygon(points[run[0] : run[-1] + 2]))
            return
        pen = QPen(pen)
        pen.setCapStyle(Qt.PenCapStyle.SquareCap if pen.color().alpha() == 255 else Qt.PenCapStyle.FlatCap)
        if len(joined) > MANY_SEGMENTS:
            pen.setWidth(0)
        painter.setPen(pen)
        self._lines.resize(len(joined))
        self._lines.ndarray()[:] = np.hstack([points[joined], points[joined + 1]])
        painter.drawLines(*self._lines.drawargs())


class CachedStrokes(Strokes):
    """For lines so long that they shouldn't be drawn again whenever something moves over them."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__(view)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)


class Areas(Layer):
    """Filled polygons (count, corners, 2)."""

    def draw(self, painter: QPainter, shapes: Array, fill: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        for shape in shapes:
            corners = shape[np.isfinite(shape).all(axis=1)]
            if len(corners) > 2:  # an empty polygon has no buffer to fill, and crashes
                painter.drawPolygon(polygon(self.pixels(corners)))


class Markers(Layer):
    """Points (m, 2), each in one of several styles, drawn in row order so that no class covers another."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__(view)
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)

    def draw(
        self, painter: QPainter, places: Array, kinds: Array | None, styles: list[MarkerStyle], size: float
    ) -> None:
        points = self.pixels(places)
        seen = np.flatnonzero(((points > -size) & (points < self.extent + size)).all(axis=1))
        if not len(seen):
            return
        points, kinds = points[seen], np.zeros(len(seen), int) if kinds is None else kinds[seen]
        if self.exporting:
            for (x, y), kind in zip(points.tolist(), kinds.tolist(), strict=True):
                paint_marker(painter, QPointF(x, y), size, *styles[kind])
            return
        ratio = painter.device().devicePixelRatioF()
        cell = 2 * int((1.35 * size + 4) * ratio / 2)
        atlas = QPixmap(cell * len(styles), cell)
        atlas.fill(Qt.GlobalColor.transparent)
        with QPainter(atlas) as stamp:
            stamp.scale(ratio, ratio)
            for index, style in enumerate(styles):
                paint_marker(stamp, QPointF(cell * (index + 0.5), cell / 2) / ratio, size, *style)
        self._fragments.resize(len(points))
        fragments = self._fragments.ndarray()
        fragments[:] = 0, 0, 0, 0, cell, cell, 1 / ratio, 1 / ratio, 0, 1
        fragments[:, :2], fragments[:, 2] = np.round(points * ratio) / ratio, cell * kinds
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*self._fragments.drawargs(), atlas)  # type: ignore[call-arg]


class Rules(Layer):
    """Lines right across the view, at these places on one axis."""

    def draw(self, painter: QPainter, axis: int, places: Array, pen: QPen) -> None:
        painter.setPen(pen)
        for x, y in self.pixels(np.column_stack([places, places])).tolist():
            across = QLineF(0, y, self._box.width(), y) if axis else QLineF(x, 0, x, self._box.height())
            painter.drawLine(across)


class Gridlines(Rules):
    def draw(self, painter: QPainter, axes: tuple[Any, Any], pen: QPen) -> None:  # type: ignore[override]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for index, axis in enumerate(axes):
            ticks = axis.ticks_between(*self.view.viewRange()[index], self.extent[index])
            super().draw(painter, index, np.array(ticks), pen)


class Texts(Layer):
    """Plain text centred on places (m, 2)."""

    def draw(self, painter: QPainter, places: Array, texts: list[str], ink: QColor, font: QFont) -> None:
        painter.setFont(font)
        painter.setPen(ink)
        for (x, y), text in zip(self.pixels(places).tolist(), texts, strict=True):
            painter.drawText(QRectF(x - 200, y - 50, 400, 100), Qt.AlignmentFlag.AlignCenter, text)


class Tag(Layer):
    """Plain text on a rounded background, centred `lift` pixels above a place and kept inside the view.

    A NaN coordinate means that of `default`, in shares of the view.
    """

    def draw(
        self, painter: QPainter, place: Array, default: Array, lift: float, text: str, style: TagStyle
    ) -> None:
        room, box = self._box.adjusted(2, 2, -2, -2), _tag_box(self._box, text, style)
        x, y = np.where(np.isnan(place), default * self.extent, self.pixels(place))
        if not self._box.adjusted(-1, -1, 1, 1).contains(x, y):
            return
        box.moveCenter(QPointF(x, y - lift if y - lift - box.height() / 2 > 0 else y + lift))
        box.moveLeft(max(room.left(), min(box.left(), room.right() - box.width())))
        box.moveTop(max(room.top(), min(box.top(), room.bottom() - box.height())))
        _paint_tag(painter, box, text, style)


class Callout(Layer):
    """A tag near a place, `gap` pixels clear of the `avoided` places, or of as many as can be.

    It keeps off the vertices of an `outline` too, unless that takes it far away.
    """

    def box(
        self, place: Array, avoided: Array, outline: Array, gap: float, text: str, style: TagStyle
    ) -> QRectF:
        box, target = _tag_box(self._box, text, style), self.pixels(place)
        half = np.array(box.size().toTuple()) / 2
        # The centres to try are a grid through the place, so that the tag moves smoothly with it.
        offsets = np.linspace(-1, 1, 2 * CALLOUT_STEPS + 1)[:, None] * self.extent
        xs, ys = np.minimum(np.maximum(target + offsets, half + 2), self.extent - half - 2).T

        def covered(places: Array, reach: Array) -> Array:
            x, y = self.pixels(places).T
            across, down = np.abs(xs[:, None] - x) < reach[0], np.abs(ys[:, None] - y) < reach[1]
            return across.astype(float) @ down.T.astype(float)

        # Above is preferred, since the mouse pointer hangs below.
        away = np.hypot((xs - target[0])[:, None], (ys - target[1]) * np.where(ys > target[1], 1.5, 1))
        cost = (
            away
            + FAR * covered(avoided, half + gap)
            + self.extent.max() / 2 * (covered(outline, half + 3) > 0)
        )
        column, row = np.unravel_index(np.argmin(cost), cost.shape)
        box.moveCenter(QPointF(xs[column], ys[row]))
        return box

    def draw(self, painter: QPainter, place: Array, *content: Any) -> None:
        if self._box.adjusted(-1, -1, 1, 1).contains(*self.pixels(place)):
            _paint_tag(painter, self.box(place, *content), *content[-2:])


def _tag_box(view: QRectF, text: str, style: TagStyle) -> QRectF:
    box = QFontMetricsF(style[0]).boundingRect(view.adjusted(12, 2, -12, -2), TAG_TEXT, text)
    pad = style[0].pixelSize() / 4
    return box.adjusted(-2.4 * pad, -pad, 2.4 * pad, pad)


def _paint_tag(painter: QPainter, box: QRectF, text: str, style: TagStyle) -> None:
    font, ink, plate = style
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(plate)
    painter.drawRoundedRect(box, 5, 5)
    painter.setFont(font)
    painter.setPen(ink)
    painter.drawText(box, TAG_TEXT, text)
