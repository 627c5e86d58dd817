"""The live values that any study has. A lab adds its own in a `values` module, as LAB.NAME."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from knnstudio.data.truths import ClassDistribution
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.labs.registry import LABS
from knnstudio.study.analyses.curves import Curves, error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.probe import Probe, probe
from knnstudio.study.canvas.projection import CanvasSpec
from knnstudio.study.live_values import LiveValue, Request
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

# The errors against k, which a question may ask to make least.
CURVES: dict[str, Callable[[Curves], Array | None]] = {
    "train_error": lambda curves: curves.knn.train,
    "test_error": lambda curves: curves.knn.test,
    "cv_error": lambda curves: curves.knn.cv.error if curves.knn.cv else None,
}


def curves_request(study: Study, _: ViewState) -> Request:
    return error_curves, ValidationSetup.of(study), study.k_limit


def _probe_request(study: Study, view: ViewState) -> Request:
    if view.pinned is None:
        raise InputError("No place is pinned.")
    return probe, CanvasSpec.of(study, view.row), study.k, view.pinned, view.leave_out


def _of_curves(summary: str, read: Callable[[Curves], float | None]) -> LiveValue:
    return LiveValue(summary, lambda _, curves: read(curves), curves_request)


def _at_k(summary: str, part: int) -> LiveValue:
    def read(study: Study, curves: Curves) -> float | None:
        index = curves.index_of(study.k)
        return None if index is None else curves.knn.at(index)[part]

    return LiveValue(summary, read, curves_request)


def _of_probe(summary: str, read: Callable[[Probe], float | str | None]) -> LiveValue:
    return LiveValue(summary, lambda _, found: read(found), _probe_request)


def _true_probability(found: Probe) -> float | None:
    truth = found.spec.split.truth
    if not isinstance(truth, ClassDistribution) or found.spec.shown_only:
        return None
    return dict(enumerate(truth.posterior(found.query[None])[0])).get(int(found.explanation.value), 0.0)


def _leading_feature(found: Probe) -> tuple[str | None, float | None]:
    """The name of the feature with the largest share of the neighbours' distances, and that share."""
    shares = found.explanation.feature_shares
    return (None, None) if shares is None else (found.columns[shares.argmax()].name, shares.max())


def _best_test_k(curves: Curves) -> int | None:
    return None if curves.knn.test is None else int(curves.ks[np.argmin(curves.knn.test)])


VALUES = {
    "k": LiveValue("The number of neighbours.", lambda study, _: study.k),
    "p": LiveValue("The Minkowski power.", lambda study, _: study.model.p),
    "features": LiveValue("The number of features in use.", lambda study, _: len(study.features)),
    "distance": LiveValue("The name of the distance.", lambda study, _: study.model.metric.label),
    "scaling": LiveValue("The name of the scaling.", lambda study, _: study.model.scaling.label),
    "target": LiveValue("The name of the target.", lambda study, _: study.dataset.target),
    "n": _of_curves("The number of training rows.", lambda curves: curves.training_rows),
    "n_over_k": LiveValue("n / k.", lambda study, curves: curves.training_rows / study.k, curves_request),
    "train_error": _at_k("The training error at k.", 0),
    "test_error": _at_k("The test error at k.", 1),
    "cv_error": _at_k("The cross-validated error at k.", 2),
    "cv_se": _at_k("The standard error of the cross-validated error at k.", 3),
    "best_k": _of_curves("The k with the least cross-validated error.", lambda curves: curves.best_k),
    "one_se_k": _of_curves("The largest k within a standard error of the best.", lambda c: c.one_se_k),
    "best_test_k": _of_curves("The k with the least test error.", _best_test_k),
    "least_test_error": _of_curves(
        "The least test error at any k.", lambda c: None if c.knn.test is None else c.knn.test.min()
    ),
    "bayes_error": _of_curves("The least possible error, for generated data.", lambda curves: curves.floor),
    "linear_test_error": _of_curves("The linear baseline's test error.", lambda c: c.linear.at(0)[1]),
    "linear_cv_error": _of_curves("The linear baseline's CV error.", lambda c: c.linear.at(0)[2]),
    "prediction": _of_probe(
        "The prediction at the pinned place.",
        lambda p: p.prediction if p.neighbours.classes else p.explanation.value,
    ),
    "probability": _of_probe(
        "The predicted class's share of the vote there.", lambda p: max(p.explanation.votes, default=None)
    ),
    "true_probability": _of_probe(
        "That class's true probability there, for generated data.", _true_probability
    ),
    "voters": _of_probe(
        "The rows that vote there: k, or more if they tie.", lambda p: len(p.explanation.rows)
    ),
    "leading_feature": _of_probe(
        "The feature that adds most to the distances.", lambda p: _leading_feature(p)[0]
    ),
    "leading_share": _of_probe("That feature's share of the distances.", lambda p: _leading_feature(p)[1]),
    "radius": _of_probe(
        "The distance from there to the k-th neighbour.", lambda p: p.explanation.distance[-1]
    ),
}


def values_on(page: str) -> dict[str, LiveValue]:
    """The general values, and those of the lab that has this page."""
    module = f"knnstudio.labs.{page}.values"
    own = import_module(module).VALUES if page in LABS and find_spec(module) else {}
    return VALUES | {f"{page}.{name}": value for name, value in own.items()}


def value_named(name: str) -> LiveValue:
    found = values_on(name.partition(".")[0]).get(name)
    if found is None:
        raise InputError(f"There is no live value called “{name}”.")
    return found
