"""The search cost lab."""

import math

import numpy as np

from knnstudio.gui.context import AppContext
from knnstudio.gui.panels.model import FEATURES, VOTES
from knnstudio.gui.plotting.axis import Scale, count_scale
from knnstudio.gui.plotting.sketch import DASHED, Sketch
from knnstudio.gui.views.labs.lab import LabContent, LabPage
from knnstudio.gui.views.labs.marks import curve, figure
from knnstudio.labs.cost import simulation
from knnstudio.labs.cost.simulation import Timings
from knnstudio.study.numbers import Numbers
from knnstudio.study.study import Study


class CostPage(LabPage):
    """The times of the kd-tree and of brute force, against n and p."""

    key, lab, work = "cost", simulation, "Timing searches"
    reseed_text = "Measure again"
    unused_controls = FEATURES + VOTES

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.add_number("n, as p varies", "n", "The number of points in the plots against p.", step=5000)
        self.add_number("p, as n varies", "p", "The number of dimensions in the plot against n.")

    def content(self, study: Study) -> LabContent:
        by_n, by_p = self.result("by_n"), self.result("by_p")
        figures = {
            "by_p": figure(_draw_times, _time_numbers, by_p),
            "by_n": figure(_draw_times, _time_numbers, by_n),
            "visited": figure(_draw_visited, _visited_numbers, by_p),
        }
        if not (by_n and by_p):
            return LabContent(figures)
        timed = f"Gaussian points, k = {by_p.k}, {by_p.model.metric.label} distance"
        return LabContent(figures, f"{timed}. {_verdict(by_p)} {_verdict(by_n)}")


def _names(found: Timings) -> tuple[str, str]:
    """The name of the size that varies, and a label for the one that is fixed."""
    return ("n", f"p = {found.ps[0]}") if found.varied is found.ns else ("p", f"n = {found.ns[0]:,}")


def _crossing(found: Timings) -> str:
    return f"{_names(found)[0]} ≈ {float(f'{found.crossing:.2g}'):,.0f}"


def _verdict(found: Timings) -> str:
    if not len(found.tree_wins):
        return ""
    winner = "the tree" if found.tree_wins[-1] else "brute force"
    where = f"from {_crossing(found)}" if found.crossing else "throughout"
    return f"At {_names(found)[1]}, {winner} wins {where}."


def _scale(found: Timings) -> Scale:
    title = "n (points)" if found.varied is found.ns else "p (dimensions)"
    return count_scale(1.1 * found.varied[-1], title, found.varied[0] / 1.1)


def _draw_times(found: Timings, sketch: Sketch) -> None:
    theme, (tree, brute) = sketch.theme, 1e6 * found.seconds.T
    sketch.title = "Query time against {}, at {}".format(*_names(found))
    least, most = np.fmin.reduce([*tree, *brute]), np.fmax.reduce([*tree, *brute])
    room = (most / least) ** 0.2  # for the tag
    sketch.x, sketch.y = _scale(found), Scale("µs per query", log=True, span=(least / 1.2, most * room))
    curve(sketch, found.varied, tree, theme.test, "kd-tree")
    curve(sketch, found.varied, brute, theme.class_colour(1), "Brute force", "s")
    if found.varied is found.ps:
        sketch.caption = "Timed on this computer, once the index is built."
    if found.crossing:
        sketch.upright(found.crossing, sketch.pen(theme.muted, 1.4, DASHED))
        pays = "pays from" if found.tree_wins[-1] else "stops paying at"
        sketch.tag(found.crossing, math.nan, f"The tree {pays} {_crossing(found)}")


def _time_numbers(found: Timings) -> Numbers:
    tree, brute = found.seconds.T
    return [("n", found.ns), ("p", found.ps), ("tree_seconds", tree), ("brute_force_seconds", brute)]


def _draw_visited(found: Timings, sketch: Sketch) -> None:
    sketch.title = "Points that the tree can't rule out"
    sketch.x, sketch.y = _scale(found), Scale("% of the points", span=(-5, 108), whole=100)
    curve(sketch, found.ps, 100 * found.visited, sketch.theme.test, "kd-tree")
    sketch.level(100, sketch.pen(sketch.theme.class_colour(1), 2), "Brute force")


def _visited_numbers(found: Timings) -> Numbers:
    return [("p", found.ps), ("share_visited", found.visited)]
