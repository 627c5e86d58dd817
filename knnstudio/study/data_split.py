"""A study's training rows, test rows and folds, and the model fitted to its training rows."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from knnstudio.data.dataset import Column, Dataset
from knnstudio.data.generators import truth_of
from knnstudio.data.truths import Truth
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.parallel import locked_cached_property
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation.splits import Folds, Scheme, Splitter, Splitting
from knnstudio.study.study import Study


@dataclass(frozen=True)
class DataSplit:
    """The settings that decide which rows train and which test. It is cheap to make, and a cache key."""

    dataset: Dataset
    features: tuple[int, ...]
    splitting: Splitting

    @classmethod
    def of(cls, study: Study) -> "DataSplit":
        dataset, splitting = study.dataset, study.splitting
        if dataset.test is not None:
            splitting = replace(splitting, holdout=0)
        # Too few points for the folds. The setting is kept, for when more points are drawn.
        if not dataset.is_table and splitting.scheme is Scheme.FOLDS and len(dataset) < splitting.folds:
            splitting = replace(splitting, scheme=Scheme.LEAVE_ONE_OUT)
        return cls(dataset, study.features, splitting)

    def without_folds(self) -> "DataSplit":
        """The same training and test rows, under a key that the CV settings don't change."""
        return replace(self, splitting=self.splitting.without_folds())

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(self.dataset.features[feature] for feature in self.features)

    @property
    def truth(self) -> Truth | None:
        """The true distribution of generated data, which applies only while every feature is in use."""
        recipe = self.dataset.recipe
        return truth_of(recipe) if recipe and len(self.features) == len(self.dataset.features) else None

    def sample(self, x: Array, y: Array) -> Sample:
        """Rows in the dataset's columns, cut down to the features in use."""
        dataset = self.dataset
        if self.features != tuple(range(len(dataset.features))):
            x = x[:, list(self.features)]
        categorical = dataset.categorical[list(self.features)]
        if categorical.any() and np.isnan(x[:, categorical]).any():
            # A point drawn while this feature was off has no level, which is a level of its own.
            x = np.where(categorical & np.isnan(x), -1.0, x)
        return Sample(x, y, categorical, dataset.classes)

    def splitter(self) -> Splitter:
        groups = None if self.splitting.group is None else self._values_of(self.splitting.group)
        return Splitter(self.dataset.fold_keys, self.splitting, groups)

    def folds(self) -> Folds:
        return self.splitter().folds()

    def _values_of(self, name: str) -> Array:
        dataset = self.dataset
        for columns, values in ((dataset.features, dataset.x), (dataset.extras, dataset.extra_values)):
            for index, column in enumerate(columns):
                if column.name == name:
                    return values[:, index]
        raise InputError(f"There is no column called “{name}” to keep rows together by.")


class SplitRows:
    """The training and test rows of a `DataSplit`. `training_rows` and `held_rows` index the dataset."""

    def __init__(self, split: DataSplit) -> None:
        if not split.features:
            raise InputError("No feature is switched on.")
        self._split = split
        held = split.splitter().held_out
        self.training_rows, self.held_rows = np.flatnonzero(~held), np.flatnonzero(held)
        self.all_rows = split.sample(split.dataset.x, split.dataset.y)
        self.training = self.all_rows.take(self.training_rows) if held.any() else self.all_rows

    @locked_cached_property
    def test(self) -> Sample:
        """The test set or the hold-out; empty where there is neither."""
        given = self._split.dataset.test
        return self.all_rows.take(self.held_rows) if given is None else self._split.sample(given.x, given.y)


def split_rows(split: DataSplit) -> SplitRows:
    return _split_rows(split.without_folds())


def training_count(split: DataSplit) -> Steps[int]:
    yield Progress(0.0)
    return len(split_rows(split).training)


def fitted(split: DataSplit, model: Params) -> Knn:
    """The model on the training rows, shared between the views."""
    return _fitted(split.without_folds(), model)


_split_rows = lru_cache(maxsize=2)(SplitRows)


@lru_cache(maxsize=2)
def _fitted(split: DataSplit, model: Params) -> Knn:
    return Knn(_split_rows(split).training, model)
