"""A 512 × 512 map, from the training points to the last pixel, against a search for every pixel."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knnstudio.data.generators import default_recipe, generate
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.plane import Grid, Plane
from knnstudio.engine.maps.quadtree import prediction_map
from knnstudio.engine.metrics.definitions import Chebyshev, Manhattan, Minkowski
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.weights import InverseDistance
from tests.benchmarks.timing import Case, best_of, in_turns


def mixture(n):
    data = generate(replace(default_recipe("mixture"), n=n, population=7))
    return Sample.numeric(data.x, data.y, data.classes)


@cache
def grid_over(sample):
    (left, bottom), (right, top) = sample.x.min(axis=0), sample.x.max(axis=0)
    return Grid(left, right, bottom, top, 512, 512)


def our_map(sample, k, model=Params(), shading=False):
    plane = Plane.along((0, 1), np.zeros(2))
    return drain(
        prediction_map(Knn(sample, model), k, plane, grid_over(sample), confidence=shading)
    ).value.ravel()


def against_trees(n, k, faster):
    sample = mixture(n)
    pixels, labels = grid_over(sample).centres(), sample.y.astype(np.uint8)
    searches = {
        "cKDTree": lambda: cKDTree(sample.x).query(pixels, k, workers=-1)[1],
        "pykdtree": lambda: KDTree(sample.x).query(pixels, k)[1],
    }

    def voted(search):
        return labels.take(search()).sum(axis=1, dtype=np.uint8) > k // 2

    assert (voted(searches["pykdtree"]) != our_map(sample, k)).sum() <= 2  # a pixel may fall on a tie
    ours, *times = in_turns(lambda: our_map(sample, k), *(partial(voted, each) for each in searches.values()))
    theirs, peer = min(zip(times, searches, strict=True))
    return Case(f"map, n = {n:,}, k = {k}", ours, peer, theirs, faster)


def against_scikit_learn(work, sample, model=Params(), shading=False):
    kind = KNeighborsClassifier if sample.classes else KNeighborsRegressor
    options = {"metric": model.metric.name, "weights": model.weights.name, "n_jobs": -1}
    peer, pixels = (
        kind(15, **options, p=model.p if model.metric == Minkowski() else 2),
        grid_over(sample).centres(),
    )
    method = "predict_proba" if shading else "predict"
    theirs = best_of(lambda: getattr(peer.fit(sample.x, sample.y), method)(pixels), 2)
    ours = best_of(lambda: our_map(sample, 15, model, shading), 3)
    return Case(f"map, n = {len(sample):,}, {work}", ours, "scikit-learn", theirs, 2)


def cases():
    for n, k, faster in ((200, 15, 8), (10_000, 15, 2), (10_000, 101, 8), (100_000, 15, 2)):
        yield against_trees(n, k, faster)
    for n in (200, 10_000, 100_000):
        sample, random = mixture(n), np.random.default_rng(n)
        many = replace(sample, y=random.integers(20, size=n), classes=tuple(map(str, range(20))))
        yield against_scikit_learn("shaded", sample, shading=True)
        yield against_scikit_learn("1 / distance", sample, Params(weights=InverseDistance()))
        yield against_scikit_learn("heat map", Sample.numeric(sample.x, random.standard_normal(n)))
        yield against_scikit_learn("20 classes", many)
        yield against_scikit_learn("tied rows", replace(sample, x=np.round(2 * sample.x)))
        for metric in (Manhattan(), Chebyshev(), Minkowski()):
            yield against_scikit_learn(metric.label, sample, Params(metric))
