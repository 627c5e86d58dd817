"""The live values of the lab on double descent. Errors are test errors, under the lab's ridge."""

from knnstudio.labs.descent.simulation import RIDGES, obstacle, requests
from knnstudio.labs.monte_carlo import nearest
from knnstudio.labs.quoting import LabResult
from knnstudio.study.live_values import LiveValue
from knnstudio.study.study import Study

FEATURES, KNN = (LabResult(obstacle, requests, name, {}) for name in ("features", "knn"))


def _notch(study: Study) -> int:
    return nearest(RIDGES, study.labs.descent.ridge)


VALUES = {
    "n": LiveValue("The number of training points.", lambda study, _: study.labs.descent.n),
    "inputs": LiveValue("The number of inputs.", lambda study, _: study.labs.descent.inputs),
    "ridge": LiveValue("The penalty λ.", lambda study, _: float(f"{RIDGES[_notch(study)]:.2g}")),
    "most_features": FEATURES.value("The largest number of features.", lambda _, c: c.x[-1]),
    "first_error": FEATURES.value(
        "The least error with under n features.", lambda s, c: c.first_minimum(_notch(s))
    ),
    "error_at_n": FEATURES.value(
        "The error with n features.", lambda s, c: c.test[nearest(c.x, c.data.n), _notch(s)]
    ),
    "last_error": FEATURES.value("The error with the most features.", lambda s, c: c.test[-1, _notch(s)]),
    "knn_error": KNN.value("kNN's least error.", lambda _, c: c.test.min()),
    "knn_best_k": KNN.value("The k of kNN's least error.", lambda _, c: c.x[c.test.argmin()]),
    "one_nn_error": KNN.value("kNN's error at k = 1.", lambda _, c: c.test[0]),
}
