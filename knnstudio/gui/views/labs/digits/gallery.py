"""The test images that each distance gets wrong, side by side, and choosing among them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.plot import Keys, Plot, Pointer
from knnstudio.gui.plotting.sketch import Figure, Sketch
from knnstudio.gui.theme import Theme
from knnstudio.gui.views.labs.digits.tiles import TileLayer, without_axes
from knnstudio.gui.widgets.basic import LEFT, RIGHT, Notches
from knnstudio.labs.digits.comparison import METRICS, Mistakes

# In pixels, before the theme's scale.
HEADING, LINE, GAP, GUTTER, SMALLEST, LARGEST = 24, 15, 5, 22, 30, 76


@dataclass(frozen=True)
class TileLayout:
    """Where the gallery's tiles go. Both halves share one size of tile, so that their areas compare."""

    room: QRectF
    scale: float
    side: float

    @classmethod
    def of(cls, room: QRectF, scale: float, mistakes: Mistakes) -> "TileLayout":
        """The largest tiles that show every mistake, or else the smallest."""
        most = max(map(len, mistakes.wrong), default=0)
        sizes = [cls(room.adjusted(3, 0, -3, 0), scale, s * scale) for s in range(LARGEST, SMALLEST - 1, -2)]
        return next((each for each in sizes if each.capacity >= most), sizes[-1])

    @property
    def columns(self) -> int:
        return max(1, int((self.heading(0).width() + GAP * self.scale) // (self.side + GAP * self.scale)))

    @property
    def capacity(self) -> int:
        height = self.room.height() - (HEADING - GAP) * self.scale
        return self.columns * max(1, int(height // (self.side + (LINE + GAP) * self.scale)))

    def heading(self, half: int) -> QRectF:
        width = (self.room.width() - GUTTER * self.scale) / 2
        left = self.room.right() - width if half else self.room.left()
        return QRectF(left, self.room.top(), width, (HEADING - GAP) * self.scale)

    def tile(self, half: int, place: int) -> QRectF:
        """`place` counts through all the pages."""
        row, column = divmod(place % self.capacity, self.columns)
        left = self.heading(half).left() + column * (self.side + GAP * self.scale)
        top = self.room.top() + HEADING * self.scale + row * (self.side + (LINE + GAP) * self.scale)
        return QRectF(left, top, self.side, self.side)

    def page(self, wrong: Array, chosen: int | None) -> range:
        """The places on show: the page that holds the chosen image, or would."""
        first = _place_near(wrong, chosen) // self.capacity * self.capacity
        return range(first, min(first + self.capacity, len(wrong)))


def _place_near(wrong: Array, image: int | None) -> int:
    return max(0, min(int(np.searchsorted(wrong, image or 0)), len(wrong) - 1))


class Gallery(Pointer, Keys):
    """The plot of each distance's mistakes. `choose` is given the index of a test image."""

    def __init__(self, plot: Plot, choose: Callable[[int], None]) -> None:
        self.plot, self._choose = plot, choose
        self.mistakes: Mistakes | None = None
        self.chosen: int | None = None
        self._half, self._notches = 0, Notches()
        plot.pointer = self
        plot.take_keys(self)

    def show(self, mistakes: Mistakes | None, chosen: int | None = None, failure: str = "") -> None:
        self.mistakes, self.chosen = mistakes, chosen
        figure = Figure(partial(_draw, mistakes, chosen), mistakes.numbers) if mistakes else None
        self.plot.show_figure(figure, failure)

    @property
    def layout(self) -> TileLayout:
        """In the widget's pixels."""
        assert self.mistakes
        room = self.plot.view.rect().translated(self.plot.view.scenePos())
        return TileLayout.of(room, self.plot.theme.scale, self.mistakes)

    def press(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not len(wrong := self._enter(event.position())):
            return
        layout = self.layout
        page = layout.page(wrong, self.chosen)
        if layout.heading(self._half).contains(event.position()) and len(page) < len(wrong):
            self._choose(int(wrong[page.stop % len(wrong)]))
        for place in page:
            labelled_tile = layout.tile(self._half, place).adjusted(0, 0, 0, LINE * layout.scale)
            if labelled_tile.contains(event.position()):
                self._choose(int(wrong[place]))

    def wheel(self, event: QWheelEvent) -> None:
        if len(self._enter(event.position())) and (notches := self._notches.of(event)):
            self._step(-notches * self.layout.columns)

    def key(self, event: QKeyEvent) -> bool:
        if not self.mistakes:
            return False
        key, layout, every = Qt.Key, self.layout, len(self.mistakes.scored.actual)
        steps: dict[int, int] = {key.Key_Space: 0}
        for back, on, size in (
            (key.Key_Left, key.Key_Right, 1),
            (key.Key_Up, key.Key_Down, layout.columns),
            (key.Key_PageUp, key.Key_PageDown, layout.capacity),
            (key.Key_Home, key.Key_End, every),
        ):
            steps |= {back: -size, on: size}
        if event.key() not in steps:
            return False
        if event.key() == key.Key_Space or not len(self._wrong):
            self._half = 1 - self._half
        self._step(steps[event.key()])
        return True

    @property
    def _wrong(self) -> Array:
        """The mistakes of the half that was used last."""
        halves = self.mistakes.wrong if self.mistakes else ()
        return halves[self._half] if self._half < len(halves) else np.empty(0, int)

    def _enter(self, position: QPointF) -> Array:
        self._half = int(self.plot.place_at(position)[0] > 0.5)
        return self._wrong

    def _step(self, by: int) -> None:
        if len(wrong := self._wrong):
            place = _place_near(wrong, self.chosen) + (by if self.chosen in wrong else 0)
            self._choose(int(wrong[max(0, min(place, len(wrong) - 1))]))


def _draw(mistakes: Mistakes, chosen: int | None, sketch: Sketch) -> None:
    without_axes(sketch, f"Mistakes on the test images, k = {mistakes.k:,}")
    shared = " Grey: wrong under both." if len(mistakes.shared) else ""
    sketch.caption = f"Label → prediction.{shared} Click one to see its neighbours."
    sketch.marks.append((_GalleryLayer, (sketch.theme, mistakes, chosen)))


class _GalleryLayer(TileLayer):
    def draw(self, painter: QPainter, theme: Theme, mistakes: Mistakes, chosen: int | None) -> None:
        layout, scored = TileLayout.of(self.boundingRect(), theme.scale, mistakes), mistakes.scored
        shared = set(mistakes.shared.tolist())
        for half in range(len(METRICS)):
            heading = layout.heading(half)
            wrong = mistakes.wrong[half] if half < len(mistakes.wrong) else np.empty(0, int)
            page = layout.page(wrong, chosen)
            if len(page) < len(wrong):
                turn = f"{page.start // layout.capacity + 1}/{-(-len(wrong) // layout.capacity)} ›"
                self.write(painter, heading, turn, theme.accent, 12, RIGHT, bold=True)
                heading.setRight(heading.right() - painter.fontMetrics().horizontalAdvance(f" {turn}"))
            self.write(painter, heading, mistakes.heading(half), theme.ink, 12, LEFT, bold=True)
            for place in page:
                image, tile = int(wrong[place]), layout.tile(half, place)
                self.picture(painter, tile, scored.handwriting.shades(scored.x[image]))
                if image == chosen:
                    self.frame(painter, tile, theme.accent, 3)
                actual, predicted = scored.actual[image], mistakes.predicted[half][image]
                text, alone = f"{scored.classes[actual]}→{scored.classes[predicted]}", image not in shared
                below = QRectF(tile.left() - 2, tile.bottom() + 1, tile.width() + 4, LINE * theme.scale)
                self.write(painter, below, text, theme.wrong if alone else theme.muted, bold=alone)
