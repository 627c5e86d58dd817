"""The Euclidean and the tangent distance compared, on a study's test images and on one image."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import require_rows
from knnstudio.engine.explanation import explain
from knnstudio.engine.metrics.definitions import Euclidean, Metric, Tangent
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.scaling import Unscaled
from knnstudio.engine.validation.scores import Score
from knnstudio.labs.digits.handwriting import Handwriting, Stroke
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.projection import CanvasSpec, RowRef
from knnstudio.study.data_split import DataSplit, fitted, split_rows
from knnstudio.study.numbers import Numbers, labelled, padded
from knnstudio.study.study import TABLE_HOLDOUT, Study, image_side

METRICS = (Euclidean(), Tangent())
# Every k up to this one comes from one search, so that moving among them computes nothing.
CURVE_LIMIT = 50
# The rows after the k-th are listed too, though they don't vote.
LISTED = 16


@dataclass(frozen=True)
class SharedSetup:
    """What the two distances share: the rows, and the weights and vote."""

    split: DataSplit
    voting: Params

    @classmethod
    def of(cls, study: Study) -> "SharedSetup":
        voting = replace(study.model, metric=Euclidean(), p=Params.p, scaling=Unscaled())
        return cls(DataSplit.of(study).without_folds(), voting)

    def model(self, metric: Metric) -> Params:
        return replace(self.voting, metric=metric)


def obstacle(study: Study) -> Advice | None:
    """Why the lab can't use this study, with the change that would let it, where there is one."""
    dataset = study.dataset
    if not study.images and dataset.is_table and (side := image_side(dataset, study.features)):
        return Advice(
            f"This lab compares images. The features in use could be {side} × {side} pixels.",
            "Treat them as pixels",
            lambda study: replace(study, images=True),
        )
    if not study.images:
        return Advice(
            "This lab compares images by their shapes, so it needs a table in which each row holds "
            "the pixels of a square image, and nothing else."
        )
    if not dataset.classes:
        return Advice("This lab classifies images, but the target is a number. Import it as classes.")
    if dataset.test is None and not study.splitting.holdout:
        return Advice(
            "This lab needs test images, from a hold-out or a test file.",
            f"Hold out {TABLE_HOLDOUT:.0%}",
            lambda study: study.with_setting("splitting.holdout", TABLE_HOLDOUT),
        )
    return None


@lru_cache(maxsize=1)
def _handwriting(split: DataSplit) -> Handwriting:
    return Handwriting.of(split_rows(split).training.x)


@dataclass(frozen=True, eq=False)
class ScoredImages:
    """The test images that are scored, out of `total`, with their predictions.

    predicted: (images, len(ks)) for each of `METRICS` that has finished.
    """

    setup: SharedSetup
    handwriting: Handwriting
    x: Array
    actual: Array
    row_numbers: Array
    total: int
    ks: Array
    predicted: tuple[Array, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.setup.split.dataset.classes

    @property
    def sample_note(self) -> str:
        sampled = len(self.actual) < self.total
        return f"Scored on a seeded sample of {len(self.actual):,} of {self.total:,} test images." * sampled

    @property
    def errors(self) -> list[Array]:
        return [(predicted != self.actual[:, None]).mean(axis=0) for predicted in self.predicted]

    def ref(self, image: int) -> RowRef:
        return RowRef(int(self.row_numbers[image]), self.setup.split.dataset.test is not None)

    def index_of(self, ref: RowRef) -> int | None:
        found = np.flatnonzero(self.row_numbers == ref.number).tolist()
        return next((image for image in found if self.ref(image) == ref), None)

    def at(self, k: int) -> "Mistakes":
        predicted = tuple(each[:, np.searchsorted(self.ks, k)] for each in self.predicted)
        return Mistakes(self, k, predicted, tuple(np.flatnonzero(each != self.actual) for each in predicted))

    def numbers(self) -> Numbers:
        errors = dict(zip(METRICS, self.errors, strict=False))
        return [("k", self.ks), *((f"{m}_test_error", padded(errors.get(m), len(self.ks))) for m in METRICS)]


@dataclass(frozen=True, eq=False)
class Mistakes:
    """The predictions at one k, and the indices of the images that each finished distance gets `wrong`."""

    scored: ScoredImages
    k: int
    predicted: tuple[Array, ...]
    wrong: tuple[Array, ...]

    @property
    def shared(self) -> Array:
        """The images that both distances get wrong."""
        return np.intersect1d(self.wrong[0], self.wrong[1]) if len(self.wrong) > 1 else np.empty(0, int)

    @property
    def example(self) -> int:
        """An image to begin with: where possible, one that only the Euclidean distance gets wrong."""
        candidates = (np.setdiff1d(wrong, self.shared) for wrong in self.wrong[:1])
        return int(np.concatenate([*candidates, *self.wrong, [0]])[0])

    def heading(self, side: int) -> str:
        if side >= len(self.wrong):
            return f"{METRICS[side].label}: measuring…"
        wrong, count = len(self.wrong[side]), len(self.scored.actual)
        return f"{METRICS[side].label}: {wrong:,} of {count:,} wrong ({wrong / count:.1%})"

    def numbers(self) -> Numbers:
        scored, images = self.scored, np.unique(np.concatenate([np.empty(0, int), *self.wrong]))
        return [
            ("row", scored.row_numbers[images]),
            ("actual", labelled(scored.actual[images], scored.classes)),
            *(
                (f"{metric}_prediction", labelled(predicted[images], scored.classes))
                for metric, predicted in zip(METRICS, self.predicted, strict=False)
            ),
        ]


def extra_k_for(k: int) -> int:
    """The k to score besides those of the curve. It is the same all along the curve, to share a result."""
    return k if k > CURVE_LIMIT else 1


def score_images(setup: SharedSetup, extra_k: int, score_all: bool) -> Steps[ScoredImages]:
    """Predict the test images at every k of the curve, and at k = `extra_k`."""
    split, parts = setup.split, split_rows(setup.split)
    training, test = parts.training, parts.test
    require_rows(extra_k, len(training))
    if not len(test):
        raise InputError("There are no test images. Hold out more rows, or choose a test file.")
    ks = np.unique(np.minimum([*range(1, CURVE_LIMIT + 1), extra_k], len(training)))
    # Of the searches that a whole error curve needs, only the test rows' are run.
    effort = len(test) / (2 * len(training) + len(test))
    chosen = ValidationSetup(split, setup.model(Tangent()), Score.ERROR, score_all).rows(int(ks[-1]), effort)
    numbers = chosen.test_index + 1
    if split.dataset.test is None:
        numbers = split.dataset.row_numbers[parts.held_rows][chosen.test_index]
    found = ScoredImages(setup, _handwriting(split), chosen.test.x, chosen.test.y, numbers, len(test), ks)
    for metric, (start, share) in zip(METRICS, ((0.0, 0.15), (0.15, 0.85)), strict=True):
        yield Progress(start, found if found.predicted else None)
        knn, done = fitted(split, setup.model(metric)), 0
        predicted = np.empty((len(numbers), len(ks)), knn.targets.dtype)
        for rows, block in knn.over_k(found.x, ks):
            predicted[rows], done = block.value, done + len(rows)
            yield Progress(start + share * done / len(numbers))
        found = replace(found, predicted=(*found.predicted, predicted))
    return found


@dataclass(frozen=True, eq=False)
class NearestImages:
    """One distance's nearest training images; `weight` is 0 for those that don't vote.

    share: the predicted class's part of the vote. voters: how many rows vote, listed or not.
    """

    metric: Metric
    predicted: int
    share: float
    voters: int
    shades: Array
    labels: Array
    row_numbers: Array
    distance: Array
    weight: Array


@dataclass(frozen=True, eq=False)
class ClassifiedImage:
    """One image, classified under each distance. `actual` is None for a drawing."""

    name: str
    k: int
    classes: tuple[str, ...]
    shades: Array
    actual: int | None
    by_metric: tuple[NearestImages, ...] = ()

    def numbers(self) -> Numbers:
        def joined(name: str) -> Array:
            return np.concatenate([getattr(nearest, name) for nearest in self.by_metric])

        return [
            ("metric", [nearest.metric.name for nearest in self.by_metric for _ in nearest.labels]),
            ("row", joined("row_numbers")),
            ("class", labelled(joined("labels"), self.classes)),
            ("distance", joined("distance")),
            ("weight", joined("weight")),
        ]


def classify_row(setup: SharedSetup, k: int, ref: RowRef) -> Steps[ClassifiedImage]:
    """A training row is predicted from the others."""
    row = CanvasSpec(setup.split, setup.voting, (), False, None).row(ref)
    if row is None:
        raise InputError(f"Row {ref.number:,} is no longer in the data.")
    image, actual, trained = row
    name = f"Test row {ref.number:,}" if trained is None else f"Training row {ref.number:,}, left out,"
    return (yield from _classify(setup, k, name, image, int(actual), trained))


def classify_drawing(setup: SharedSetup, k: int, strokes: tuple[Stroke, ...]) -> Steps[ClassifiedImage]:
    require_rows(k, len(split_rows(setup.split).training))
    return (yield from _classify(setup, k, "Your drawing", _handwriting(setup.split).write(strokes)))


def _classify(
    setup: SharedSetup,
    k: int,
    name: str,
    image: Array,
    actual: int | None = None,
    leave_out: int | None = None,
) -> Steps[ClassifiedImage]:
    split, parts = setup.split, split_rows(setup.split)
    training, handwriting = parts.training, _handwriting(split)
    by_metric = []
    for done, metric in enumerate(METRICS):
        yield Progress(done / len(METRICS))
        knn = fitted(split, setup.model(metric))
        why = explain(knn, image, k, leave_out)
        most = min(LISTED, len(training) - (leave_out is not None))
        listed = why if k >= most else explain(knn, image, most, leave_out)
        rows = listed.rows[:LISTED]
        by_metric.append(
            NearestImages(
                metric,
                int(why.value),
                float(why.votes[int(why.value)]),
                int(np.count_nonzero(why.weight)),
                handwriting.shades(training.x[rows]),
                training.y[rows],
                split.dataset.row_numbers[parts.training_rows[rows]],
                listed.distance[:LISTED],
                np.bincount(why.rows, why.weight, len(training))[rows],
            )
        )
    return ClassifiedImage(name, k, training.classes, handwriting.shades(image), actual, tuple(by_metric))
