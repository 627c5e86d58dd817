"""The live values of the lab that works a prediction out by hand."""

from collections.abc import Callable

from knnstudio.data.tables.wording import joined
from knnstudio.labs.hand import simulation
from knnstudio.labs.hand.simulation import Working, values_text
from knnstudio.labs.hand.votes import fraction
from knnstudio.labs.quoting import LabResult
from knnstudio.study.live_values import LiveValue

_WORKING = LabResult(simulation.obstacle, simulation.requests, "working", {})


def _value(summary: str, read: Callable[[Working], float | str | None]) -> LiveValue:
    return _WORKING.value(summary, lambda _, working: read(working))


def _neighbours(working: Working) -> str:
    return joined([str(number) for number in working.scene.training.number[working.neighbours]])


VALUES = {
    "n": _value("The number of training rows.", lambda w: len(w.order)),
    "query": _value("The query's features.", lambda w: values_text(w.probe, w.probe.query)),
    "first_row": _value("The first row's features.", lambda w: w.values[0]),
    "first_distance": _value("The distance to the first row.", lambda w: w.distance[0]),
    "first_arithmetic": _value("The arithmetic of that distance.", lambda w: w.arithmetic[0]),
    "nearest_row": _value("The number of the nearest row.", lambda w: w.scene.training.number[w.order[0]]),
    "nearest_target": _value("The nearest row's target.", lambda w: w.target_text(w.order[0])),
    "nearest_distance": _value("The distance to the nearest row.", lambda w: w.distance[w.order[0]]),
    "neighbours": _value("The numbers of the k nearest rows.", _neighbours),
    "radius": _value("The distance to the k-th neighbour.", lambda w: w.distance[w.neighbours[-1]]),
    "tied": _value(
        "How many rows are at that distance.", lambda w: (w.rank == w.rank[w.neighbours[-1]]).sum()
    ),
    "tied_share": _value(
        "How much each of those counts.", lambda w: fraction(w.membership[w.neighbours[-1]])
    ),
    "prediction": _value(
        "The prediction for the query.",
        lambda w: w.probe.prediction if w.scene.classes else w.probe.explanation.value,
    ),
    "share": _value(
        "The predicted class's share of the vote.", lambda w: max(w.probe.explanation.votes, default=None)
    ),
}
