"""The 10-fold curve over k = 1 … 100 on many kinds of data, against the bare searches that it needs."""

import itertools
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

from knnstudio.engine.metrics.definitions import (
    Chebyshev,
    Euclidean,
    Hamming,
    Mahalanobis,
    Manhattan,
    Minkowski,
)
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation.cross_validation import cross_validate
from knnstudio.engine.validation.predictors import knn_predictor
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.weights import InverseDistance
from knnstudio.study.analyses.validation_setup import LEAST_SAMPLE
from tests.benchmarks.curves import KS, folds_of
from tests.benchmarks.timing import Case, best_of

# Beyond this many differences, both sides score only every so-many-th row, but as many as the window would.
MOST_DIFFERENCES = {"products": 4e10, "differences": 2e9}
VARIANTS = {
    "2 classes": {},
    "20 classes": {"classes": 20},
    "regression": {"classes": 0},
    "tied": {"tied": True},
    "1 / distance": {"model": Params(weights=InverseDistance())},
    "Manhattan": {"model": Params(Manhattan())},
    "Chebyshev": {"model": Params(Chebyshev())},
    "Minkowski": {"model": Params(Minkowski())},
    "Mahalanobis": {"model": Params(Mahalanobis())},
    "Hamming": {"model": Params(Hamming()), "tied": True},
}


def clusters(n, p, classes=2, tied=False):
    random = np.random.default_rng([n, p])
    y = random.integers(classes or 5, size=n)
    x = random.standard_normal((classes or 5, p))[y] * 2 / p**0.5 + random.standard_normal((n, p))
    target = y if classes else x[:, 0] + random.standard_normal(n)
    return Sample.numeric(np.round(x) if tied else x, target, tuple(map(str, range(classes))))


def bare_search(training, queries, model):
    if model.metric == Mahalanobis():
        whitening = np.linalg.cholesky(np.linalg.inv(np.cov(training.T) + 1e-6 * np.eye(training.shape[1])))
        return bare_search(training @ whitening, queries @ whitening, replace(model, metric=Euclidean()))
    if training.shape[1] == 2 and model.metric != Hamming():
        workers = -1 if len(queries) > 100 else 1
        return cKDTree(training, balanced_tree=False).query(
            queries, len(KS), p=model.metric.power(model.p), workers=workers
        )
    options = {"p": model.p} if model.metric == Minkowski() else {}
    peer = NearestNeighbors(n_neighbors=len(KS), algorithm="brute", metric=model.metric.name, **options)
    return peer.fit(training).kneighbors(queries)


def curve_case(n, p, name, model=Params(), **shape):
    sample = clusters(n, p, **shape)
    folds = folds_of(sample)
    by_tree = p == 2 and model.metric != Hamming()
    most = MOST_DIFFERENCES["products" if model.metric.power(model.p) == 2 else "differences"]
    fewest = 1 if model.metric == Minkowski() else LEAST_SAMPLE  # the peer's pow() would take minutes
    scored = np.arange(n) % (1 if by_tree else int(np.ceil(min(n * n * (p + 10) / most, n / fewest)))) == 0

    def searches():
        for fold in np.unique(folds.of_row[0][scored]):
            inside = folds.of_row[0] == fold
            bare_search(sample.x[~inside], sample.x[inside & scored], model)

    def curve():
        drain(cross_validate(knn_predictor(model, KS), sample, folds, Score.ERROR, scored))

    rows = "" if scored.all() else f", {scored.sum():,} rows scored"
    return Case(
        f"curve, {n:,} × {p}, {name}{rows}",
        best_of(curve, 5, 1),
        "bare searches",
        best_of(searches, 5, 1),
        within=2,
    )


def cases():
    for n, p, (name, variant) in itertools.product((200, 10_000, 100_000), (2, 20, 200), VARIANTS.items()):
        yield curve_case(n, p, name, **variant)
