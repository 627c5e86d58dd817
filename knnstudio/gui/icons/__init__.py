"""Line icons in the theme's colours."""

from functools import cache
from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from knnstudio.gui.theme import Theme

SIDE = 72


@cache
def icon(name: str, theme: Theme) -> QIcon:
    drawing, result = (files(__name__) / f"{name}.svg").read_bytes(), QIcon()
    for mode, colour in ((QIcon.Mode.Normal, theme.ink), (QIcon.Mode.Disabled, theme.border)):
        pixmap = QPixmap(SIDE, SIDE)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(drawing.replace(b"currentColor", colour.encode())).render(painter)
        result.addPixmap(pixmap, mode)
    return result
