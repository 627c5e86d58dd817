"""The theme in force, following the system unless told otherwise."""

from dataclasses import asdict, replace
from importlib.resources import files
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from knnstudio.engine.options import Choice
from knnstudio.gui.theme import DARK, LIGHT, Theme

PRESENTATION_SCALE = 1.45


class Mode(Choice):
    """Which theme to use: the system's, light or dark."""

    SYSTEM = "system", "Follow the System"
    LIGHT = "light", "Light"
    DARK = "dark", "Dark"


class Appearance(QObject):
    """The application's current theme, from the chosen mode and from presentation mode."""

    changed = Signal()

    def __init__(self, mode: Mode = Mode.SYSTEM) -> None:
        super().__init__()
        self.mode = mode
        self.presenting = False
        self.theme = self._wanted()
        _apply(self.theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._update)

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self._update()

    def set_presenting(self, presenting: bool) -> None:
        self.presenting = presenting
        self._update()

    def _wanted(self) -> Theme:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.mode is Mode.SYSTEM else self.mode is Mode.DARK
        return replace(DARK if dark else LIGHT, scale=PRESENTATION_SCALE if self.presenting else 1.0)

    def _update(self) -> None:
        if self.theme != self._wanted():
            self.theme = self._wanted()
            _apply(self.theme)
            self.changed.emit()


def _apply(theme: Theme) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    folder = files("knnstudio.gui")
    sheet = Template((folder / "style.qss").read_text(encoding="utf-8")).substitute(
        asdict(theme),
        hover=theme.tint(theme.accent, 0.12).name(),
        selected=theme.tint(theme.accent, 0.22).name(),
        text=round(12 * theme.scale),
        large=round(15 * theme.scale),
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
