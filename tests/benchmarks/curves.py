"""10-fold cross-validation over k = 1 … 100, on the same folds as the peer."""

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Standard, Unscaled
from knnstudio.engine.validation.cross_validation import cross_validate
from knnstudio.engine.validation.fold_keys import FoldKeys
from knnstudio.engine.validation.predictors import knn_predictor
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import Splitter, Splitting
from tests.benchmarks.maps import mixture
from tests.benchmarks.timing import PUBLIC_DATA, Case, best_of

KS = np.arange(1, 101)


def folds_of(sample):
    return Splitter(FoldKeys.issue(sample.x, sample.y, len(sample.classes)), Splitting()).folds()


def our_curve(sample, model=Params()):
    return drain(cross_validate(knn_predictor(model, KS), sample, folds_of(sample), Score.ERROR))


def against_grid_search(name, sample, faster, scaling=Unscaled()):
    knn, key = (KNeighborsClassifier if sample.classes else KNeighborsRegressor)(), "n_neighbors"
    if scaling == Standard():
        knn, key = Pipeline([("scale", StandardScaler()), ("knn", knn)]), "knn__n_neighbors"
    search = GridSearchCV(knn, {key: KS}, cv=PredefinedSplit(folds_of(sample).of_row[0]), refit=False)
    ours = best_of(lambda: our_curve(sample, Params(scaling=scaling)), 9)
    return Case(
        f"CV curve, {name}", ours, "GridSearchCV", best_of(lambda: search.fit(sample.x, sample.y), 2), faster
    )


def cases():
    for n in (200, 10_000):
        yield against_grid_search(f"n = {n:,}", mixture(n), 50)
    letter, homes = (pd.read_csv(PUBLIC_DATA / name) for name in ("letter.csv", "california_housing.csv"))
    codes, classes = pd.factorize(letter.pop("lettr"), sort=True)
    letters = Sample.numeric(np.ascontiguousarray(letter, float), codes, tuple(classes))
    yield against_grid_search("letter", letters, 30, Standard())
    values = homes.pop("medianHouseValue").to_numpy(float)
    yield against_grid_search(
        "California", Sample.numeric(np.ascontiguousarray(homes, float), values), 30, Standard()
    )
    distinct = mixture(100_000)
    tied = Sample.numeric(np.clip(np.round(distinct.x), -1, 2), distinct.y, distinct.classes)
    times = [best_of(lambda s=sample: our_curve(s), 3) for sample in (tied, distinct)]
    yield Case("CV curve, 100,000 rows on 16 points", times[0], "distinct rows", times[1], within=1)
