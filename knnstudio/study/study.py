"""A study: a dataset with every setting that can be undone."""

from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np

from knnstudio.data.dataset import Dataset
from knnstudio.engine.errors import InputError
from knnstudio.engine.metrics.definitions import Euclidean, Hamming, Metric
from knnstudio.engine.metrics.tangent import square_side
from knnstudio.engine.options import Choice
from knnstudio.engine.params import Params
from knnstudio.engine.scaling import Standard, Unscaled
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import Scheme, Splitting
from knnstudio.labs.registry import LabSettings

TABLE_HOLDOUT = 0.25
# Fewer rows would give a hold-out of under ten, whose error says next to nothing.
LEAST_ROWS_TO_HOLD_OUT = 40
LEAST_IMAGE_PIXELS = 64
MAX_PINS = 4


class Overlay(Choice):
    """A layer that the canvas can draw over its map."""

    BOUNDARY = "boundary", "Decision boundary"
    SHADING = "shading", "Probability shading"
    TRUTH = "truth", "Bayes boundary"
    LINEAR = "linear", "Linear boundary"
    VORONOI = "voronoi", "Voronoi cells"
    SPLITS = "splits", "kd-tree splits"
    TEST = "test", "Test points"
    MISTAKES = "mistakes", "Misclassified points"

    def label_for(self, classes: bool) -> str:
        on_a_line = {Overlay.TRUTH: "True curve", Overlay.LINEAR: "Linear fit"}
        return self.label if classes else on_a_line.get(self, self.label)


class MapOf(Choice):
    """Which model the map shows when some features are not on its axes."""

    MEDIANS = "medians", "Slice at the centre", "The full model, with hidden features at their medians."
    ROW = "row", "Slice at the chosen row", "The full model, with hidden features as in the row you click."
    SHOWN = "shown", "Shown features alone", "A separate model that knows only the axes."


@dataclass(frozen=True)
class CanvasSettings:
    """What the canvas shows. `axes` are one or two features, or none for two principal components."""

    axes: tuple[int, ...] = ()
    map_of: MapOf = MapOf.MEDIANS
    overlays: frozenset[Overlay] = frozenset({Overlay.BOUNDARY})


@dataclass(frozen=True)
class Pin:
    """A model with its k, kept to be shown side by side with others."""

    k: int
    model: Params = field(default_factory=Params)

    def __post_init__(self) -> None:
        if self.k < 1:
            raise InputError("k must be at least 1.")

    def label_among(self, pins: tuple["Pin", ...]) -> str:
        """Its k, and the parts of its model that not all the pins share."""
        descriptions = [pin.model.description.split(", ") for pin in pins]
        own = self.model.description.split(", ")
        # A distance that ignores scaling has a shorter description, so it is left out of this comparison.
        shared = set.intersection(*(set(each) for each in descriptions if len(each) == len(own)))
        shared -= {own[0]} if len({each[0] for each in descriptions}) > 1 else set()
        shared -= {own[-1]} if len({each[-1] for each in descriptions}) > 1 else set()
        return ", ".join([f"k = {self.k:,}", *(part for part in own if part not in shared)])


@dataclass(frozen=True)
class Study:
    """A dataset with its model, validation and display settings: one step on the undo stack.

    features: the indices of the dataset's features that are switched on.
    k_limit: where the curves end; None for the default.
    score_all: score every row even where that takes long.
    by_freedom: plot errors against n / k.
    images: the features are the pixels of square images.
    picked: a model adopted because it won a comparison, which makes its CV error optimistic.
    lesson, step: the name of the lesson, and the index of its step, that this study began as.
    pins: models to show side by side on this data.
    """

    dataset: Dataset
    features: tuple[int, ...]
    k: int = 15
    model: Params = field(default_factory=Params)
    splitting: Splitting = field(default_factory=Splitting)
    score: Score = Score.ERROR
    k_limit: int | None = None
    score_all: bool = False
    canvas: CanvasSettings = field(default_factory=CanvasSettings)
    by_freedom: bool = False
    images: bool = False
    picked: Params | None = None
    lesson: str | None = None
    step: int = 0
    pins: tuple[Pin, ...] = ()
    labs: LabSettings = field(default_factory=LabSettings)

    @classmethod
    def of(cls, dataset: Dataset, features: tuple[int, ...] | None = None) -> "Study":
        """A study with the defaults that suit this dataset."""
        features = tuple(range(len(dataset.features))) if features is None else features
        images = dataset.is_table and looks_like_images(dataset, features)
        model = Params(
            metric=Hamming() if dataset.categorical[list(features)].all() else Euclidean(),
            scaling=Standard() if dataset.is_table and not images else Unscaled(),
        )
        overlays = {Overlay.BOUNDARY}
        if not dataset.classes and len(features) == 1:
            overlays |= {Overlay.TRUTH, Overlay.LINEAR}
        return cls(
            dataset,
            features,
            k=starting_k(dataset),
            model=model,
            splitting=default_splitting(dataset),
            canvas=CanvasSettings(default_axes(dataset, features), overlays=frozenset(overlays)),
            images=images,
        )

    def setting(self, path: str) -> Any:
        """A setting by its dotted path, like "model.metric"."""
        return attrgetter(path)(self)

    def with_setting(self, path: str, value: Any) -> "Study":
        changed: Study = _replaced(self, path.split("."), value)
        return changed

    def with_features(self, features: tuple[int, ...]) -> "Study":
        """Switch features on and off, keeping the canvas on its axes where it can stay there."""
        axes = self.canvas.axes
        stays = set(axes) <= set(features) if axes else not default_axes(self.dataset, features)
        if not stays or len(self.features) == 1:
            axes = default_axes(self.dataset, features)
        images = self.images and image_side(self.dataset, features) > 0
        return replace(self, features=features, canvas=replace(self.canvas, axes=axes), images=images)

    def with_group(self, name: str | None) -> "Study":
        """Keep rows together by a column, and switch it off: test rows never share its values."""
        others = tuple(f for f in self.features if self.dataset.features[f].name != name)
        grouped = replace(self, splitting=replace(self.splitting, group=name, in_order=False))
        return grouped.with_features(others or self.features)

    def with_folds(self) -> "Study":
        """Folds in place of leave-one-out, which has no order or repeats; no more than the rows allow."""
        splitting = self.splitting
        if splitting.scheme is not Scheme.LEAVE_ONE_OUT:
            return self
        folds = max(2, min(splitting.folds, int(len(self.dataset) * (1 - splitting.holdout))))
        return replace(self, splitting=replace(splitting, scheme=Scheme.FOLDS, folds=folds))

    def in_blocks(self) -> "Study":
        """Split in file order."""
        return replace(self, splitting=replace(self.with_folds().splitting, group=None, in_order=True))

    def with_generated(self, dataset: Dataset) -> "Study":
        """Move to other generated data, keeping what a lecturer has set up where it still applies."""
        old = self.dataset
        same_shape = len(old.features) == len(dataset.features) and bool(old.classes) == bool(dataset.classes)
        if old.is_table or not same_shape:
            return replace(Study.of(dataset), labs=self.labs)
        if old.recipe and dataset.recipe and len(old.classes) == len(dataset.classes):
            dataset = replace(dataset, classes=old.classes)
        if old.recipe and dataset.recipe and old.recipe.generator == dataset.recipe.generator:
            dataset = replace(dataset, series_id=old.series_id)
        # A training fold has nine tenths of the points.
        outgrown = len(dataset) < len(old) and self.k >= 0.9 * len(dataset)
        k = self.k if old.recipe and dataset.recipe and not outgrown else starting_k(dataset)
        return replace(self, dataset=dataset, k=max(1, min(k, len(dataset))), picked=None)

    def with_pin(self) -> "Study":
        if len(self.pins) >= MAX_PINS:
            raise InputError(f"{MAX_PINS} fits are pinned already. Unpin one in the Side by side tab.")
        return replace(self, pins=(*self.pins, Pin(self.k, self.model)))

    def with_overlay(self, overlay: Overlay, shown: bool) -> "Study":
        overlays = self.canvas.overlays | {overlay} if shown else self.canvas.overlays - {overlay}
        return replace(self, canvas=replace(self.canvas, overlays=overlays))

    @property
    def shows_everything(self) -> bool:
        """Whether the canvas's axes are all the features that the model uses."""
        return set(self.canvas.axes) == set(self.features)

    @property
    def drawable(self) -> bool:
        return self.shows_everything and not self.dataset.categorical[list(self.features)].any()

    @property
    def knows_truth(self) -> bool:
        return self.dataset.recipe is not None and len(self.features) == len(self.dataset.features)

    def allows(self, metric: Metric) -> bool:
        if metric.needs_images:
            return self.images
        if len(self.features) < metric.least_features:
            return False
        return not (metric.needs_numbers and self.dataset.categorical[list(self.features)].any())

    def applies(self, overlay: Overlay) -> bool:
        """Whether this overlay means anything for the data and the axes."""
        classes, line = bool(self.dataset.classes), len(self.canvas.axes) == 1
        match overlay:
            case Overlay.BOUNDARY | Overlay.SHADING | Overlay.MISTAKES:
                return classes
            case Overlay.TRUTH:
                return self.knows_truth and self.shows_everything and classes != line
            case Overlay.LINEAR:
                return classes or line
            case Overlay.SPLITS:
                return self.drawable and self.model.metric.suits_tree
            case Overlay.TEST:
                return self.dataset.test is not None or self.splitting.holdout > 0
        return True

    def shows(self, overlay: Overlay) -> bool:
        return overlay in self.canvas.overlays and self.applies(overlay)


def _replaced(owner: Any, names: list[str], value: Any) -> Any:
    name, *rest = names
    return replace(owner, **{name: _replaced(getattr(owner, name), rest, value) if rest else value})


def starting_k(dataset: Dataset) -> int:
    """At most half the rows, and odd, so that two classes can't tie."""
    most = min(15 if dataset.recipe else 5, len(dataset) // 2)
    return max(1, most - 1 + most % 2)


def is_tiny_table(dataset: Dataset) -> bool:
    """Whether it is a table too small for a hold-out. A class's only row can't be held out."""
    lone = np.count_nonzero(np.bincount(dataset.y) == 1) if dataset.classes else 0
    return dataset.is_table and bool(len(dataset) - lone < LEAST_ROWS_TO_HOLD_OUT)


def default_splitting(dataset: Dataset) -> Splitting:
    if is_tiny_table(dataset):
        return Splitting(Scheme.LEAVE_ONE_OUT)
    return Splitting(holdout=TABLE_HOLDOUT if dataset.is_table else 0.0)


def default_axes(dataset: Dataset, features: tuple[int, ...]) -> tuple[int, ...]:
    numeric = [feature for feature in features if not dataset.features[feature].categorical]
    if len(numeric) > 2:
        return ()
    return tuple([*numeric, *(feature for feature in features if feature not in numeric)][:2])


def image_side(dataset: Dataset, features: tuple[int, ...]) -> int:
    """The side of the square images that these features could be, or 0."""
    return 0 if dataset.categorical[list(features)].any() else square_side(len(features))


def looks_like_images(dataset: Dataset, features: tuple[int, ...]) -> bool:
    """Many numeric features, a square number of them, of which most span much of one common range."""
    if len(features) < LEAST_IMAGE_PIXELS or not image_side(dataset, features):
        return False
    low, high = np.fmin.reduce(dataset.x)[list(features)], np.fmax.reduce(dataset.x)[list(features)]
    common = np.fmax.reduce(high) - np.fmin.reduce(low)
    return bool(np.mean(high - low >= 0.75 * common) >= 0.5)
