"""The canvas's overlays: true and linear boundaries, Voronoi cells, tree splits and mistakes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knnstudio.data.generators import truth_of
from knnstudio.data.recipe import Recipe
from knnstudio.data.truths import Surface
from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.errors import InputError
from knnstudio.engine.maps import contours
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.validation import baselines
from knnstudio.study.canvas.projection import CanvasSpec, projection_of
from knnstudio.study.canvas.scene import scene_of
from knnstudio.study.study import Overlay, Study

LINE_OVERLAYS = (Overlay.TRUTH, Overlay.LINEAR, Overlay.VORONOI, Overlay.SPLITS, Overlay.MISTAKES)
MAX_VORONOI_CELLS = 4000
# Smooth boundaries are traced on a grid of about this side.
CONTOUR_SIDE = 250


@dataclass(frozen=True, eq=False)
class Lines:
    """Polylines as (m, 2) vertices, separated by rows of NaN."""

    vertices: Array


def overlay_request(overlay: Overlay, study: Study, spec: CanvasSpec, grid: Grid) -> tuple[Any, ...]:
    """The analysis that gives an overlay's lines, followed by its arguments."""
    if overlay is Overlay.TRUTH:
        return truth_lines, study.dataset.recipe, study.canvas.axes, grid
    if overlay is Overlay.MISTAKES:
        return mistakes, spec, study.k, study.shows(Overlay.TEST)
    analyses = {Overlay.LINEAR: linear_lines, Overlay.VORONOI: voronoi_lines, Overlay.SPLITS: split_lines}
    return analyses[overlay], spec, grid


def truth_lines(recipe: Recipe, axes: tuple[int, ...], grid: Grid) -> Steps[Lines]:
    """The true curve, or the Bayes boundary."""
    truth, plane = truth_of(recipe), Plane.along(axes, np.zeros(len(axes)))
    if isinstance(truth, Surface):
        inside = replace(grid, left=max(grid.left, truth.low[0]), right=min(grid.right, truth.high[0]))
        return _curve(truth.mean, plane, inside) if inside.left < inside.right else Lines(contours.NO_LINES)
    return (yield from _boundary(truth.posterior, plane, grid))


def linear_lines(spec: CanvasSpec, grid: Grid) -> Steps[Lines]:
    projection = projection_of(spec)
    if not len(projection.rows.training) or not baselines.affordable(projection.rows.training):
        return Lines(contours.NO_LINES)
    if not projection.rows.training.classes:
        return _curve(projection.linear.predict, projection.knn_plane, grid)
    return (yield from _boundary(projection.linear.fits, projection.knn_plane, grid))


def voronoi_lines(spec: CanvasSpec, grid: Grid) -> Steps[Lines]:
    projection = projection_of(spec)
    if not len(projection.rows.training):
        return Lines(contours.NO_LINES)
    places = projection.coordinates(projection.rows.training.x)
    low, high = np.array([[grid.left, grid.bottom], [grid.right, grid.top]])[:, : places.shape[1]]
    visible = places[((places >= low) & (places <= high)).all(axis=1)]
    if len(np.unique(visible[: 10 * MAX_VORONOI_CELLS], axis=0)) > MAX_VORONOI_CELLS:
        raise InputError("There are too many Voronoi cells to see here. Zoom in.")
    grid = replace(grid, rows=1) if projection.is_line else grid
    return Lines((yield from contours.voronoi(*projection.reduced_model, grid)))


def split_lines(spec: CanvasSpec, grid: Grid) -> Steps[Lines]:
    projection = projection_of(spec)
    yield Progress(0.0)
    if not len(projection.rows.training):
        return Lines(contours.NO_LINES)
    return Lines(contours.tree_splits(projection.knn, projection.knn_plane, grid))


def mistakes(spec: CanvasSpec, k: int, with_test: bool) -> Steps[Lines]:
    """The places of the drawn points that the map's model misclassifies."""
    projection, scene = projection_of(spec), scene_of(spec)
    shown = [(scene.training, projection.rows.training)]
    if with_test:
        shown.append((scene.test, projection.rows.test))
    places = [contours.NO_LINES]
    for markers, rows in shown:
        if len(markers.y) and k <= len(projection.rows.training):
            predicted = yield from projection.knn.predict(projection.query(rows.x[markers.index]), k)
            places.append(markers.place[predicted.value != markers.y])
    return Lines(np.concatenate(places))


def _curve(function: Callable[[Array], Array], plane: Plane, grid: Grid) -> Lines:
    x = np.linspace(grid.left, grid.right, 2 * grid.columns)
    return Lines(np.column_stack([x, function(plane.rows_at(np.column_stack([x, x])))]))


def _boundary(scores: Callable[[Array], Array], plane: Plane, grid: Grid) -> Steps[Lines]:
    width, height = (grid.right - grid.left) / CONTOUR_SIDE, (grid.top - grid.bottom) / CONTOUR_SIDE
    side = CONTOUR_SIDE + 2
    wider = Grid(grid.left - width, grid.right + width, grid.bottom - height, grid.top + height, side, side)
    centres, found = wider.centres(), []
    for part in blocks(len(centres), max(16, len(plane.origin))):
        found.append(scores(plane.rows_at(centres[part])))
        yield Progress(part.stop / len(centres))
    return Lines(contours.decision_boundary(np.concatenate(found), wider))
