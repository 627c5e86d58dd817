"""How the canvas looks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.sketch import DASHED, DOTTED, Figure, Sketch
from knnstudio.gui.theme import faded
from knnstudio.gui.views.canvas.map_colours import map_colours, map_key, shading_key
from knnstudio.gui.views.canvas.probe_marks import ProbeMarks
from knnstudio.study.canvas.overlays import Lines
from knnstudio.study.canvas.picture import Picture
from knnstudio.study.canvas.probe import Place, Probe
from knnstudio.study.canvas.scene import PlacedRows, Scene
from knnstudio.study.study import Overlay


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
        sketch.x, sketch.y = (Scale(axis.title, names=axis.ticks, term=axis.term) for axis in scene.axes)
        sketch.title = self.title or f"{'Decision map' if dataset.classes else 'Fit'}, k = {picture.k:,}"
        sketch.caption, sketch.square = self.caption or scene.caption, scene.square
        if picture.problem and dataset.is_table:
            sketch.title, sketch.caption = self.title or "Training points", ""
        elif "map" in sketch.hidden:
            sketch.title = self.title or "Training points"
        sketch.gridlines = picture.map is None or "map" in sketch.hidden
        with sketch.part("map"):
            self._draw_map(sketch)
        self._draw_guides(sketch)
        self._draw_model(sketch)
        line_keys, sketch.keys = sketch.keys, []
        self._draw_points(sketch)
        sketch.keys += line_keys
        ProbeMarks(sketch, self._size, partial(self._dots, sketch), scene.training.total).draw(
            self.pinned, self.hovered
        )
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

    @property
    def _is_line(self) -> bool:
        return len(self.picture.scene.spec.axes) == 1

    @property
    def _size(self) -> float:
        return _marker_size(self.picture.scene.training) * (0.7 if self.compact else 1)

    def _draw_map(self, sketch: Sketch) -> None:
        theme, scene, found = sketch.theme, self.picture.scene, self.picture.map
        if found is not None:
            grid, shaded = found.grid, Overlay.SHADING not in sketch.hidden
            colours = map_colours(found, len(scene.classes), _target_span(scene), shaded, theme)
            sketch.image(colours, grid.left, grid.right, grid.bottom, grid.top)
        # The keys don't wait for the map, since the legend's height decides the map's size.
        if self._has_model and (scene.classes or not self._is_line):
            sketch.keys.append(map_key(len(scene.classes), theme))
            if Overlay.SHADING in self.shown and len(scene.classes) > 1:
                with sketch.part(Overlay.SHADING):
                    sketch.keys.append(shading_key(scene.classes, theme))

    @property
    def _has_model(self) -> bool:
        return not (self.picture.problem and self.picture.scene.training.total)

    def _draw_guides(self, sketch: Sketch) -> None:
        theme = sketch.theme
        for overlay, pen in (
            (Overlay.VORONOI, sketch.pen(faded(theme.ink, 0.4), 1)),
            (Overlay.SPLITS, sketch.pen(theme.tree, 1.2)),
        ):
            if overlay in self.lines:
                with sketch.part(overlay):
                    sketch.strokes(self.lines[overlay].vertices, pen, overlay.label)

    def _draw_model(self, sketch: Sketch) -> None:
        theme, picture = sketch.theme, self.picture
        with sketch.part("map"):
            if picture.line is not None:
                sketch.line(*picture.line, sketch.pen(theme.accent, 2.2), "kNN")
            elif Overlay.BOUNDARY in self.shown and self._has_model:
                with sketch.part(Overlay.BOUNDARY):
                    name = "kNN" if self.compact else "kNN boundary"
                    sketch.strokes(picture.boundary, sketch.pen(theme.ink, 1.3), name)
        classes = bool(picture.scene.classes)
        for overlay, pen in (
            (Overlay.TRUTH, sketch.pen(theme.ink, 2.2, DASHED)),
            (Overlay.LINEAR, sketch.pen(theme.linear, 2.8, DOTTED)),
        ):
            if overlay in self.lines:
                name = overlay.label_for(classes).removesuffix(" boundary" if self.compact else "")
                with sketch.part(overlay):
                    sketch.strokes(self.lines[overlay].vertices, pen, name)

    def _draw_points(self, sketch: Sketch) -> None:
        scene, theme, size = self.picture.scene, sketch.theme, self._size
        with_test, is_heat_map = Overlay.TEST in self.shown, not (scene.classes or self._is_line)
        if with_test:
            with sketch.part(Overlay.TEST):
                self._dots(
                    sketch, scene.test.place, scene.test.y, min(size, _marker_size(scene.test) + 1), True
                )
        if is_heat_map:
            sketch.ramp_key(scene.spec.split.dataset.target, _target_span(scene))
        with sketch.part("points"):
            self._dots(sketch, scene.training.place, scene.training.y, size, keyed=True)
            if not scene.classes:
                sketch.dots([], theme.train, "Training points")
        if with_test:
            shown, total = len(scene.test.y), scene.test.total
            name = f"Test points ({shown:,} of {total:,})" if shown < total else "Test points"
            colour = theme.muted if scene.classes or is_heat_map else theme.test
            with sketch.part(Overlay.TEST):
                sketch.dots([], colour, name, symbol="d" if is_heat_map else "o", hollow=True)
        if Overlay.MISTAKES in self.lines:
            ring = max(_marker_size(scene.test) if with_test else size, 5) + (3 if with_test else 6)
            wrong = self.lines[Overlay.MISTAKES].vertices
            with sketch.part(Overlay.MISTAKES):
                sketch.dots(wrong, theme.wrong, "Misclassified", size=ring, hollow=True)

    def _dots(
        self, sketch: Sketch, places: Array, y: Array, size: float, test: bool = False, *, keyed: bool = False
    ) -> None:
        scene, theme = self.picture.scene, sketch.theme
        if scene.classes:
            sketch.class_dots(places, y, scene.classes, size, hollow=test, keyed=keyed)
        elif self._is_line:
            sketch.dots(
                places, faded(theme.test if test else theme.train, 0.85), size=0.8 * size, hollow=test
            )
        else:
            sketch.value_dots(places, y, _target_span(scene), size, "d" if test else "o")


def _marker_size(markers: PlacedRows) -> float:
    return next((size for most, size in ((300, 9), (1000, 7), (3000, 5)) if len(markers.y) <= most), 3.5)


@lru_cache(maxsize=2)
def _target_span(scene: Scene) -> tuple[float, float]:
    """Without the extremes, so that one outlier doesn't flatten the heat map."""
    y = scene.training.y
    low, high = np.quantile(y, [0.01, 0.99], method="nearest") if len(y) else (0, 1)
    return float(low), float(high)
