"""The live values of the lab on more data."""

from knnstudio.labs.growth.bound import bayes_error_at, one_nn_error_at
from knnstudio.labs.growth.simulation import GROWING, LEAST_SQUARES, ONE, obstacle, requests
from knnstudio.labs.quoting import LabResult
from knnstudio.study.live_values import LiveValue


def _result(name: str, view: str) -> LabResult:
    return LabResult(obstacle, requests, name, {"growth": {"view": view}})


def _at_largest_n(learner: str, result: str, column: int) -> LiveValue:
    summary = f"The test error of {learner} at the largest n."
    return _result(result, "curves").value(summary, lambda _, found: found.test.error[-1, column])


def _both_errors(name: str, truth: str) -> dict[str, LiveValue]:
    result = _result(name, "linear")
    return {
        f"{name}_knn_error": result.value(f"kNN's test error on {truth}.", lambda _, f: f.knn_error),
        f"{name}_linear_error": result.value(f"Least squares' on {truth}.", lambda _, f: f.linear_error),
    }


VALUES = {
    "largest_n": LiveValue("Where the curves end.", lambda study, _: study.labs.growth.largest_n),
    "one_nn_error": _at_largest_n("1-NN", "reference", ONE),
    "fixed_k_error": _at_largest_n("the current k", "fixed", 0),
    "growing_k_error": _at_largest_n("k = √n", "reference", GROWING),
    "linear_error": _at_largest_n("least squares", "reference", LEAST_SQUARES),
    "least_error": _result("reference", "curves").value("The least possible error.", lambda _, f: f.floor),
    "twice_least_error": _result("reference", "curves").value("Twice that.", lambda _, f: 2 * f.floor),
    "limit_error": _result("by_p", "bound").value("The mean of 2p(1 − p).", lambda _, found: found.limit),
    "p": LiveValue("The marked probability.", lambda study, _: study.labs.growth.p),
    "bayes_at_p": LiveValue("min(p, 1 − p).", lambda study, _: bayes_error_at(study.labs.growth.p)),
    "one_nn_at_p": LiveValue("2p(1 − p).", lambda study, _: one_nn_error_at(study.labs.growth.p)),
    **_both_errors("straight", "a linear truth"),
    **_both_errors("own", "the study's generator"),
}
