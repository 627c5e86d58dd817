"""The degrees of freedom lab's live values."""

from knnstudio.labs.freedom.simulation import Freedom, obstacle, requests
from knnstudio.labs.monte_carlo import nearest
from knnstudio.labs.quoting import LabResult
from knnstudio.study.study import Study

FREEDOM = LabResult(obstacle, requests, "freedom", {})


def _at(study: Study, found: Freedom) -> int:
    return nearest(found.ks, study.k)


VALUES = {
    "measured": FREEDOM.value("kNN's measured degrees of freedom.", lambda s, f: f.knn.error[_at(s, f)]),
    "theory": FREEDOM.value("The sum of each row's weight in its own fit.", lambda s, f: f.theory[_at(s, f)]),
    "slope": FREEDOM.value(
        "The shown row's weight in its own fit.", lambda s, f: f.own_weights[0, _at(s, f)]
    ),
    "coefficients": FREEDOM.value("The linear model's coefficients.", lambda _, found: found.coefficients),
    "k_like_linear": FREEDOM.value(
        "The k whose degrees of freedom are nearest the linear model's.",
        lambda _, found: found.coefficients and found.ks[nearest(found.theory, found.coefficients)],
    ),
}
