"""The cube that holds a share of the data, inside the unit cube of 1, 2 and 3 dimensions."""

from itertools import product

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import faded
from knnstudio.gui.views.labs.curse.solid import apart, cube_lines, projected
from knnstudio.labs.curse.simulation import edge_formula, inside_cube
from knnstudio.study.numbers import Numbers

PS = (1, 2, 3)
# Where each cube's middle lies along the plot.
MIDDLES = (0.0, 1.35, 2.85)
TURN = 28
AROUND_A_SQUARE = np.array(list(product((-0.5, 0.5), repeat=2)))[[0, 1, 3, 2]]


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def sentence(share: float) -> str:
    line, square, cube = map(percent, edge_formula(share, np.array(PS)))
    return (
        f"The same {percent(share)} of the data spans {line} of each feature's range on a line, "
        f"{square} in a square and {cube} in a cube."
    )


def draw(points: Array, share: float, sketch: Sketch) -> None:
    theme = sketch.theme
    sketch.title = f"A neighbourhood that holds {percent(share)} of the unit cube"
    sketch.gridlines, sketch.square = False, True
    sketch.x, sketch.y = Scale(hidden=True, span=(-0.6, 3.6)), Scale(hidden=True, span=(-1.05, 0.75))
    for p in PS:
        edge, inside, places = edge_formula(share, p), inside_cube(points, share, p), _placed(points[:, :p])
        with sketch.part("points"):
            sketch.dots(places[~inside], faded(theme.train, 0.55), "Uniform points" * (p == 1), size=3)
        sketch.strokes(apart(_placed(cube_lines(p))), sketch.pen(theme.ink, 1.3))
        with sketch.part("neighbourhood"):
            sketch.areas(_placed(edge * _faces(p)), faded(theme.accent, 0.1 if p == 3 else 0.2))
            outline = apart(_placed(edge * cube_lines(p)))
            sketch.strokes(outline, sketch.pen(theme.accent, 12 if p == 1 else 2))
            sketch.dots(places[inside], theme.accent, "The neighbourhood" * (p == 1), size=5)
        sketch.texts([MIDDLES[p - 1]], [-0.82], [f"p = {p}: edge {edge:.3g}"], 16)
        sketch.texts([MIDDLES[p - 1]], [-0.97], [f"{inside.sum():,} of {len(points):,} points"], 12)


def numbers(points: Array, share: float) -> Numbers:
    return [
        ("p", PS),
        ("edge", edge_formula(share, np.array(PS))),
        ("points_inside", [inside_cube(points, share, p).sum() for p in PS]),
        ("points", [len(points)] * len(PS)),
    ]


def _placed(points: Array) -> Array:
    """Points (..., p) in the picture of the cube of their dimension."""
    p = points.shape[-1]
    return (projected(points, TURN) if p == 3 else points @ np.eye(p, 2)) + np.array([MIDDLES[p - 1], 0])


def _faces(p: int) -> Array:
    """(faces, 4, p): the squares that bound the unit cube around the origin."""
    if p < 3:
        return AROUND_A_SQUARE[None, :, :p]
    return np.array([np.insert(AROUND_A_SQUARE, axis, end, 1) for axis in range(3) for end in (-0.5, 0.5)])
