from knnstudio.labs.descent.simulation import RIDGES
from knnstudio.labs.monte_carlo import nearest
from tests.course.claims.shown import Shown


def test_below_n_features_the_error_makes_a_u():
    shown = Shown("double-descent", 1)
    found = shown.lab("features")
    test = found.test[found.x < found.data.n, 0]
    assert shown.value("descent.first_error") == test.min() < 0.8 * min(test[0], test[-1])


def test_the_fit_interpolates_at_the_peak_and_the_widest_beats_the_u():
    shown = Shown("double-descent", 2)
    found = shown.lab("features")
    peak = found.test[:, 0].argmax()
    assert found.x[peak] == found.data.n and found.train[peak:, 0].max() < 1e-9 < found.train[peak - 1, 0]
    assert shown.value("descent.error_at_n") == found.test[peak, 0] and shown.solution.accepted == (1,)


def test_the_second_descent_ends_lower_but_not_with_six_inputs():
    shown, six = Shown("double-descent", 3), Shown("double-descent", 3, labs={"descent": {"inputs": 6}})
    assert shown.value("descent.last_error") < 0.75 * shown.value("descent.first_error")
    assert six.value("descent.last_error") > six.value("descent.first_error")


def test_the_penalty_removes_the_peak():
    shown = Shown("double-descent", 4)
    found = shown.lab("features")
    test = found.test[:, nearest(RIDGES, shown.value("descent.ridge"))]
    assert shown.value("descent.error_at_n") < found.first_minimum(0) and test.argmax() < 3


def test_knn_has_only_the_u():
    shown = Shown("double-descent", 5)
    found = shown.lab("knn")
    assert found.train[0] == 0 and 1 < shown.value("descent.knn_best_k") < found.data.n
    assert shown.value("descent.knn_error") < 0.7 * min(shown.value("descent.one_nn_error"), found.test[-1])
