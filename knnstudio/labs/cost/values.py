"""The live values of the lab on the cost of searching."""

from knnstudio.labs.cost.simulation import PS, obstacle, requests
from knnstudio.labs.cost.wording import winner
from knnstudio.labs.quoting import LabResult
from knnstudio.study.live_values import LiveValue

BY_N, BY_P = (LabResult(obstacle, requests, name, {}) for name in ("by_n", "by_p"))


def _visited(p: int) -> LiveValue:
    summary = f"The share of the points that the tree must measure at p = {p}."
    return BY_P.value(summary, lambda _, found: found.visited[PS.index(p)])


VALUES = {
    "n": LiveValue("The number of points as p varies.", lambda study, _: study.labs.cost.n),
    "p": LiveValue("The number of dimensions as n varies.", lambda study, _: study.labs.cost.p),
    "winner_by_n": BY_N.value("Which search is quicker as n grows.", lambda _, found: winner(found)),
    "winner_by_p": BY_P.value("Which search is quicker as p grows.", lambda _, found: winner(found)),
    **{f"visited_{p}": _visited(p) for p in (2, 16)},
}
