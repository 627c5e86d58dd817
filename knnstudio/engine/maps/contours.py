"""Lines to draw on a plane. Each function returns (m, 2) vertices; NaN lifts the pen."""

from dataclasses import replace
from typing import Any

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.quadtree import prediction_map
from knnstudio.engine.metrics.fitted import FittedMetric, Norm
from knnstudio.engine.progress import Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Warp
from knnstudio.engine.search.indexed import IndexedSearch
from knnstudio.engine.weights import Uniform

NO_LINES = np.empty((0, 2))
SPLIT_LEVELS = 10


def separate(starts: Array, ends: Array) -> Array:
    """Vertices for unconnected segments."""
    return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)


def chained(vertices: Array) -> Array:
    """The same lines with `separate` segments joined end to end, as a vector file should have them."""
    if len(vertices) % 3 or len(vertices) < 6 or not np.isnan(vertices[2::3]).all():
        return vertices
    # End 2i is the start of segment i, and end 2i + 1 its other end.
    ends = vertices.reshape(-1, 3, 2)[:, :2].reshape(-1, 2)
    order = np.lexsort(ends.T)
    meets = (ends[order[1:]] == ends[order[:-1]]).all(axis=1)
    pairs = np.flatnonzero(meets & ~np.append(False, meets[:-1]))
    partners = np.full(len(ends), -1)
    partners[order[pairs]], partners[order[pairs + 1]] = order[pairs + 1], order[pairs]
    partner, used, path = partners.tolist(), [False] * (len(ends) // 2), []
    for end in np.argsort(partners >= 0, kind="stable").tolist():  # loose ends first, then the loops
        if not used[end // 2]:
            path.append(end)
            while end >= 0 and not used[end // 2]:
                used[end // 2] = True
                path.append(end ^ 1)
                end = partner[end ^ 1]
            path.append(-1)
    return np.vstack([ends, [np.nan, np.nan]])[path]


def borders(labels: Array, grid: Grid) -> Array:
    """Segments between unequal cells of `labels` (rows, columns), each within a cell of the true border."""
    padded = np.pad(labels, 1, mode="edge")
    width = padded.shape[1]
    # A crossing lies between two unequal neighbours, and on the sides of two 2 × 2 squares of cells.
    flat = padded.ravel()
    beside = np.flatnonzero(flat[:-1] != flat[1:])
    beside = beside[beside % width != width - 1]
    above = np.flatnonzero(flat[:-width] != flat[width:])
    row, column = np.divmod(np.concatenate([beside, above]), width)
    is_beside = np.arange(len(row)) < len(beside)
    spots = (column + 0.5 * is_beside) + 1j * (row + 0.5 * ~is_beside)
    squares = np.concatenate([beside, above, beside - width, above - 1])
    order = np.argsort(squares, kind="stable")
    squares, crossing = squares[order], order % max(len(spots), 1)
    corner_row, corner_column = np.divmod(squares, width)
    real = (corner_row >= 0) & (corner_row < len(padded) - 1) & (corner_column < width - 1)
    squares, crossing = squares[real], crossing[real]
    linked = np.flatnonzero(squares[1:] == squares[:-1])
    start, end = crossing[linked], crossing[linked + 1]
    # Averaging along the line takes out the staircase of pixels.
    ends, others = np.concatenate([start, end]), np.concatenate([end, start])
    degree = np.bincount(ends, minlength=len(spots))
    for _ in range(2):
        pull = [np.bincount(ends, part[others], len(spots)) for part in (spots.real, spots.imag)]
        spots = np.where(degree > 1, (spots + pull[0] + 1j * pull[1]) / (degree + 1), spots)
    places = grid.places(spots.real - 1, spots.imag - 1)
    return separate(places[start], places[end])


def voronoi(knn: Knn, plane: Plane, grid: Grid) -> Steps[Array]:
    """The borders of the nearest-point cells, under any distance: a 1-NN map of the points' identities."""
    points = np.unique(knn.duplicates.distinct(knn.metric.training), axis=0)
    # Random ids, so that where points tie over an area, the mean of their ids is no other id.
    identities = np.random.default_rng(0).choice(1 << 30, len(points), replace=False).astype(float)
    sites = Sample(points, identities, knn.sample.categorical)
    nearest = Knn(sites, replace(knn.params, weights=Uniform()), replace(knn.metric, training=points))
    cells = yield from prediction_map(nearest, 1, plane, grid)
    return borders(cells.value, grid)


def decision_boundary(scores: Array, grid: Grid) -> Array:
    """Where the highest of smooth scores (rows × columns, classes) changes hands."""
    from contourpy import LineType, contour_generator  # only these overlays need it

    x = grid.places(np.arange(grid.columns), np.zeros(grid.columns))[:, 0]
    y = grid.places(np.zeros(grid.rows), np.arange(grid.rows))[:, 1]
    winner = scores.argmax(axis=1)
    lines = [NO_LINES]
    present = np.unique(winner)
    for place, label in enumerate(present[:-1]):
        lead = scores[:, label] - scores[:, present[place + 1 :]].max(axis=1)
        # A border is drawn once: with the earlier of its two classes.
        masked = np.ma.array(lead, mask=winner < label).reshape(grid.rows, grid.columns)
        found = contour_generator(x, y, masked, line_type=LineType.Separate).lines(0.0)
        lines += [np.vstack([np.asarray(line), [np.nan, np.nan]]) for line in found]
    return np.concatenate(lines)


def neighbourhood(metric: FittedMetric, plane: Plane, place: Array, radius: float) -> Array:
    """The places at distance `radius` from `place`; for a line, its two ends."""
    axes = plane.axes[plane.axes.any(axis=1)]
    angles = np.linspace(0, 2 * np.pi, 361)  # these include a diamond's and a square's corners
    rays = np.column_stack([np.cos(angles), np.sin(angles)]) if len(axes) == 2 else np.array([[-1.0], [1.0]])
    if isinstance(metric, Norm) and metric.embedding is None:
        per_unit = metric.lengths(axes.copy())
        if metric.nominal[axes.any(axis=0)].any() or not per_unit.all():
            return NO_LINES
        rays = rays / per_unit * (radius / metric.lengths(rays / per_unit @ axes))[:, None]
        return place + np.pad(rays, ((0, 0), (0, 2 - len(axes))))
    if plane.levels:
        return NO_LINES
    rays = np.pad(rays * (np.abs(axes) @ np.ptp(metric.training, axis=0)), ((0, 0), (0, 2 - len(axes))))
    origin = metric.embed(plane.rows_at(place[None]))
    # Bisect along each ray, on a log scale, up to a hundred times the data's span.
    inside, outside = np.full((len(rays), 1), 1e-9), np.full((len(rays), 1), 100.0)
    for _ in range(24):
        middle = np.sqrt(inside * outside)
        points = metric.embed(plane.rows_at(place + rays * middle))
        within = metric.reported(metric.between(origin[:, None], points[None]))[0, :, None] <= radius
        inside, outside = np.where(within, middle, inside), np.where(within, outside, middle)
    return place + rays * inside


def tree_splits(knn: Knn, plane: Plane, grid: Grid) -> Array:
    """The upper levels of the search's own kd-tree, for a plane that shows all the features."""
    assert isinstance(knn.search, IndexedSearch)
    metric = knn.search.metric
    corners = np.array([(x, y) for x in (grid.left, grid.right) for y in (grid.bottom, grid.top)])
    corner_points = metric.embed(plane.rows_at(corners))
    placed = metric.coordinates(corner_points)
    dimensions = placed.shape[1]
    segments: list[Array] = []

    def visit(node: Any, box: Array, depth: int) -> None:
        if node.lesser is None or node.greater is None or depth == SPLIT_LEVELS:
            return
        if (box[0] > box[1]).any():
            return
        axis = node.split_dim
        lesser, greater, cut = box.copy(), box.copy(), box.copy()
        lesser[1, axis], greater[0, axis] = min(box[1, axis], node.split), max(box[0, axis], node.split)
        if box[0, axis] <= node.split <= box[1, axis]:
            cut[:, axis] = node.split
            segments.append(cut)
        visit(node.lesser, lesser, depth + 1)
        visit(node.greater, greater, depth + 1)

    visit(knn.search.tree.root, np.array([placed.min(axis=0), placed.max(axis=0)]), 0)
    if not segments:
        return NO_LINES
    steps = metric.differences(np.eye(dimensions))
    ends = corner_points[0] + (np.concatenate(segments) - placed[0]) @ np.linalg.pinv(steps)
    if isinstance(metric.embedding, Warp):  # it is level beyond the data, so ends there go on to the corners
        outer = [np.isclose(ends, corner_points[corner]) for corner in (0, -1)]
        ends = np.select(outer, list(plane.rows_at(corners[[0, -1]])), metric.embedding.inverse()(ends))
    cuts = (ends @ plane.axes[:dimensions].T).reshape(-1, 2, dimensions)
    flat = ~(plane.axes[:dimensions] @ steps).any(axis=1)
    cuts = np.pad(cuts, ((0, 0), (0, 0), (0, 2 - dimensions)))
    # Along an axis that the distance ignores, a split runs right across the view.
    ignored = np.append(flat, [True] * (2 - dimensions)).astype(bool)
    return separate(np.where(ignored, corners[0], cuts[:, 0]), np.where(ignored, corners[-1], cuts[:, 1]))
