"""The cross-validation lab's live values."""

from knnstudio.labs.folds.simulation import obstacle, requests
from knnstudio.labs.folds.splits import SplitErrors
from knnstudio.labs.quoting import LabResult
from knnstudio.study.live_values import LiveValue
from knnstudio.study.study import Study

SPLIT = LabResult(obstacle, requests, "split", {"folds": {"view": "splits"}})
ERRORS = LabResult(obstacle, requests, "errors", {"folds": {"view": "splits"}})
SHUFFLES = LabResult(obstacle, requests, "shuffles", {"folds": {"view": "shuffles"}})
MOST_TERMS = 10


def _terms(_: Study, found: SplitErrors) -> str:
    terms = [f"{error:.3g}" for error in found.errors[:MOST_TERMS]]
    return " + ".join(terms + ["…"] * (len(found.errors) > MOST_TERMS))


VALUES = {
    "count": SPLIT.value("The number of splits.", lambda _, found: found.diagram.split_count),
    "split": SPLIT.value("The number of the split that is shown.", lambda _, found: found.index + 1),
    "held_out": SPLIT.value("The rows that it holds out.", lambda _, found: found.held_count),
    "split_error": SPLIT.value("Its error on those rows.", lambda _, found: found.error),
    "terms": ERRORS.value("The splits' errors, written as a sum.", _terms),
    "mean_error": ERRORS.value("The mean of the splits' errors.", lambda _, found: found.errors.mean()),
    "shuffles": LiveValue("The number of shuffles.", lambda study, _: study.labs.folds.shuffles),
    "least_k": SHUFFLES.value(
        "The least k that a shuffle chooses.", lambda study, found: found.under(study.splitting).chosen.min()
    ),
    "largest_k": SHUFFLES.value(
        "The largest k that a shuffle chooses.",
        lambda study, found: found.under(study.splitting).chosen.max(),
    ),
    "movement": SHUFFLES.value(
        "The CV error's standard deviation over shuffles, averaged over k.",
        lambda study, found: found.under(study.splitting).sd.mean(),
    ),
}
