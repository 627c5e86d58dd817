"""Several maps of one plane, under one legend and along shared axes."""

import math
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from knnstudio.gui.plotting.legend_view import LegendStrip
from knnstudio.gui.plotting.plot import Plot

# About what a map's texts and axes take, at normal text size, and the shape that suits a map of any scales.
TEXT_WIDTH, TEXT_HEIGHT, FREE_ASPECT = 35, 70, 4 / 3


class MapGrid(QWidget):
    """Lays maps out in one row or two. All are the same size, and have the shape of what they show."""

    def __init__(self, plots: list[Plot]) -> None:
        super().__init__()
        self._shown: list[Plot] = []
        self._aspect: float | None = None
        self.legend = LegendStrip(plots[0].theme)
        self.legend.key_clicked.connect(plots[0].key_clicked)
        for each in (self.legend, *plots):
            each.setParent(self)
        self.setMinimumSize(420, 340)

    def arrange(self, plots: list[Plot], aspect: float | None) -> None:
        """`aspect` is the maps' width over their height, or None if their axes have unlike scales."""
        self._shown, self._aspect = plots, aspect
        self.legend.setVisible(bool(plots))
        if not plots:
            return
        keys = max((plot.sketch.keys for plot in plots), key=len)
        self.legend.show_keys(keys, plots[0].theme, self.width())
        columns = max((len(plots), 2)[: 1 + (len(plots) > 2)], key=self._map_width)
        rows = [plots[start : start + columns] for start in range(0, len(plots), columns)]
        for index, plot in enumerate(plots):
            plot.share(legend=True, x=index + columns < len(plots), y=index % columns > 0)
        for _ in range(3):  # a new width may wrap a title, which changes the room for the maps
            self._resize(rows)
        self._place(rows)

    def resizeEvent(self, _: Any) -> None:
        self.arrange(self._shown, self._aspect)

    def _map_width(self, columns: int) -> float:
        scale, rows = self._shown[0].theme.scale, math.ceil(len(self._shown) / columns)
        height = (self.height() - self.legend.height()) / rows - TEXT_HEIGHT * scale
        return min(self.width() / columns - TEXT_WIDTH * scale, height * (self._aspect or FREE_ASPECT))

    def _resize(self, rows: list[list[Plot]]) -> None:
        across = self.width() - sum(_surround(plot).width() for plot in rows[0])
        down = self.height() - self.legend.height() - sum(_above(row) + _below(row) for row in rows)
        width, height = max(across / len(rows[0]), 40), max(down / len(rows), 40)
        if self._aspect:
            width, height = min(width, height * self._aspect), min(height, width / self._aspect)
        for plot in self._shown:
            plot.resize(QSize(int(width), int(height)) + _surround(plot))

    def _place(self, rows: list[list[Plot]]) -> None:
        heights = [_above(row) + round(row[0].view.height()) + _below(row) for row in rows]
        left = max(0, self.width() - sum(plot.width() for plot in rows[0])) // 2
        top = max(0, self.height() - self.legend.height() - sum(heights)) // 2
        self.legend.move(0, top)
        top += self.legend.height()
        for row, height in zip(rows, heights, strict=True):
            x = left
            for plot in row:
                plot.move(x, top + _above(row) - _above([plot]))
                x += plot.width()
            top += height


def _surround(plot: Plot) -> QSize:
    size: QSize = plot.size() - plot.view.size().toSize()
    return size


def _above(row: list[Plot]) -> int:
    return max(int(plot.view.scenePos().y()) for plot in row)


def _below(row: list[Plot]) -> int:
    return max(_surround(plot).height() - _above([plot]) for plot in row)
