"""The live values of the lab on the curse of dimensionality."""

from knnstudio.labs.curse.simulation import IRRELEVANT, MANIFOLD, edge_formula, obstacle, requests
from knnstudio.labs.quoting import LabResult
from knnstudio.study.live_values import LiveValue

DISTANCES = LabResult(obstacle, requests, "distances", {"curse": {"view": "distances"}})
CLOUDS = LabResult(obstacle, requests, "clouds", {"curse": {"view": "manifold"}})
KNN = LabResult(obstacle, requests, "knn", {"curse": {"view": "errors"}})
LINEAR = LabResult(obstacle, requests, "linear", {"curse": {"view": "errors"}})


def _edge(p: int) -> LiveValue:
    summary = f"The edge of a cube that holds the share, at p = {p}."
    return LiveValue(summary, lambda study, _: float(edge_formula(study.labs.curse.share, p)))


def _contrast(where: str, index: int) -> LiveValue:
    summary = f"The farthest point's distance over the nearest's, at {where}."
    return DISTANCES.value(summary, lambda _, found: found.farthest[index] / found.nearest[index])


def _knn_error(where: str, index: int, column: int) -> LiveValue:
    return KNN.value(f"kNN's test error {where}.", lambda _, curves: curves.test.error[index, column])


VALUES = {
    "share": LiveValue("The share of the data in a neighbourhood.", lambda s, _: s.labs.curse.share),
    "p": LiveValue("The number of features of the drawn manifold.", lambda s, _: s.labs.curse.p),
    "largest_p": LiveValue("The p at which the curves end.", lambda s, _: s.labs.curse.largest_p),
    **{f"edge_{p}": _edge(p) for p in (1, 2, 3, 10, 100)},
    "contrast_2": _contrast("p = 2", 1),
    "contrast": _contrast("the largest p", -1),
    "kept_noise": CLOUDS.value("The true neighbours kept among noise features.", lambda _, c: c[0].kept),
    "kept_manifold": CLOUDS.value("The true neighbours kept on the manifold.", lambda _, c: c[1].kept),
    "real_error": _knn_error("on the real features", 0, IRRELEVANT),
    "noise_error": _knn_error("at the largest p, with noise features", -1, IRRELEVANT),
    "manifold_error": _knn_error("at the largest p, on the manifold", -1, MANIFOLD),
    "linear_error": LINEAR.value("The linear error on the real features.", lambda _, c: c.test.error[0, 0]),
}
