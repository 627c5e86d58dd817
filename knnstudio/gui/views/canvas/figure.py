"""How the canvas looks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.contours import separate
from knnstudio.engine.maps.quadtree import Map
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.sketch import DASHED, DOTTED, Figure, Sketch, ramp, ramp_steps
from knnstudio.gui.theme import Theme, faded
from knnstudio.study.canvas.overlays import Lines
from knnstudio.study.canvas.picture import Picture
from knnstudio.study.canvas.probe import Place, Probe
from knnstudio.study.canvas.scene import PlacedRows, Scene
from knnstudio.study.study import Overlay

SHADES = 24
MOST_SPOKES = 150


@dataclass(frozen=True)
class CanvasFigure:
    """Everything that the canvas shows at one moment, and how it is drawn.

    `brush` outlines the spray or eraser, `cursor` is the keyboard's, and `remarks` explain missing overlays.
    """

    picture: Picture
    shown: frozenset[Overlay]
    lines: Mapping[Overlay, Lines] = field(default_factory=dict)
    pinned: Probe | None = None
    hovered: Probe | None = None
    brush: bytes | None = None
    cursor: Place | None = None
    remarks: tuple[str, ...] = ()
    title: str = ""
    caption: str = ""
    compact: bool = False

    def figure(self) -> Figure:
        return Figure(self.draw, self.picture.numbers)

    def draw(self, sketch: Sketch) -> None:
        picture, scene = self.picture, self.picture.scene
        dataset = scene.spec.split.dataset
        sketch.x, sketch.y = (Scale(axis.title, names=axis.ticks) for axis in scene.axes)
        sketch.title = self.title or f"{'Decision map' if dataset.classes else 'Fit'}, k = {picture.k:,}"
        sketch.caption, sketch.square = self.caption or scene.caption, scene.square
        if picture.problem and dataset.is_table:
            sketch.title, sketch.caption = self.title or "Training points", ""
        sketch.gridlines = picture.map is None
        if picture.map is not None:
            grid = picture.map.grid
            colours = _colours(picture.map, len(dataset.classes), _target_span(scene), sketch.theme)
            sketch.image(colours, grid.left, grid.right, grid.bottom, grid.top)
        self._draw_guides(sketch)
        self._draw_model(sketch)
        line_keys, sketch.keys = sketch.keys, []
        self._draw_points(sketch)
        sketch.keys += line_keys
        for probe in filter(None, (self.pinned, self.hovered)):
            _draw_probe(sketch, probe, len(scene.spec.axes) == 1, self.compact, pinned=probe is self.pinned)
        if self.brush is not None:
            sketch.strokes(np.frombuffer(self.brush).reshape(-1, 2), sketch.pen(sketch.theme.ink, 1))
        if self.cursor:
            hair = sketch.pen(faded(sketch.theme.accent, 0.7), 1)
            sketch.upright(self.cursor[0], hair)
            sketch.level(self.cursor[1], hair, framed=False)
        if not scene.training.total and not dataset.is_table:
            keys = " The number keys choose the class." if dataset.classes else ""
            sketch.message(f"Click to add points.{keys}")
        elif picture.problem or self.remarks:
            sketch.message(picture.problem or self.remarks[0], centred=False)

    def _draw_guides(self, sketch: Sketch) -> None:
        theme = sketch.theme
        for overlay, pen in (
            (Overlay.VORONOI, sketch.pen(faded(theme.ink, 0.4), 1)),
            (Overlay.SPLITS, sketch.pen(faded(theme.test, 0.9), 1.2)),
        ):
            if overlay in self.lines:
                sketch.strokes(self.lines[overlay].vertices, pen, overlay.label)

    def _draw_model(self, sketch: Sketch) -> None:
        theme, picture = sketch.theme, self.picture
        if picture.line is not None:
            sketch.line(*picture.line, sketch.pen(theme.class_colour(1), 2.2), "kNN")
        elif Overlay.BOUNDARY in self.shown and not (picture.problem and picture.scene.training.total):
            name = "kNN" if self.compact else "kNN boundary"
            sketch.strokes(picture.boundary, sketch.pen(theme.ink, 1.3), name)
        classes = bool(picture.scene.spec.split.dataset.classes)
        for overlay, pen in (
            (Overlay.TRUTH, sketch.pen(theme.cv if classes else theme.ink, 2, DASHED)),
            (Overlay.LINEAR, sketch.pen(theme.linear, 2.4, DOTTED)),
        ):
            if overlay in self.lines:
                name = overlay.label_for(classes).removesuffix(" boundary" if self.compact else "")
                sketch.strokes(self.lines[overlay].vertices, pen, name)

    def _draw_points(self, sketch: Sketch) -> None:
        scene, theme = self.picture.scene, sketch.theme
        dataset = scene.spec.split.dataset
        size, is_line = _marker_size(scene.training) * (0.7 if self.compact else 1), len(scene.spec.axes) == 1
        with_test = Overlay.TEST in self.shown
        for is_test in (True, False) if with_test else (False,):
            rows = scene.test if is_test else scene.training
            each = min(size, _marker_size(rows) + 1) if is_test else size
            if dataset.classes:
                sketch.class_dots(
                    rows.place, rows.y, dataset.classes, each, hollow=is_test, keyed=not is_test
                )
            elif is_line:
                colour = faded(theme.test if is_test else theme.class_colour(0), 0.75)
                name = "Test points" if is_test else "Training points"
                sketch.dots(rows.place, colour, name, size=0.8 * each, hollow=is_test)
            else:
                sketch.value_dots(rows.place, rows.y, _target_span(scene), each, "d" if is_test else "o")
        if not dataset.classes and not is_line:
            sketch.ramp_key(dataset.target, _target_span(scene))
        if with_test and (dataset.classes or not is_line):
            shown, total = len(scene.test.y), scene.test.total
            name = f"Test points ({shown:,} of {total:,})" if shown < total else "Test points"
            sketch.dots([], theme.muted, name, symbol="o" if dataset.classes else "d", hollow=True)
        if Overlay.MISTAKES in self.lines:
            ring = max(_marker_size(scene.test) if with_test else size, 5) + (3 if with_test else 6)
            wrong = self.lines[Overlay.MISTAKES].vertices
            sketch.dots(wrong, theme.linear, "Misclassified", size=ring, hollow=True)


def _draw_probe(sketch: Sketch, probe: Probe, is_line: bool, compact: bool, *, pinned: bool) -> None:
    theme = sketch.theme
    colour = theme.accent if pinned else theme.ink
    if is_line and len(probe.outline):
        ends = probe.outline[:, 0]
        far = np.array([-1e300, -1e300, 1e300, 1e300])
        sketch.areas(np.column_stack([ends[[0, 1, 1, 0]], far])[None], faded(colour, 0.1))
    elif len(probe.outline):
        sketch.areas(probe.outline[None], faded(colour, 0.08))
        sketch.strokes(probe.outline, sketch.pen(colour, 1.4))
    few = len(probe.places) <= MOST_SPOKES
    if few and not is_line:
        spokes = separate(np.broadcast_to(probe.place, probe.places.shape), probe.places)
        sketch.strokes(spokes, sketch.pen(faded(colour, 0.45), 1))
    sketch.dots(probe.places, colour, size=(9 if compact else 13) if few else 7, hollow=True)
    sketch.dots(probe.place, colour, size=12, symbol="+")
    marked = np.vstack([probe.places, probe.place])
    highest = marked[:, 1].max() + np.ptp(marked[:, 1])  # an open outline, such as a wedge, has no top
    top = min(np.vstack([probe.outline, marked])[:, 1].max(), highest)
    sketch.tag(probe.place[0], top, probe.summary, lift=24, accent=pinned)


def _marker_size(markers: PlacedRows) -> float:
    return next((size for most, size in ((300, 9), (1000, 7), (3000, 5)) if len(markers.y) <= most), 3.5)


@lru_cache(maxsize=2)
def _target_span(scene: Scene) -> tuple[float, float]:
    """Without the extremes, so that one outlier doesn't flatten the heat map."""
    y = scene.training.y
    low, high = np.quantile(y, [0.01, 0.99], method="nearest") if len(y) else (0, 1)
    return float(low), float(high)


@lru_cache(maxsize=6)
def _colours(found: Map, class_count: int, span: tuple[float, float], theme: Theme) -> Array:
    # Built top row first, which is how it is painted.
    value = found.value[::-1]
    if not class_count:
        return ramp().take(ramp_steps(value, span))[::-1]
    if found.confidence is None:
        return _tints(class_count, (0.3 if theme.dark else 0.2,), theme).take(value)[::-1]
    strengths = tuple(np.linspace(0.03, 0.5 if theme.dark else 0.42, SHADES).tolist())
    shade = ramp_steps(found.confidence[::-1], (1 / class_count if class_count > 1 else 0, 1), SHADES)
    return _tints(class_count, strengths, theme).take(value.astype(np.intp) * SHADES + shade)[::-1]


@lru_cache(maxsize=4)
def _tints(class_count: int, strengths: tuple[float, ...], theme: Theme) -> Array:
    colours = map(theme.class_colour, range(class_count))
    return np.array([theme.tint(colour, each).rgba() for colour in colours for each in strengths], np.uint32)
