"""Warnings about unscaled features and data leakage, each with its fix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.dataset import Dataset, Kind
from knnstudio.data.tables.ignored_columns import ID
from knnstudio.data.tables.wording import quoted, shortened
from knnstudio.engine.arrays import Array
from knnstudio.engine.explanation import feature_shares
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.scaling import Standard
from knnstudio.engine.search.duplicates import Duplicates
from knnstudio.study.data_split import DataSplit, fitted
from knnstudio.study.study import Study

SMALL_K = 3
PAIRS = 2000


@dataclass(frozen=True)
class Advice:
    """A warning, perhaps with a `fix` that a button labelled `action` applies."""

    text: str
    action: str = ""
    fix: Callable[[Study], Study] | None = None


def advise(split: DataSplit, model: Params, best_k: int | None) -> Steps[tuple[Advice, ...]]:
    found = [*_dominant_column(split, model)]
    yield Progress(0.5)
    if split.dataset.is_table:
        found += _related_rows(split)
        if model.weights.interpolates or (best_k is not None and best_k <= SMALL_K):
            found += _duplicate_rows(split)
    return tuple(found)


def copies(dataset: Dataset) -> Array:
    """The rows that repeat an earlier row's features and target."""
    equal = Duplicates.find(np.nan_to_num(np.column_stack([dataset.x, dataset.y]), nan=-np.pi * 1e7))
    return np.setdiff1d(equal.order, np.minimum.reduceat(equal.order, equal.starts))


def without_copies(study: Study) -> Study:
    return replace(study, dataset=study.dataset.without(copies(study.dataset)).with_new_fold_keys())


def _dominant_column(split: DataSplit, model: Params) -> Iterator[Advice]:
    if not model.metric.uses_scaling or model.scaling.evens_spreads or len(split.features) < 2:
        return
    metric = fitted(split, model).metric
    if len(metric.points) < 20:
        return
    first, second = np.random.default_rng(0).integers(len(metric.points), size=(2, PAIRS))
    shares = feature_shares(metric, metric.points[first] - metric.points[second])
    if shares is None or shares.max() < (0.93 if len(shares) == 2 else 0.75):
        return
    column = split.columns[shares.argmax()]
    if column.categorical:
        return
    name = quoted(shortened(column.name))
    yield Advice(
        f"{name} makes up {min(shares.max(), 0.99):.0%} of a typical distance. The rest hardly count.",
        "Standardise",
        lambda study: study.with_setting("model.scaling", Standard()),
    )


def _related_rows(split: DataSplit) -> Iterator[Advice]:
    dataset, splitting = split.dataset, split.splitting
    if splitting.group is not None or splitting.in_order:
        return
    for column, values in zip(dataset.extras, dataset.extra_values.T, strict=True):
        name, known = quoted(shortened(column.name)), values[~np.isnan(values)]
        distinct = len(np.unique(known))
        repeats = splitting.folds * 2 <= distinct <= 0.98 * len(known)
        # Dates that come back after others show that the file isn't in time order.
        scattered = np.count_nonzero(np.diff(known)) > 1.5 * distinct
        if column.kind is Kind.DATE and not scattered:
            yield Advice(
                f"{name} holds dates. If the rows are in time order, shuffled splits understate the error.",
                "Split in blocks",
                Study.in_blocks,
            )
            return
        if repeats and (column.kind is Kind.DATE or column.ignored == ID):
            yield Advice(
                f"Values of {name} repeat. Related rows on both sides of a split understate the error.",
                "Keep them together",
                lambda study, group=column.name: study.with_group(group),  # type: ignore[misc]
            )
            return


def _duplicate_rows(split: DataSplit) -> Iterator[Advice]:
    dataset = split.dataset
    count = len(copies(dataset))
    # Where most rows repeat, the features simply have few values.
    if split.splitting.group is None and max(3, 0.02 * len(dataset)) <= count <= 0.6 * len(dataset):
        yield Advice(
            f"{count:,} rows are exact copies of others. That favours a small k and 1 / distance weights.",
            "Drop the copies",
            without_copies,
        )
