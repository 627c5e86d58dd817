"""What the labs' lessons say is true of what they show."""

import numpy as np
import pytest

from knnstudio.course.builtin import open_lesson
from knnstudio.engine.progress import drain
from knnstudio.labs.cost import simulation as cost
from knnstudio.labs.curse import CurseView
from knnstudio.labs.curse.simulation import IRRELEVANT, MANIFOLD
from knnstudio.labs.descent.simulation import RIDGES
from knnstudio.labs.monte_carlo import nearest
from tests.labs.common import requests_of, results


def shown(name, **changes):
    """The results on a lesson's page, after the changes that its text asks for. `__` stands for a dot."""
    study, view_state = drain(open_lesson(name))
    for path, value in changes.items():
        study = study.with_setting(path.replace("__", "."), value)
    return results(requests_of(view_state.page, study))


def test_neighbourhoods_stop_being_local():
    edges = shown("curse")["edges"]
    assert edges.holding(0.01)[np.isin(edges.ps, (2, 10, 100))] == pytest.approx(
        [0.1, 0.63, 0.955], abs=0.011
    )
    found = shown("curse", labs__curse__view=CurseView.DISTANCES)["distances"]
    assert found.ps[-1] == 1000 and found.farthest[-1] / found.nearest[-1] == pytest.approx(1.1, abs=0.02)


def test_noise_ruins_knn_and_a_manifold_does_not():
    found = shown("manifold")
    ps, knn, linear = found["knn"].x, found["knn"].test.error, found["linear"].test.error[:, 0]
    assert ps[0] == 2 and knn[0, IRRELEVANT] < linear[0] and knn[ps == 20, IRRELEVANT] > linear[ps == 20]
    assert ps[-1] == 1000 and knn[-1, IRRELEVANT] > 0.45
    assert knn[:, MANIFOLD].max() < knn[0, MANIFOLD] + 0.015


def test_the_tree_rules_out_less_and_less(monkeypatch):
    monkeypatch.setattr(cost, "ROUNDS", 0)
    found = shown("search-cost")["by_p"]
    assert 0.004 < found.visited[found.ps == 2] < 0.015 and found.visited[found.ps == 16] > 0.9


def test_the_error_descends_twice():
    found = shown("double-descent")
    features, knn = found["features"], found["knn"]
    test, n = features.test[:, 0], features.data.n
    peak = test.argmax()
    assert features.x[peak] == n and features.train[peak, 0] < 1e-9 < features.train[peak - 1, 0]
    assert test[:peak].min() < 0.6 * test[0] and test[-1] < test[peak] / 50
    ridged = features.test[:, nearest(RIDGES, 0.01)]
    assert ridged[features.x >= n / 2].max() < 1.15 * ridged[features.x == n / 2]
    assert knn.test.min() < 0.7 * min(knn.test[0], knn.test[-1])
