"""Colours with different meanings look different, also to the colour-blind."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtGui import QColor

from knnstudio.gui.theme import DARK, LIGHT

# On linear RGB: the dichromats of Viénot, Brettel and Mollon (1999).
VISIONS = {
    "normal": np.eye(3),
    "protanopia": np.array([[0.11238, 0.88762, 0], [0.11238, 0.88762, 0], [0.00401, -0.00401, 1]]),
    "deuteranopia": np.array([[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]]),
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
MEANINGS = "train", "test", "cv", "linear", "wrong", "bias", "variance", "tree", "ink"


def lab(colour, vision):
    rgb = np.array(QColor(colour).getRgbF()[:3])
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = TO_XYZ @ (VISIONS[vision] @ linear).clip(0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def alike(colours, vision, least):
    """The pairs that are less than `least` apart in CIELAB."""
    gaps = {
        (one, other): round(np.linalg.norm(lab(colours[one], vision) - lab(colours[other], vision)))
        for one, other in combinations(colours, 2)
    }
    return {pair: gap for pair, gap in gaps.items() if gap < least}


def named(theme, *names, classes=0):
    return {name: getattr(theme, name) for name in names} | {c: theme.class_colour(c) for c in range(classes)}


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
class TestPalette:
    def test_no_two_meanings_share_a_colour(self, theme):
        assert not alike(named(theme, *MEANINGS, "accent", classes=8), "normal", 20)

    @pytest.mark.parametrize("vision", VISIONS)
    def test_what_shares_a_plot_is_told_apart(self, theme, vision):
        for colours in (
            named(theme, "train", "test", "cv", "linear", "ink"),
            named(theme, "test", "bias", "variance", "ink"),
            named(theme, "wrong", "ink", classes=5),
        ):
            assert not alike(colours, vision, 17)

    @pytest.mark.parametrize("vision", VISIONS)
    def test_points_show_on_their_own_region_and_two_regions_differ(self, theme, vision):
        for index in range(8):
            colour = theme.class_colour(index)
            assert not alike({"point": colour, "region": theme.wash(colour, 1)}, vision, 17), index
        assert not alike({c: theme.wash(theme.class_colour(c), 0.5) for c in range(2)}, vision, 20)
