"""How a probe looks: its neighbourhood, its neighbours and its tag."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.contours import separate
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import faded
from knnstudio.study.canvas.probe import Probe

MOST_SPOKES = 150
DENSE_ROWS = 1000
# In pixels. The tag's gap is from the centres of markers.
LEAST_NEIGHBOUR_SIZE, LENS_RADIUS, TAG_GAP = 7.0, 48, 12


@dataclass(frozen=True)
class ProbeMarks:
    """Draws probes on a canvas of so many `rows`, whose `dots` draws places and targets at a `size`."""

    sketch: Sketch
    size: float
    dots: Callable[[Array, Array, float], None]
    rows: int

    def draw(self, pinned: Probe | None, hovered: Probe | None) -> None:
        sketch, probes = self.sketch, [probe for probe in (pinned, hovered) if probe]
        for probe in probes:
            self._draw(probe, sketch.theme.accent if probe is pinned else sketch.theme.ink)
        with sketch.part("vote"):
            for probe in reversed(probes):  # the pinned tag stays on top
                marked = np.vstack([places for each in probes for places in (each.places, each.place)])
                gap = LENS_RADIUS if self._is_crowded(probe) else TAG_GAP
                sketch.callout(probe.place, probe.summary, marked, probe.outline, gap, accent=probe is pinned)

    def _is_crowded(self, probe: Probe) -> bool:
        return self.rows > DENSE_ROWS and len(probe.places) <= MOST_SPOKES and len(probe.spec.axes) != 1

    def _draw(self, probe: Probe, colour: str) -> None:
        sketch, paper, is_line = self.sketch, self.sketch.theme.paper, len(probe.spec.axes) == 1
        few, crowded = len(probe.places) <= MOST_SPOKES, self._is_crowded(probe)
        if crowded:
            sketch.veil(probe.place, LENS_RADIUS)
        if is_line and len(probe.outline):
            ends = probe.outline[:, 0]
            far = np.array([-1e300, -1e300, 1e300, 1e300])
            sketch.areas(np.column_stack([ends[[0, 1, 1, 0]], far])[None], faded(colour, 0.1))
        elif len(probe.outline):
            sketch.areas(probe.outline[None], faded(paper, 0.4))
            sketch.strokes(probe.outline, sketch.pen(faded(paper, 0.8), 4.5))
            sketch.strokes(probe.outline, sketch.pen(colour, 1.8))
        if few and not is_line:
            spokes = separate(np.broadcast_to(probe.place, probe.places.shape), probe.places)
            sketch.strokes(spokes, sketch.pen(faded(colour, 0.45), 1))
        size = max(self.size, LEAST_NEIGHBOUR_SIZE) if few else self.size
        if is_line or not len(probe.outline):  # an outline shows who is in; rings inside it would be clutter
            sketch.dots(probe.places, colour, size=size + (4 if few else 1), hollow=True)
        with sketch.lens(probe.place, LENS_RADIUS, colour) if crowded else nullcontext():
            self.dots(probe.places, probe.neighbours.y, size)
            if is_line and not probe.neighbours.classes and "vote" in sketch.hidden:  # its height would tell
                sketch.upright(probe.place[0], sketch.pen(colour, 1.8))
            else:
                sketch.cross(probe.place, colour, size + 3)
