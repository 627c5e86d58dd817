"""The splits of a cross-validation: the rows that each holds out, its error, and one's fit on the canvas."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import require_rows
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation.cross_validation import out_of_fold
from knnstudio.engine.validation.predictors import knn_predictor
from knnstudio.engine.validation.splits import Folds, Splitting
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.picture import Picture, canvas_picture
from knnstudio.study.canvas.projection import CanvasSpec, projection_of
from knnstudio.study.canvas.scene import MAX_TEST_MARKERS, scene_of
from knnstudio.study.data_split import DataSplit, fitted, split_rows
from knnstudio.study.numbers import Numbers, labelled

MAP_SIDE = 512
# More rows or splits than this would be thinner than a pixel.
DIAGRAM_SIDE = 200


@dataclass(frozen=True, eq=False)
class Diagram:
    """Which rows are held out: `held` is (splits, rows), for some of all the splits and training rows."""

    splits: Array
    rows: Array
    held: Array
    sample: Sample
    split_count: int
    row_count: int


class Splits:
    """All the splits of a cross-validation, numbered from 0."""

    def __init__(self, sample: Sample, folds: Folds) -> None:
        self._sample, self._of_row = sample, folds.of_row
        # Rows stand in the order of their first fold, so that the diagram shows blocks.
        keys = [sample.y] if sample.classes else [np.arange(len(sample))]
        if folds.of_row is None:
            self._per_repeat = self.count = len(sample)
        else:
            self._per_repeat = int(folds.of_row.max()) + 1
            self.count = len(folds.of_row) * self._per_repeat
            keys.append(np.where(folds.of_row[0] < 0, 1, folds.of_row[0]))
        self._order = np.lexsort(keys)

    def held_out(self, split: int, rows: Array) -> Array:
        """Which of these rows the split validates on."""
        if self._of_row is None:
            return rows == self._order[split]
        repeat, fold = divmod(split, self._per_repeat)
        return self._of_row[repeat, rows] == fold

    def validating(self, scored: Array) -> Array:
        """The split behind each prediction that `out_of_fold` makes for the rows under this mask."""
        if self._of_row is None:
            return np.argsort(self._order)[scored]
        folds = (np.sort(each[scored & (each >= 0)]).astype(int) for each in self._of_row)
        return np.concatenate([each + repeat * self._per_repeat for repeat, each in enumerate(folds)])

    def diagram(self, split: int) -> Diagram:
        """A page of the splits that includes this one."""
        first = split - split % DIAGRAM_SIDE
        splits, n = np.arange(first, min(first + DIAGRAM_SIDE, self.count)), len(self._sample)
        places = splits if self._of_row is None else np.linspace(0, n - 1, min(n, DIAGRAM_SIDE)).round()
        rows = self._order[places.astype(int)]
        held = np.array([self.held_out(each, rows) for each in splits.tolist()])
        return Diagram(splits, rows, held, self._sample.take(rows), self.count, n)


@dataclass(frozen=True, eq=False)
class SplitFit:
    """One fit of the cross-validation, numbered from 0, and the rows it is scored on.

    Of `held_count` held-out rows, some have their table `numbers`, `places`, `actual` and `predicted`.
    diagram_numbers: the table numbers of the diagram's rows.
    """

    index: int
    diagram: Diagram
    diagram_numbers: Array
    picture: Picture
    grid: Grid
    held_count: int
    numbers: Array
    places: Array
    actual: Array
    predicted: Array

    @property
    def error(self) -> float:
        return float(_losses(self.actual, self.predicted, self.diagram.sample).mean())

    def held_numbers(self) -> Numbers:
        classes = self.diagram.sample.classes
        return [
            ("row", self.numbers),
            *zip(self.picture.scene.names, self.places.T, strict=False),
            ("actual", labelled(self.actual, classes)),
            ("prediction", labelled(self.predicted, classes)),
        ]


@dataclass(frozen=True, eq=False)
class SplitErrors:
    """The plain `errors` of the `splits`, which are all of them unless `setup` scores a sample of rows."""

    setup: ValidationSetup
    k: int
    splits: Array
    errors: Array
    sampled: bool


def split_errors(setup: ValidationSetup, k: int) -> Steps[SplitErrors]:
    training, folds, scored = split_rows(setup.split).training, setup.split.folds(), setup.rows(k).training
    predictor = knn_predictor(setup.model, np.array([k]))
    rows, predicted = yield from out_of_fold(predictor, training, folds, scored)
    splits, of_row = np.unique(Splits(training, folds).validating(scored), return_inverse=True)
    errors = np.bincount(of_row, _losses(training.y[rows], predicted.value, training)) / np.bincount(of_row)
    return SplitErrors(setup, k, splits, errors, not scored.all())


def _losses(actual: Array, predicted: Array, sample: Sample) -> Array:
    return actual != predicted if sample.classes else (actual - predicted) ** 2


def one_split(split: DataSplit, spec: CanvasSpec, k: int, wanted: int) -> Steps[SplitFit]:
    """Split number `wanted`, from 1, or the last if there are fewer."""
    parts, dataset = split_rows(split), split.dataset
    splits = Splits(parts.training, split.folds())
    index = min(wanted, splits.count) - 1
    held = parts.training_rows[splits.held_out(index, np.arange(len(parts.training)))]
    require_rows(k, len(parts.training) - len(held))
    yield Progress(0.0)
    # The frame is the whole data's, so that it stays still from split to split.
    grid = Grid(*scene_of(spec).window, MAP_SIDE, MAP_SIDE)
    rest = DataSplit(dataset.without(np.append(parts.held_rows, held)), split.features, Splitting())
    spec = replace(spec, split=rest)
    picture = yield from portion(canvas_picture(spec, k, grid, False), 0.0, 0.8)
    shown = held[:: -(-len(held) // MAX_TEST_MARKERS)]
    rows, numbers = parts.all_rows.take(shown), dataset.row_numbers[shown]
    predicted = yield from portion(fitted(rest, spec.model).predict(rows.x, k), 0.8, 1.0)
    diagram, places = splits.diagram(index), projection_of(spec).places(rows, numbers)
    diagram_numbers = dataset.row_numbers[parts.training_rows[diagram.rows]]
    return SplitFit(
        index, diagram, diagram_numbers, picture, grid, len(held), numbers, places, rows.y, predicted.value
    )
