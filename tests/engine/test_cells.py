import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from knnstudio.engine.estimator import Knn
from knnstudio.engine.params import Metric
from knnstudio.engine.sample import Sample
from knnstudio.engine.search.exact import Method
from knnstudio.engine.search.grid import Cells
from tests.samples import collected, models, seeds

CLOUDS = {
    "normal": lambda random, n: random.standard_normal((n, 2)),
    "even": lambda random, n: random.random((n, 2)),
    "lattice": lambda random, n: random.integers(70, size=(n, 2)) / 10,
    "heavy tails": lambda random, n: random.standard_cauchy((n, 2)),
    "thin": lambda random, n: random.random((n, 2)) * [1, 1e-7],
    "line": lambda random, n: random.random((n, 2)) * [0, 1],
    "outlier": lambda random, n: np.vstack([random.random((n - 1, 2)), [1e100, -1e100]]),
    "tiny and far": lambda random, n: 1e6 + 1e-3 * random.random((n, 2)),
}
clouds = st.sampled_from(list(CLOUDS))


@given(seeds, clouds, st.sampled_from([1, 2, np.inf]), st.sampled_from([1, 16, 101]))
def test_what_the_grid_answers_is_the_nearest(seed, cloud, power, width):
    points, queries = np.split(CLOUDS[cloud](np.random.default_rng(seed), 3100)[::-1], [3000])
    answered, distance, point = Cells(points, power).nearest(queries, width)
    measured = cdist(queries[answered], points, "minkowski", p=power)
    assert distance == pytest.approx(np.sort(measured)[:, :width], rel=1e-11, abs=0)
    assert distance == pytest.approx(np.take_along_axis(measured, point, axis=1), rel=1e-11, abs=0)
    assert all(len(set(row)) == width for row in point)


@pytest.mark.parametrize("power", [1, 2, np.inf])
def test_the_grid_answers_most_queries_among_the_points(power):
    points = CLOUDS["normal"](np.random.default_rng(0), 20_000)
    assert len(Cells(points, power).nearest(points[:1000], 64)[0]) > 850


@given(seeds, clouds, models.filter(lambda model: model.metric is not Metric.HAMMING))
def test_the_grid_and_the_tree_predict_alike(seed, cloud, model):
    random = np.random.default_rng(seed)
    sample, ks = (
        Sample.numeric(CLOUDS[cloud](random, 2500), random.standard_normal(2500)),
        np.array([1, 5, 40]),
    )
    gridded, plain = (
        collected(Knn(sample, model, method=method).left_out(np.arange(300), ks), 300)
        for method in (None, Method.TREE)
    )
    assert gridded == pytest.approx(plain)
