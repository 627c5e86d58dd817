"""The points on the canvas, and the part of the plane that frames them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.sample import Sample
from knnstudio.study.canvas.projection import CanvasAxis, CanvasSpec, Projection, RowRef, projection_of

# More markers than this hide the map and slow every repaint.
MAX_MARKERS = 10_000
MAX_TEST_MARKERS = 2_000
MARGIN = 0.05
BLANK_EXTENT = np.array([[0.0, 0.0], [10.0, 10.0]])


@dataclass(frozen=True, eq=False)
class PlacedRows:
    """The rows drawn as markers, out of `total`. `index` is into the training or the test sample."""

    place: Array
    y: Array
    index: Array
    number: Array
    in_test_set: bool
    total: int

    def ref(self, marker: int) -> RowRef:
        return RowRef(int(self.number[marker]), self.in_test_set)


@dataclass(frozen=True, eq=False)
class Scene:
    """The axes, points and caption. `extent` (2, 2) bounds the points; `square` asks for equal scales."""

    spec: CanvasSpec
    axes: tuple[CanvasAxis, ...]
    names: tuple[str, ...]
    caption: str
    training: PlacedRows
    test: PlacedRows
    extent: Array
    square: bool

    @property
    def classes(self) -> tuple[str, ...]:
        return self.spec.split.dataset.classes

    @property
    def window(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top of a view that holds all the points."""
        margin = MARGIN * np.ptp(self.extent, axis=0)
        (left, bottom), (right, top) = (self.extent + np.array([-margin, margin])).tolist()
        return left, right, bottom, top


@lru_cache(maxsize=2)
def scene_of(spec: CanvasSpec) -> Scene:
    projection, dataset = projection_of(spec), spec.split.dataset
    parts = projection.rows
    numbers = dataset.row_numbers[parts.training_rows]
    training = _markers(projection, parts.training, numbers, MAX_MARKERS, False)
    given = dataset.test is not None
    test_numbers = np.arange(len(parts.test)) + 1 if given else dataset.row_numbers[parts.held_rows]
    test = _markers(projection, parts.test, test_numbers, MAX_TEST_MARKERS, given)

    # A generator's test rows frame its whole population, so that a new sample needs no new frame.
    framing = test.place[:500] if dataset.recipe else test.place
    extent = _extent(np.concatenate([training.place, framing]), projection.axes)
    span = np.ptp(extent, axis=0)
    comparable = span.max() < (1.5 if dataset.is_table and spec.axes else 4) * span.min()
    square = bool(comparable and not projection.is_line and not any(axis.ticks for axis in projection.axes))
    caption = projection.caption
    if len(training.y) < training.total:
        caption = f"{caption} Showing {len(training.y):,} of {training.total:,} training points.".strip()
    return Scene(spec, projection.axes, tuple(projection.names), caption, training, test, extent, square)


def _markers(
    projection: Projection, rows: Sample, numbers: Array, most: int, in_test_set: bool
) -> PlacedRows:
    index = np.arange(len(rows))
    if len(rows) > most:
        # By row number, so that drawing a point doesn't change which others are shown; drawn ones always are.
        priority = numbers * 0.6180339887498949 % 1
        if rows is projection.rows.training:
            priority[projection.spec.split.dataset.fold_keys.drawn[projection.rows.training_rows]] = -1
        index = np.sort(np.argpartition(priority, most)[:most])
        rows = rows.take(index)
    places = projection.places(rows, numbers[index])
    return PlacedRows(places, rows.y, index, numbers[index], in_test_set, len(numbers))


def _extent(places: Array, axes: tuple[CanvasAxis, ...]) -> Array:
    extent = np.array([places.min(axis=0), places.max(axis=0)]) if len(places) else BLANK_EXTENT.copy()
    for index, axis in enumerate(axes):
        low, high = extent[:, index]
        if axis.ticks:
            extent[:, index] = -0.45, len(axis.ticks) - 0.55
        elif high - low <= 1e-12 * abs(high):
            extent[:, index] += np.array([-1, 1]) * max(1.0, 0.01 * abs(high))
    return extent
