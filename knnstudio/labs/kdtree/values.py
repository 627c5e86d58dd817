"""The live values of the kd-tree lab."""

import math
from collections.abc import Callable

from knnstudio.labs.kdtree import simulation
from knnstudio.labs.kdtree.simulation import Search, Tree
from knnstudio.labs.quoting import LabResult
from knnstudio.study.live_values import LiveValue

_TREE = LabResult(simulation.obstacle, simulation.requests, "tree", {"kdtree": {"view": "build"}})
_SEARCH = LabResult(simulation.obstacle, simulation.requests, "search", {"kdtree": {"view": "search"}})


def _of_tree(summary: str, read: Callable[[Tree], float]) -> LiveValue:
    return _TREE.value(summary, lambda _, tree: read(tree))


def _so_far(summary: str, read: Callable[[Search], float | None]) -> LiveValue:
    return _SEARCH.value(summary, lambda study, search: read(search.after(study.labs.kdtree.visits)))


def _in_all(summary: str, read: Callable[[Search], float]) -> LiveValue:
    return _SEARCH.value(summary, lambda _, search: read(search))


VALUES = {
    "n": _of_tree("The number of points in the tree.", lambda tree: len(tree.points)),
    "leaf_size": LiveValue("The most points in a leaf.", lambda study, _: study.labs.kdtree.leaf_size),
    "splits": _TREE.value(
        "The splits shown so far.", lambda s, tree: len(tree.splits[: s.labs.kdtree.splits])
    ),
    "leaves": _of_tree("The leaves of the whole tree.", lambda tree: len(tree.splits) + 1),
    "depth": _of_tree("The levels of splits in the whole tree.", lambda tree: tree.cells[-1].depth),
    "measured": _so_far("The distances measured so far.", lambda s: len(s.rows(pruned=False))),
    "saved": _so_far("The points in the cells pruned so far.", lambda s: len(s.rows(pruned=True))),
    "radius": _so_far(
        "The k-th least distance so far.", lambda s: s.radius if math.isfinite(s.radius) else None
    ),
    "total_measured": _in_all(
        "The distances that the whole search measures.", lambda s: len(s.rows(pruned=False))
    ),
    "total_saved": _in_all("The distances that the whole search saves.", lambda s: len(s.rows(pruned=True))),
    "share_saved": _in_all(
        "Those as a share of all.", lambda s: len(s.rows(pruned=True)) / len(s.tree.points)
    ),
    "checks": _in_all("The cells whose distance the whole search checks.", lambda s: s.visits[-1].checks),
}
