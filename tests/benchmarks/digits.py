"""USPS against scikit-learn, brute force under the other distances, and the Digits lab in the window."""

import time
from functools import partial

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from knnstudio.data.examples import load_example
from knnstudio.engine.estimator import Knn
from knnstudio.engine.metrics.definitions import Chebyshev, Euclidean, Manhattan, Minkowski, Tangent
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.voting import FirstClass
from knnstudio.gui.application import application
from knnstudio.study.study import Study
from tests.benchmarks.timing import PUBLIC_DATA, Case, best_of, in_turns, private_settings
from tests.gui.driver import Driver, wait_until

OTHER_DISTANCES = [
    (Manhattan(), 1),
    (Chebyshev(), 1),
    (Minkowski(), 1.5),
    (Minkowski(), 3),
]


def ours(sample, queries, k, model):
    return drain(Knn(sample, model).predict(queries, k)).value


def theirs(sample, queries, k, **options):
    return KNeighborsClassifier(k, algorithm="brute", **options).fit(sample.x, sample.y).predict(queries)


def usps():
    train, test = (np.loadtxt(PUBLIC_DATA / f"zip.{part}.gz") for part in ("train", "test"))
    sample = Sample.numeric(train[:, 1:].copy(), train[:, 0].astype(int), tuple("0123456789"))
    queries = test[:, 1:].copy()
    peer = partial(theirs, sample, queries, 1)
    euclidean, tangent = (partial(ours, sample, queries, 1, Params(m)) for m in (Euclidean(), Tangent()))
    assert np.array_equal(euclidean(), peer())
    for name, run, target in (("Euclidean", euclidean, {"faster": 2}), ("tangent", tangent, {"within": 15})):
        work = f"USPS 1-NN, {name}, {np.mean(run() != test[:, 0]):.2%} wrong"
        seconds, peer_seconds = in_turns(run, peer)
        yield Case(work, seconds, "scikit-learn, Euclidean", peer_seconds, **target)


def brute_force():
    random = np.random.default_rng(0)
    for features, count in ((20, 1000), (200, 200)):
        x, queries = np.split(random.standard_normal((10_000 + count, features)), [10_000])
        sample = Sample.numeric(x, random.integers(2, size=len(x)), ("0", "1"))
        for metric, p in OTHER_DISTANCES:
            model = Params(metric, p, vote_ties=FirstClass())
            run = partial(ours, sample, queries, 100, model)
            peer = partial(theirs, sample, queries, 100, metric=metric.name, p=p)
            assert np.array_equal(run(), peer())
            work = f"{model.description.split(', ')[0]}, 10,000 × {features}, k = 100, {count:,} queries"
            yield Case(work, best_of(run), "scikit-learn", best_of(peer, budget=1), faster=1)


def lab():
    """The first opening, with its imports."""
    private_settings()
    application()
    app = Driver(Study.of(*drain(load_example("digits"))))
    started = time.perf_counter()
    app.document.look(page="digits")
    page = app.window.tabs.page
    wait_until(lambda: page.gallery.plot.figure, drain=False)
    app.window.repaint()
    first = time.perf_counter() - started
    app.settle()
    app.window.repaint()
    finished = time.perf_counter() - started
    app.close()
    yield Case("Digits lab, first picture", first, "allowed", 0.25, within=1)
    yield Case("Digits lab, finished", finished, "allowed", 2.0, within=1)


def cases():
    yield from lab()
    yield from usps()
    yield from brute_force()
