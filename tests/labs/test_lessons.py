"""What the labs' lessons say is true of what they show."""

import numpy as np
import pytest

from knnstudio.course.builtin import open_lesson
from knnstudio.engine.progress import drain
from knnstudio.engine.weights import InverseDistance, Uniform
from knnstudio.labs.bias import BiasView
from knnstudio.labs.cost import simulation as cost
from knnstudio.labs.curse import CurseView
from knnstudio.labs.curse.simulation import IRRELEVANT, MANIFOLD
from knnstudio.labs.descent.simulation import RIDGES
from knnstudio.labs.folds import FoldsView
from knnstudio.labs.growth.simulation import GROWING, LEAST_SQUARES, ONE
from knnstudio.labs.monte_carlo import nearest
from tests.labs.common import ERRORS, requests_of, results


def shown(name, **changes):
    """The results on a lesson's page, after the changes that its text asks for. `__` stands for a dot."""
    study, view_state = drain(open_lesson(name))
    for path, value in changes.items():
        study = study.with_setting(path.replace("__", "."), value)
    return results(requests_of(view_state.page, study))


def test_variance_gives_way_to_bias():
    found = shown("bias")
    parts, fits = found["tradeoff"], found["spread"]
    assert fits.k == 1 and fits.bias_squared.mean() < 0.02 * fits.variance.mean()
    np.testing.assert_allclose(parts.variance, 1 / parts.ks, rtol=ERRORS * np.sqrt(2 / parts.sets))
    assert (np.diff(parts.bias_squared[[0, 19, 49, 99, 199]]) > 0).all()
    assert parts.total[19] < 1.01 * parts.total.min()
    bias = shown("bias", k=20, labs__bias__view=BiasView.PLACES)["spread"].bias_squared
    assert min(bias[0], bias[-1]) > 4 * bias[30:-30].max()


def test_instability_shrinks_to_the_bayes_boundary():
    small, middle, large = (shown("instability", k=k, labs__bias__sets=60)["spread"] for k in (1, 15, 100))
    doubt = 0.5 - np.abs(small.truth[:, 0] - 0.5)
    assert np.corrcoef(doubt, small.instability)[0, 1] > 0.75
    unstable = middle.instability > 0.25
    assert unstable.sum() < 0.6 * (small.instability > 0.25).sum()
    gaps = np.linalg.norm(middle.grid.centres()[unstable, None] - middle.boundaries[2], axis=2)
    assert np.quantile(np.nanmin(gaps, axis=1), 0.9) < 0.1 * (middle.grid.right - middle.grid.left)
    assert (
        large.variance.mean() < middle.variance.mean() / 3
        and large.bias_squared.mean() > 3 * middle.bias_squared.mean()
    )


def test_knn_is_as_stiff_as_a_line_at_100_and_free_under_inverse_distance():
    found, weighted = (
        shown("freedom", model__weights=weights)["freedom"] for weights in (Uniform(), InverseDistance())
    )
    assert (np.abs(found.knn.error - 200 / found.ks) < ERRORS * found.knn.band).all()
    assert pytest.approx(found.theory[99]) == found.coefficients == 2
    assert (np.abs(weighted.knn.error - 200) < ERRORS * weighted.knn.band).all()


def test_only_a_growing_k_keeps_closing_in():
    found = shown("more-data")
    curves, fixed = found["reference"], found["fixed"]
    from_1000 = np.column_stack([curves.test.error, fixed.test.error])[curves.x >= 1000] - curves.floor
    kept, last = from_1000[-1] / from_1000[0], from_1000[-1]
    assert fixed.k == 15 and last[GROWING] < last[3] < last[ONE] < min(curves.floor, last[LEAST_SQUARES])
    assert kept[GROWING] < 0.5 and kept[[ONE, LEAST_SQUARES, 3]].min() > 0.85


def test_the_shuffle_decides_k_and_repeats_steady_the_curve():
    held = shown("folds")["split"].diagram.held
    assert held.shape == (10, 200) and (held.sum(axis=0) == 1).all() and (held.sum(axis=1) == 20).all()
    once, repeated, _, left_out = shown("folds", labs__folds__view=FoldsView.SHUFFLES)["shuffles"].schemes
    assert len(set(once.chosen)) > 5 and len(left_out.curves) == 1
    assert repeated.sd.mean() < 0.6 * once.sd.mean()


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
