"""One image, its seven tangents, and the image moved along each."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from knnstudio.gui.plotting.legend import Key
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import Theme
from knnstudio.gui.views.labs.digits.tiles import TileLayer, without_axes
from knnstudio.labs.digits.tangents import NAMES, MovedImage

# In pixels, before the theme's scale.
LINE, GAP = 20, 10
# The rows, from the top.
NAME, TANGENT, SUM, MOVED, EUCLIDEAN, DISTANCE = range(6)


def move_text(move: float) -> str:
    return f"α = {move:.1f}".replace("-", "−")


def draw_tangents(name: str, found: MovedImage, sketch: Sketch) -> None:
    without_axes(sketch, f"{name} and seven ways to move it, {move_text(found.move)}")
    tangents, distances = ("tangents" not in sketch.hidden), ("tangent_distance" not in sketch.hidden)
    with sketch.part("tangents"):
        for index, text in enumerate(("The tangent adds ink", "The tangent removes ink")):
            sketch.keys.append(Key(text, fill=sketch.theme.class_colour(index)))
    sketch.caption = "The numbers are each moved image's distance from x."
    sketch.marks.append((_TangentsLayer, (sketch.theme, found, tangents, distances)))


class _TangentsLayer(TileLayer):
    def draw(
        self, painter: QPainter, theme: Theme, found: MovedImage, tangents: bool, distances: bool
    ) -> None:
        room, line, gap = self.boundingRect(), LINE * theme.scale, GAP * theme.scale
        pitch = room.width() / (len(NAMES) + 1)
        side = max(12, min(pitch - gap, (room.height() - 4 * line - gap) / (1 + tangents)))
        heights = [line, side * tangents, line * tangents, side + gap / 2, line, line]
        tops = (room.center().y() - sum(heights) / 2 + np.cumsum([0, *heights])).tolist()

        def tile(column: int, row: int) -> QRectF:
            return QRectF(room.left() + (column + 0.5) * pitch - side / 2, tops[row], side, side)

        def write(row: int, first: str, texts: Iterable[str], colour: str, *, bold: bool = False) -> None:
            for column, text in enumerate((first, *texts)):
                box = QRectF(room.left() + column * pitch, tops[row], pitch, heights[row])
                self.write(painter, box, text, colour, 12, bold=bold or not column)

        write(NAME, "" if tangents else "Image x", NAMES, theme.ink, bold=True)
        for column, image in enumerate((found.image, *found.moved)):
            self.picture(painter, tile(column, MOVED), image.clip(0, 1))
            self.frame(painter, tile(column, MOVED), theme.border if column else theme.ink, 1)
        write(EUCLIDEAN, "Euclidean", map("{:.2f}".format, found.euclidean), theme.ink)
        if distances:
            write(DISTANCE, "Tangent", map("{:.2f}".format, found.tangent), theme.accent)
        if tangents:
            write(TANGENT, "Tangent t", (), theme.ink)
            write(SUM, "Image x", ["x + α t"] * len(NAMES), theme.ink)
            for column, tangent in enumerate(found.tangents, 1):
                self.signed_picture(painter, tile(column, TANGENT), tangent / (np.abs(tangent).max() or 1))
                self.frame(painter, tile(column, TANGENT), theme.border, 1)
