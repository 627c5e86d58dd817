"""The theme in force, following the system unless told otherwise."""

import re
from dataclasses import asdict, replace
from importlib.resources import files
from string import Template

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from knnstudio.engine.options import Choice
from knnstudio.gui.theme import DARK, LIGHT, Theme

PRESENTATION_SCALE = 1.45
BASE_WIDTH, BASE_HEIGHT = 1280, 720
LARGEST_WINDOW_SCALE = 1.5


class Mode(Choice):
    """Which theme to use: the system's, light or dark."""

    SYSTEM = "system", "Follow the System"
    LIGHT = "light", "Light"
    DARK = "dark", "Dark"


def scale_for(room: QSize, presenting: bool) -> float:
    """A presentation looks the same on every screen. A window spends half of its extra room on size."""
    fit = max(1.0, min(room.width() / BASE_WIDTH, room.height() / BASE_HEIGHT))
    if presenting:
        return PRESENTATION_SCALE * fit
    return min(round(12 * (1 + fit) / 2) / 12, LARGEST_WINDOW_SCALE)  # in whole pixels of text


class Appearance(QObject):
    """The application's current theme, from the chosen mode and from presentation mode.

    Its scale follows the window's size `room`, or when presenting the screen's, times the user's `zoom`.
    """

    changed = Signal()

    def __init__(self, mode: Mode = Mode.SYSTEM) -> None:
        super().__init__()
        self.mode = mode
        self.presenting = False
        self.zoom, self.room, self._screen = 1.0, QSize(), QSize()
        self.theme = self._wanted()
        _apply(self.theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._update)

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self._update()

    def set_presenting(self, presenting: bool, screen: QSize | None = None) -> None:
        self.presenting, self._screen = presenting, screen or QSize()
        self._update()

    def set_size(self, zoom: float, room: QSize) -> None:
        self.zoom, self.room = zoom, room
        self._update()

    def _wanted(self) -> Theme:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.mode is Mode.SYSTEM else self.mode is Mode.DARK
        scale = scale_for(self._screen if self.presenting else self.room, self.presenting)
        return replace(DARK if dark else LIGHT, scale=self.zoom * scale)

    def _update(self) -> None:
        if self.theme != self._wanted():
            self.theme = self._wanted()
            _apply(self.theme)
            self.changed.emit()


def _apply(theme: Theme) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    folder = files("knnstudio.gui")
    # Up to a presentation on a small screen, the room goes to the text. Beyond that, spacing grows with it.
    spacing, written = max(1.0, theme.scale / PRESENTATION_SCALE), (folder / "style.qss").read_text("utf-8")
    spaced = re.sub(r"(\d+)px", lambda length: f"{int(int(length[1]) * spacing)}px", written)
    sheet = Template(spaced).substitute(
        asdict(theme),
        hover=theme.tint(theme.accent, 0.12).name(),
        selected=theme.tint(theme.accent, 0.22).name(),
        text=round(12 * theme.scale),
        large=round(15 * theme.scale),
        icon=round(18 * max(1.0, theme.scale / 1.2)),
        icons=str(folder / "icons").replace("\\", "/"),
    )
    if app.styleSheet() == sheet:
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
    role, palette = QPalette.ColorRole, QPalette(QColor(theme.raised), QColor(theme.window))
    texts = [role.WindowText, role.Text, role.ButtonText, role.ToolTipText]
    for colour, roles in (
        (theme.paper, [role.Base]),
        (theme.window, [role.AlternateBase]),
        (theme.raised, [role.ToolTipBase]),
        (theme.border, [role.Mid]),
        (theme.ink, texts),
        (theme.muted, [role.PlaceholderText]),
        (theme.accent, [role.Highlight, role.Accent, role.Link]),
        (theme.on_accent, [role.HighlightedText]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.tint(theme.muted, 0.6))
    app.setPalette(palette)
    app.setFont(theme.font())
    app.setStyleSheet(sheet)
