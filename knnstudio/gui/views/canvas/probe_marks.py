"""How a probe looks: its neighbourhood, its neighbours and its tag."""

from collections.abc import Callable

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.contours import separate
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import faded
from knnstudio.study.canvas.probe import Probe

MOST_SPOKES = 150
# Markers smaller than this mean dense points, which are veiled around the probe over this many pixels.
LEAST_NEIGHBOUR_SIZE, VEIL_SIZE = 6.0, 84


def draw_probe(
    sketch: Sketch, probe: Probe, size: float, dots: Callable[[Array, Array, float], None], *, pinned: bool
) -> None:
    """`size` is that of the canvas's markers, and `dots` draws rows as the canvas does."""
    theme, is_line = sketch.theme, len(probe.spec.axes) == 1
    colour, few = theme.accent if pinned else theme.ink, len(probe.places) <= MOST_SPOKES
    dense = size < LEAST_NEIGHBOUR_SIZE
    if dense and few:
        sketch.veil(probe.place, VEIL_SIZE)
    if is_line and len(probe.outline):
        ends = probe.outline[:, 0]
        far = np.array([-1e300, -1e300, 1e300, 1e300])
        sketch.areas(np.column_stack([ends[[0, 1, 1, 0]], far])[None], faded(colour, 0.1))
    elif len(probe.outline):
        sketch.areas(probe.outline[None], faded(theme.paper, 0.55))
        sketch.strokes(probe.outline, sketch.pen(faded(theme.paper, 0.8), 4.5))
        sketch.strokes(probe.outline, sketch.pen(colour, 1.8))
    if few and not is_line:
        spokes = separate(np.broadcast_to(probe.place, probe.places.shape), probe.places)
        sketch.strokes(spokes, sketch.pen(faded(colour, 0.45), 1))
    size = max(size, LEAST_NEIGHBOUR_SIZE) if few else size
    if few and not dense:
        sketch.dots(probe.places, colour, size=size + 5, hollow=True)
    dots(probe.places, probe.neighbours.y, size)
    if is_line and not probe.neighbours.classes and "vote" in sketch.hidden:  # its height is the answer
        sketch.upright(probe.place[0], sketch.pen(colour, 1.8))
    else:
        sketch.cross(probe.place, colour, 8 if dense else 12)
