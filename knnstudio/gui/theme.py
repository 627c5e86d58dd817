"""Colours and sizes, for light and dark, for the window and for exports."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont, QGuiApplication

# For light and for dark, without the curves' green, violet and red. The first five suit the colour-blind.
CLASS_COLOURS = (
    ("#1f77c4", "#ee8a0c", "#d9669f", "#6cc0f5", "#3c5a22", "#dcc81e", "#8a4a62", "#9ad08a"),
    ("#3db0f2", "#ffa030", "#f585b5", "#acd4f9", "#a7bd7b", "#f5e23c", "#c98a80", "#adefa2"),
)
CLASS_SYMBOLS = ("o", "t1", "s", "d", "p", "t", "star", "h", "+")
GOLDEN_ANGLE = 0.381966  # in turns


@dataclass(frozen=True)
class Theme:
    """A colour palette, and a `scale` that enlarges text, markers and lines.

    A colour has one meaning in every plot. accent: what the user sets, such as k, and kNN's fit there.
    ink: the truth and theory when dashed or dotted. train, test, cv: those rows and their errors.
    linear: least squares. wrong: a mistake. bias, variance: those parts of the error. tree: the kd-tree.
    """

    window: str
    paper: str
    raised: str
    border: str
    grid: str
    ink: str
    muted: str
    accent: str
    on_accent: str
    notice: str
    train: str
    test: str
    cv: str
    linear: str
    wrong: str
    bias: str
    variance: str
    tree: str
    dark: bool
    scale: float = 1.0

    def font(self, pixels: float = 12, *, bold: bool = False) -> QFont:
        """Sized in pixels, so that exports keep their proportions at any DPI."""
        font = QGuiApplication.font()
        font.setPixelSize(round(pixels * self.scale))
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        return font

    def class_colour(self, index: int) -> QColor:
        if index < len(CLASS_COLOURS[self.dark]):
            return QColor(CLASS_COLOURS[self.dark][index])
        hue = index * GOLDEN_ANGLE % 1
        colour = QColor.fromHsvF(hue, 0.5 + 0.15 * (index % 3), 0.62 + 0.2 * (index % 2))
        return colour.lighter(115) if self.dark else colour

    def tint(self, colour: QColor | str, strength: float) -> QColor:
        """The colour mixed into the paper."""
        full, paper = QColor(colour), QColor(self.paper)
        pairs = ((full.red(), paper.red()), (full.green(), paper.green()), (full.blue(), paper.blue()))
        red, green, blue = (round(a * strength + b * (1 - strength)) for a, b in pairs)
        return QColor(red, green, blue)

    def wash(self, colour: QColor, strength: float) -> QColor:
        """A class's colour as the ground of a map, with a strength from 0 to 1."""
        if not self.dark:
            return self.tint(colour, 0.42 * strength)
        # Darkened orange and yellow are brown and olive, so those hues are turned towards red and green.
        hue = colour.hsvHue()
        hue += -28 if 28 <= hue < 45 else 30 if 45 <= hue < 90 else 0
        return self.tint(QColor.fromHsv(hue, min(60 + colour.hsvSaturation(), 200), 150), strength**0.7)


def class_symbol(index: int) -> str:
    return CLASS_SYMBOLS[index % len(CLASS_SYMBOLS)]


def faded(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


LIGHT = Theme(
    window="#f3f4f7",
    paper="#ffffff",
    raised="#ffffff",
    border="#d3d7df",
    grid="#eceef2",
    ink="#1c2330",
    muted="#5f6979",
    accent="#2b62d9",
    on_accent="#ffffff",
    notice="#fff4d6",
    train="#7c8798",
    test="#00906b",
    cv="#7443d6",
    linear="#8a5215",
    wrong="#d40838",
    bias="#a3127c",
    variance="#009fb3",
    tree="#6fa800",
    dark=False,
)
DARK = Theme(
    window="#1f232b",
    paper="#15181e",
    raised="#2b303a",
    border="#3c434f",
    grid="#242932",
    ink="#e7eaf0",
    muted="#9aa4b4",
    accent="#6d9bff",
    on_accent="#0e1420",
    notice="#3b3420",
    train="#97a1b1",
    test="#2fd0a2",
    cv="#b395ff",
    linear="#d2a13e",
    wrong="#ff514f",
    bias="#ee53d7",
    variance="#3eb1b4",
    tree="#b5dc3c",
    dark=True,
)
