"""The canvas's main picture: the points, and the model's map or fitted line behind them."""

import time
from dataclasses import dataclass, field, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import require_rows
from knnstudio.engine.maps.contours import NO_LINES, borders
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.maps.quadtree import Map, prediction_map
from knnstudio.engine.maps.step_function import fitted_line
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.study.canvas.projection import CanvasSpec, Projection, projection_of
from knnstudio.study.canvas.scene import Scene, scene_of
from knnstudio.study.numbers import Numbers, labelled

# Beyond this many rows × features the points are shown before the map is ready.
QUICK_CELLS = 4_000
# Beyond this many rows a coarse map comes first. So it does if the exact one isn't nearly done in time.
QUICK_ROWS = 20_000
QUICK_SECONDS, NEARLY_DONE = 0.04, 0.75


@dataclass(frozen=True, eq=False)
class Picture:
    """The points with a `map` or a fitted `line` (x, y). Both are None while pending, or with a `problem`."""

    scene: Scene
    k: int
    map: Map | None = None
    boundary: Array = field(default_factory=NO_LINES.view)
    line: tuple[Array, Array] | None = None
    problem: str = ""

    def numbers(self) -> Numbers:
        names, classes = self.scene.names, self.scene.spec.split.dataset.classes
        if self.line is not None:
            return [(names[0], self.line[0]), ("prediction", self.line[1])]
        if self.map is None:  # only points are drawn
            points, target = self.scene.training, self.scene.spec.split.dataset.target
            return [*zip(names, points.place.T, strict=False), (target, labelled(points.y, classes))]
        columns: Numbers = []
        for name, axis, places in zip(names, self.scene.axes, self.map.grid.centres().T, strict=False):
            level = np.clip(np.round(places), 0, len(axis.ticks) - 1).astype(int) if axis.ticks else places
            columns.append((name, labelled(level, axis.ticks)))
        columns.append(("prediction", labelled(self.map.value.ravel(), classes)))
        if self.map.confidence is not None:
            columns.append(("probability", self.map.confidence.ravel()))
        return columns


def canvas_picture(spec: CanvasSpec, k: int, grid: Grid | None, shading: bool) -> Steps[Picture]:
    """Compute the picture, with coarse previews if it is slow. Without a `grid`, only the points."""
    projection, scene = projection_of(spec), scene_of(spec)
    picture, training = Picture(scene, k), projection.rows.training
    if grid is None:
        return picture
    large = training.x.size > QUICK_CELLS
    if large:
        yield Progress(0.0, picture)
    try:
        require_rows(k, len(training))
        knn, plane = projection.reduced_model
    except InputError as error:
        return replace(picture, problem=str(error))

    if projection.is_line and not training.classes:
        return replace(picture, line=(yield from fitted_line(knn, k, plane, grid)))
    if projection.is_line:
        return (yield from _mapped(projection, picture, replace(grid, rows=1), shading))
    exact, unreduced = _mapped(projection, picture, grid, shading), len(plane.origin) > 3
    if not (len(training) > QUICK_ROWS or (large and unreduced)):
        deadline, progress = time.perf_counter() + QUICK_SECONDS, Progress(0.0)
        try:
            while time.perf_counter() < deadline or progress.fraction > NEARLY_DONE:
                yield (progress := next(exact))
        except StopIteration as stop:
            return stop.value
    for factor in [16, 4] if unreduced else [8]:
        steps = _mapped(projection, picture, grid.coarser(factor), shading)
        coarse = yield from portion(steps, 0.0, 1 / factor**2)
        yield Progress(1 / factor**2, coarse)
    return (yield from exact)


def _mapped(projection: Projection, picture: Picture, grid: Grid, shading: bool) -> Steps[Picture]:
    knn, plane = projection.reduced_model
    found = yield from prediction_map(knn, picture.k, plane, grid, confidence=shading)
    boundary = borders(found.value, grid) if knn.sample.classes else NO_LINES
    return replace(picture, map=found, boundary=boundary)
