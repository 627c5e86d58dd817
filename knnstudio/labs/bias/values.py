"""The bias and variance lab's live values."""

from knnstudio.labs.bias.simulation import GridFits, PointPredictions, obstacle, requests
from knnstudio.labs.monte_carlo import nearest
from knnstudio.labs.quoting import LabResult
from knnstudio.study.live_values import LiveValue
from knnstudio.study.study import Study

TRADEOFF = LabResult(obstacle, requests, "tradeoff", {"bias": {"view": "tradeoff"}})
SPREAD = LabResult(obstacle, requests, "spread", {})


def _at_k(summary: str, part: str) -> LiveValue:
    return TRADEOFF.value(summary, lambda study, found: getattr(found, part)[nearest(found.ks, study.k)])


def _at_x0(study: Study, found: GridFits) -> PointPredictions:
    return found.point(study.labs.bias.across, study.labs.bias.up)


VALUES = {
    "sets": LiveValue("The number of training sets.", lambda study, _: study.labs.bias.sets),
    "noise": TRADEOFF.value("The part of the error that no model avoids.", lambda _, found: found.noise),
    "bias_squared": _at_k("Bias² at k, averaged over x.", "bias_squared"),
    "variance": _at_k("The variance at k, averaged over x.", "variance"),
    "total_error": _at_k("Noise + bias² + variance at k.", "total"),
    "noise_over_k": _at_k("σ² / k.", "noise_over_k"),
    "best_k": TRADEOFF.value("The k with the least sum.", lambda _, found: found.ks[found.total.argmin()]),
    "truth_at_x0": SPREAD.value("The truth at x₀.", lambda study, found: _at_x0(study, found).truth),
    "mean_at_x0": SPREAD.value("The fits' mean at x₀.", lambda study, found: _at_x0(study, found).mean),
}
