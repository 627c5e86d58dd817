"""The cross-validation lab, on a study's own rows and canvas."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.estimator import require_rows
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import Folds, Splitting
from knnstudio.labs import folds
from knnstudio.study.canvas.picture import Picture, canvas_picture
from knnstudio.study.canvas.projection import CanvasSpec, projection_of
from knnstudio.study.canvas.scene import MAX_TEST_MARKERS, scene_of
from knnstudio.study.data_split import DataSplit, fitted, split_rows
from knnstudio.study.numbers import Numbers, labelled

MAP_SIDE = 512
# Hundreds of cross-validations are run, so larger data is sampled.
MOST_SHUFFLED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Split:
    """One fit of the cross-validation, numbered from 0, and the rows it is scored on.

    Of `held_count` held-out rows, some have their table `numbers`, `places`, `actual` and `predicted`.
    diagram_numbers: the table numbers of the diagram's rows.
    """

    index: int
    diagram: folds.Diagram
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
        classes = self.diagram.sample.classes
        return float(
            np.mean(self.actual != self.predicted if classes else (self.actual - self.predicted) ** 2)
        )

    def held_numbers(self) -> Numbers:
        classes = self.diagram.sample.classes
        return [
            ("row", self.numbers),
            *zip(self.picture.scene.names, self.places.T, strict=False),
            ("actual", labelled(self.actual, classes)),
            ("prediction", labelled(self.predicted, classes)),
        ]


def one_split(split: DataSplit, spec: CanvasSpec, k: int, wanted: int) -> Steps[Split]:
    """Split number `wanted`, from 1, or the last if there are fewer."""
    parts, dataset = split_rows(split), split.dataset
    splits = folds.Splits(parts.training, split.folds())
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
    rows, numbers = parts.everything.take(shown), dataset.row_numbers[shown]
    predicted = yield from portion(fitted(rest, spec.model).predict(rows.x, k), 0.8, 1.0)
    diagram, places = splits.diagram(index), projection_of(spec).places(rows, numbers)
    diagram_numbers = dataset.row_numbers[parts.training_rows[diagram.rows]]
    return Split(
        index, diagram, diagram_numbers, picture, grid, len(held), numbers, places, rows.y, predicted.value
    )


def shuffle_luck(split: DataSplit, model: Params, score: Score, shuffles: int) -> Steps[folds.Luck]:
    """The training rows stay the same, although a study's seed also picks its hold-out."""
    splitter = split.splitter()
    left_out = splitter.held_out
    if (training := int((~left_out).sum())) > MOST_SHUFFLED_ROWS:
        left_out = left_out | ~splitter.sampled(MOST_SHUFFLED_ROWS * len(left_out) // training)
    dataset = split.dataset.without(np.flatnonzero(left_out)).redealt()
    require_rows(1, len(dataset))

    def deal(splitting: Splitting) -> Folds:
        return DataSplit(dataset, split.features, splitting).folds()

    sample, splitting = split.sample(dataset.x, dataset.y), replace(split.splitting, holdout=0)
    return folds.luck(sample, deal, splitting, model, score, shuffles)
