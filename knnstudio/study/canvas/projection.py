"""What the canvas's two axes mean: where rows appear on them, and which model the map shows."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from knnstudio.data.tables.wording import shortened
from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import Knn
from knnstudio.engine.imputing import filled, medians
from knnstudio.engine.maps.plane import Plane
from knnstudio.engine.maps.slices import reduced
from knnstudio.engine.parallel import locked_cached_property
from knnstudio.engine.params import Params
from knnstudio.engine.pca import Components
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Unscaled
from knnstudio.engine.validation.baselines import Linear
from knnstudio.study.data_split import DataSplit, fitted, split_rows
from knnstudio.study.study import MapOf, Study

JITTER = 0.3


@dataclass(frozen=True)
class RowRef:
    """A reference to a row by its number, which edits don't change. A test set has its own numbers."""

    number: int
    in_test_set: bool = False


@dataclass(frozen=True)
class CanvasAxis:
    """An axis's title and, for categories, the `ticks` that name the coordinates 0, 1, …"""

    title: str
    ticks: tuple[str, ...] = ()
    term: str = ""  # in the glossary, where the title is a name from the data


@dataclass(frozen=True)
class CanvasSpec:
    """Everything that the canvas's model depends on, apart from k. It is a cache key.

    shown_only: map a separate model of the shown features, not a slice through the full model.
    slice_row: the row that the slice goes through; None for the centre of the data.
    """

    split: DataSplit
    model: Params
    axes: tuple[int, ...]
    shown_only: bool
    slice_row: RowRef | None

    @classmethod
    def of(cls, study: Study, chosen: RowRef | None = None) -> "CanvasSpec":
        map_of = None if study.shows_everything else study.canvas.map_of
        anchor = chosen if map_of is MapOf.ROW else None
        split = DataSplit.of(study).without_folds()
        return cls(split, study.model, study.canvas.axes, map_of is MapOf.SHOWN, anchor)

    def row(self, ref: RowRef) -> tuple[Array, float, int | None] | None:
        """Its features, its target and its index among the training rows; None if it is gone."""
        parts, dataset = split_rows(self.split), self.split.dataset
        if ref.in_test_set:
            present = dataset.test is not None and 0 < ref.number <= len(parts.test)
            return (parts.test.x[ref.number - 1], parts.test.y[ref.number - 1], None) if present else None
        found = np.flatnonzero(dataset.row_numbers == ref.number)
        if not len(found):
            return None
        trained = np.flatnonzero(parts.training_rows == found[0])
        return parts.all_rows.x[found[0]], dataset.y[found[0]], int(trained[0]) if len(trained) else None


class Projection:
    """The mapping between feature space and the canvas's axes, which are features or principal components.

    `plane` is the canvas in feature space. The map shows the model `knn` on `knn_plane`, which is `plane`
    unless the model has only the shown features.
    """

    def __init__(self, spec: CanvasSpec) -> None:
        self.spec = spec
        self.rows = split_rows(spec.split)
        self.is_line = len(spec.axes) == 1
        split, training = spec.split, self.rows.training
        self._shown = [split.features.index(axis) for axis in spec.axes]
        columns = [split.columns[column] for column in self._shown]
        self._levels = {axis: len(column.levels) for axis, column in enumerate(columns) if column.categorical}
        self._slice_row = spec.row(spec.slice_row) if spec.slice_row else None
        self.hides_features = len(self._shown) < len(split.features)
        if self._slice_row:
            origin = filled(self._slice_row[0][None], training.x)[0]
        else:
            origin = _typical_row(training) if self.hides_features else np.zeros(len(split.features))

        if columns:
            levels = tuple((self._shown[axis], count) for axis, count in self._levels.items())
            self.plane = replace(Plane.along(tuple(self._shown), origin), levels=levels)
            axes = [CanvasAxis(column.name, column.levels, "Feature") for column in columns]
            self.axes = (*axes, CanvasAxis(split.dataset.target, split.dataset.classes, "Target"))[:2]
        else:
            self._components = components = Components(training, spec.model)
            centre = np.where(training.categorical | bool(self._slice_row), origin, components.mean)
            self.plane = Plane(centre - components.scores(centre[None])[0] @ components.axes, components.axes)
            self.axes = tuple(
                CanvasAxis(f"PC{i + 1} ({share:.0%} of variance)")
                for i, share in enumerate(components.shares)
            )

    @property
    def names(self) -> list[str]:
        """Column names for the axes that are features or components."""
        return [axis.title for axis in self.axes[: len(self._shown)]] if self._shown else ["PC1", "PC2"]

    @property
    def caption(self) -> str:
        """What the map shows when some features are hidden."""
        if not self.hides_features:
            return ""
        if self.spec.shown_only:
            names = " and ".join(map(shortened, self.names))
            return f"A model of {names} alone. The errors are the full model's."
        model = f"A slice through the model of all {len(self.plane.origin):,} features"
        if self.spec.slice_row and self._slice_row:
            kind = "test row" if self.spec.slice_row.in_test_set else "row"
            return f"{model}, through {kind} {self.spec.slice_row.number:,}."
        return f"{model}, {'with the others at their medians' if self._shown else 'through their mean'}."

    def coordinates(self, x: Array) -> Array:
        """(m, 1 or 2): rows on the shown features or components."""
        x = filled(x, self.rows.training.x)
        return x[:, self._shown] if self._shown else self._components.scores(x)

    def places(self, rows: Sample, numbers: Array) -> Array:
        """(m, 2): where rows are drawn. Categories get a jitter that depends on the row `numbers`."""
        places = self.coordinates(rows.x)
        places = np.column_stack([places, rows.y]) if self.is_line else places.copy()
        for axis in range(2):
            if self.axes[axis].ticks and (axis in self._levels or self.spec.split.dataset.is_table):
                places[:, axis] += JITTER * (2 * (numbers * (0.7548777, 0.5698403)[axis] % 1) - 1)
        return places

    def query(self, x: Array) -> Array:
        """Rows as the map's model takes them."""
        return self.coordinates(x) if self.spec.shown_only else x

    @locked_cached_property
    def knn(self) -> Knn:
        spec, training = self.spec, self.rows.training
        if not spec.shown_only:
            return fitted(spec.split, spec.model)
        x = self.coordinates(training.x)
        if self._shown:
            return Knn(replace(training, x=x, categorical=training.categorical[self._shown]), spec.model)
        return Knn(Sample.numeric(x, training.y, training.classes), replace(spec.model, scaling=Unscaled()))

    @locked_cached_property
    def knn_plane(self) -> Plane:
        if not self.spec.shown_only:
            return self.plane
        count = 1 if self.is_line else 2
        return replace(Plane.along(tuple(range(count)), np.zeros(count)), levels=tuple(self._levels.items()))

    @locked_cached_property
    def reduced_model(self) -> tuple[Knn, Plane]:
        """`knn` and `knn_plane` reduced to fewer columns where that gives the same predictions faster."""
        return reduced(self.knn, self.knn_plane)

    @locked_cached_property
    def linear(self) -> Linear:
        return Linear(self.knn.sample)


projection_of = lru_cache(maxsize=2)(Projection)


def _typical_row(training: Sample) -> Array:
    """Medians, and the commonest level of each category."""
    row = medians(training.x)
    for column in np.flatnonzero(training.categorical) if len(training) else ():
        levels, counts = np.unique(training.x[:, column], return_counts=True)
        row[column] = levels[counts.argmax()]
    return row
