"""One image, and beside it a row of neighbours for each distance."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import Theme
from knnstudio.gui.views.labs.digits.tiles import TileLayer, without_axes
from knnstudio.gui.widgets.basic import LEFT
from knnstudio.labs.digits.comparison import ClassifiedImage, NearestImages

# In pixels, before the theme's scale.
LINE, GAP, PREDICTION, SMALLEST, LARGEST = 16, 6, 112, 34, 110


def draw_neighbours(query: ClassifiedImage, sketch: Sketch) -> None:
    without_axes(sketch, f"{query.name} and its neighbours, nearest first, k = {query.k:,}")
    sketch.marks.append((_NeighboursLayer, (sketch.theme, query)))


class _NeighboursLayer(TileLayer):
    def draw(self, painter: QPainter, theme: Theme, query: ClassifiedImage) -> None:
        room, line = self.boundingRect().adjusted(2, 3, -2, 0), LINE * theme.scale
        side = min(room.height() - 1.4 * line, 0.2 * room.width())
        image = QRectF(room.left(), room.top() + (room.height() - 1.4 * line - side) / 2, side, side)
        self.picture(painter, image, query.shades)
        self.frame(painter, image, theme.border, 1)
        text = "As pixels" if query.actual is None else f"Labelled {query.classes[query.actual]}"
        self.write(painter, QRectF(image.left(), image.bottom(), side, 1.4 * line), text, theme.ink, 12)
        room.setLeft(image.right() + 2.5 * GAP * theme.scale)
        height = room.height() / len(query.by_metric)
        for index, nearest in enumerate(query.by_metric):
            row = QRectF(room.left(), room.top() + index * height, room.width(), height)
            self._draw_neighbours(painter, row, query, nearest)

    def _draw_neighbours(
        self, painter: QPainter, row: QRectF, query: ClassifiedImage, nearest: NearestImages
    ) -> None:
        theme = self.theme
        line, gap, label_width = (length * theme.scale for length in (LINE, GAP, PREDICTION))
        side = max(12, min(row.height() - line - gap, LARGEST * theme.scale))
        # Tiles shrink, within reason, until the voters fit.
        room = row.width() - label_width + gap
        voters = min(query.k, int(room // (SMALLEST * theme.scale + gap)))
        count = min(max(1, voters, math.ceil(room / (side + gap))), len(nearest.labels))
        side = max(12, min(side, room / count - gap))
        top = row.top() + (row.height() - line - gap - side) / 2
        self._draw_prediction(
            painter, QRectF(row.left(), top, label_width - gap, side + line), query, nearest
        )
        for place in range(count):
            tile = QRectF(row.left() + label_width + place * (side + gap), top, side, side)
            if place == count - 1 and nearest.voters > count:
                self.write(painter, tile, f"+{nearest.voters - place:,}", theme.muted, 13)
                break
            votes, label = nearest.weight[place] > 0, nearest.labels[place]
            colour = self._colour(query, nearest, label) if votes else theme.muted
            self.picture(painter, tile, nearest.shades[place], 1 if votes else 0.3)
            if votes:
                self.frame(painter, tile, colour, 2)
            below = QRectF(tile.left(), tile.bottom() + 2, side, line)
            self.write(painter, below, query.classes[label], colour, 13, bold=bool(votes))

    def _draw_prediction(
        self, painter: QPainter, box: QRectF, query: ClassifiedImage, nearest: NearestImages
    ) -> None:
        theme, line = self.theme, LINE * self.theme.scale
        mark = "" if query.actual is None else " ✓" if nearest.predicted == query.actual else " ✗"
        colour = self._colour(query, nearest, nearest.predicted)
        top = box.center().y() - 1.75 * line
        for text, ink, size, lines in (
            (nearest.metric.label, theme.ink, 13, 1),
            (f"says {query.classes[nearest.predicted]}{mark}", colour, 19, 1.5),
            (f"{nearest.share:.0%} of the vote", theme.muted, 11, 1),
        ):
            place = QRectF(box.left(), top, box.width(), lines * line)
            self.write(painter, place, text, ink, size, LEFT, bold=size > 11)
            top = place.bottom()

    def _colour(self, query: ClassifiedImage, nearest: NearestImages, label: int) -> str:
        if query.actual is None:
            return self.theme.accent if label == nearest.predicted else self.theme.muted
        return self.theme.accent if label == query.actual else self.theme.wrong
