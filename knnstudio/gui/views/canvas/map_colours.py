"""The colours of a map, and their entries in the legend."""

from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor

from knnstudio.data.tables.wording import shortened
from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.quadtree import Map
from knnstudio.gui.plotting.legend import Key
from knnstudio.gui.plotting.sketch import ramp, ramp_steps
from knnstudio.gui.theme import Theme

SHADES = 24
PLAIN, SHADED = (0.5,), tuple(np.linspace(0.07, 1, SHADES).tolist())


@lru_cache(maxsize=6)
def map_colours(found: Map, class_count: int, span: tuple[float, float], shaded: bool, theme: Theme) -> Array:
    # Built top row first, which is how it is painted.
    value = found.value[::-1]
    if not class_count:
        return ramp().take(ramp_steps(value, span))[::-1]
    if found.confidence is None or not shaded:
        return _washes(class_count, PLAIN, theme).take(value)[::-1]
    shade = ramp_steps(found.confidence[::-1], (1 / class_count if class_count > 1 else 0, 1), SHADES)
    return _washes(class_count, SHADED, theme).take(value.astype(np.intp) * SHADES + shade)[::-1]


def map_key(class_count: int, theme: Theme) -> Key:
    colours = _washes(class_count, PLAIN, theme)[:3] if class_count else ramp()[::127]
    return Key("Map", stripes=_as_colours(colours))


def shading_key(classes: tuple[str, ...], theme: Theme) -> Key:
    """Two classes share one scale. More are each shaded alike, as the first is."""
    washes = _washes(len(classes), SHADED, theme).reshape(-1, SHADES)
    if len(classes) == 2:
        both = _as_colours(np.append(washes[0, ::-1], washes[1]))
        return Key(f"Vote for {shortened(classes[1], 16)}:  0%", ramp=both, until="100%")
    return Key(f"Winner's vote:  {1 / len(classes):.0%}", ramp=_as_colours(washes[0]), until="100%")


def _as_colours(values: Array) -> tuple[QColor, ...]:
    return tuple(map(QColor.fromRgba, values.tolist()))


@lru_cache(maxsize=4)
def _washes(class_count: int, strengths: tuple[float, ...], theme: Theme) -> Array:
    colours = map(theme.class_colour, range(class_count))
    return np.array([theme.wash(colour, each).rgba() for colour in colours for each in strengths], np.uint32)
