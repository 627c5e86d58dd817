"""One image, and beside it a row of neighbours for each distance."""

import math
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from knnstudio.gui.plotting.sketch import Figure, Sketch
from knnstudio.gui.theme import Theme
from knnstudio.gui.views.labs.digits_tiles import Tiles, without_axes
from knnstudio.gui.widgets.basic import LEFT
from knnstudio.study.digits import Lineup, Reading

# In pixels, before the theme's scale.
LINE, GAP, VERDICT, SMALLEST, LARGEST = 16, 6, 112, 34, 110


def neighbours_figure(reading: Reading) -> Figure:
    return Figure(partial(_draw, reading), reading.numbers)


def _draw(reading: Reading, sketch: Sketch) -> None:
    without_axes(sketch, f"{reading.name} and its neighbours, nearest first, k = {reading.k:,}")
    sketch.marks.append((_Lineups, (sketch.theme, reading)))


class _Lineups(Tiles):
    def draw(self, painter: QPainter, theme: Theme, reading: Reading) -> None:
        room, line = self.boundingRect().adjusted(2, 3, -2, 0), LINE * theme.scale
        side = min(room.height() - 1.4 * line, 0.2 * room.width())
        image = QRectF(room.left(), room.top() + (room.height() - 1.4 * line - side) / 2, side, side)
        self.picture(painter, image, reading.shades)
        self.frame(painter, image, theme.border, 1)
        text = "As it is read" if reading.actual is None else f"Labelled {reading.classes[reading.actual]}"
        self.write(painter, QRectF(image.left(), image.bottom(), side, 1.4 * line), text, theme.ink, 12)
        room.setLeft(image.right() + 2.5 * GAP * theme.scale)
        height = room.height() / len(reading.lineups)
        for index, lineup in enumerate(reading.lineups):
            row = QRectF(room.left(), room.top() + index * height, room.width(), height)
            self._draw_lineup(painter, row, reading, lineup)

    def _draw_lineup(self, painter: QPainter, row: QRectF, reading: Reading, lineup: Lineup) -> None:
        theme = self.theme
        line, gap, verdict = (length * theme.scale for length in (LINE, GAP, VERDICT))
        side = max(12, min(row.height() - line - gap, LARGEST * theme.scale))
        # Tiles shrink, within reason, until the voters fit.
        room = row.width() - verdict + gap
        voters = min(reading.k, int(room // (SMALLEST * theme.scale + gap)))
        count = min(max(1, voters, math.ceil(room / (side + gap))), len(lineup.labels))
        side = max(12, min(side, room / count - gap))
        top = row.top() + (row.height() - line - gap - side) / 2
        self._draw_verdict(painter, QRectF(row.left(), top, verdict - gap, side + line), reading, lineup)
        for place in range(count):
            tile = QRectF(row.left() + verdict + place * (side + gap), top, side, side)
            if place == count - 1 and lineup.voters > count:
                self.write(painter, tile, f"+{lineup.voters - place:,}", theme.muted, 13)
                break
            votes, label = lineup.weight[place] > 0, lineup.labels[place]
            colour = self._colour(reading, lineup, label) if votes else theme.muted
            self.picture(painter, tile, lineup.shades[place], 1 if votes else 0.3)
            if votes:
                self.frame(painter, tile, colour, 2)
            below = QRectF(tile.left(), tile.bottom() + 2, side, line)
            self.write(painter, below, reading.classes[label], colour, 13, bold=bool(votes))

    def _draw_verdict(self, painter: QPainter, box: QRectF, reading: Reading, lineup: Lineup) -> None:
        theme, line = self.theme, LINE * self.theme.scale
        mark = "" if reading.actual is None else " ✓" if lineup.predicted == reading.actual else " ✗"
        colour = self._colour(reading, lineup, lineup.predicted)
        top = box.center().y() - 1.75 * line
        for text, ink, size, lines in (
            (lineup.metric.label, theme.ink, 13, 1),
            (f"says {reading.classes[lineup.predicted]}{mark}", colour, 19, 1.5),
            (f"{lineup.share:.0%} of the vote", theme.muted, 11, 1),
        ):
            place = QRectF(box.left(), top, box.width(), lines * line)
            self.write(painter, place, text, ink, size, LEFT, bold=size > 11)
            top = place.bottom()

    def _colour(self, reading: Reading, lineup: Lineup, label: int) -> str:
        if reading.actual is None:
            return self.theme.accent if label == lineup.predicted else self.theme.muted
        return self.theme.test if label == reading.actual else self.theme.linear
