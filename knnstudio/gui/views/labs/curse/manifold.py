"""Points with added features, drawn in three dimensions, with one query's neighbours."""

import numpy as np

from knnstudio.data.tables.wording import counted
from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import faded
from knnstudio.gui.views.labs.curse.solid import apart, cube_lines, projected
from knnstudio.labs.curse.clouds import Cloud
from knnstudio.study.numbers import Numbers, labelled


def sentence(noise: Cloud, manifold: Cloud) -> str:
    return (
        f"The query's neighbours are found on all {noise.p:,} features. Of the {noise.k:,} that are nearest "
        f"on the {counted(noise.real, 'real feature')}, it keeps {noise.kept:,} if the rest are noise, "
        f"and {manifold.kept:,} on the manifold."
    )


def draw(cloud: Cloud, turn: float, sketch: Sketch) -> None:
    theme, shape = sketch.theme, "curve" if cloud.real == 1 else "sheet"
    sketch.title = "Irrelevant features fill the space"
    sketch.caption = f"3 of {cloud.p:,} features. Drag to turn."
    sketch.gridlines, sketch.square = False, True
    sketch.x, sketch.y = Scale(hidden=True, span=(-0.95, 0.8)), Scale(hidden=True, span=(-0.75, 0.75))
    everything = np.vstack([cloud.x, cloud.query, cloud.mesh.reshape(-1, 3)])
    low, high = everything.min(axis=0), everything.max(axis=0)

    def placed(points: Array) -> Array:
        return projected((points - (low + high) / 2) / (high - low), turn)

    sketch.strokes(apart(projected(cube_lines(3), turn)), sketch.pen(faded(theme.muted, 0.5), 1))
    if len(cloud.mesh):
        sketch.title = f"On a manifold the points stay on a {shape}"
        pen = sketch.pen(faded(theme.muted, 0.55), 2.5 if cloud.real == 1 else 1)
        sketch.strokes(apart(placed(cloud.mesh)), pen, f"The {shape}")
    places, query = placed(cloud.x), placed(cloud.query)
    if cloud.classes:
        sketch.class_dots(places, cloud.y, cloud.classes, 7)
    else:
        sketch.value_dots(places, cloud.y, span := (cloud.y.min(), cloud.y.max()), 7)
        sketch.ramp_key("y", span)
    near = places[cloud.neighbours]
    spokes = np.stack([near, np.broadcast_to(query, near.shape)], axis=1)
    with sketch.part("neighbours"):
        sketch.strokes(apart(spokes), sketch.pen(faded(theme.ink, 0.7), 1.2))
        sketch.dots(near, theme.ink, "Neighbours", size=12, hollow=True)
    sketch.dots(query, theme.ink, "Query", size=16, symbol="star")
    _name_axes(cloud, turn, sketch)


def numbers(cloud: Cloud, _: float) -> Numbers:
    return [
        *zip(_names(cloud), cloud.x.T, strict=True),
        ("y", labelled(cloud.y, cloud.classes)),
        ("neighbour", np.isin(np.arange(len(cloud.x)), cloud.neighbours).astype(int)),
    ]


def _names(cloud: Cloud) -> list[str]:
    return [
        f"real {axis + 1}" if axis < cloud.real else f"added {axis - cloud.real + 1}" for axis in range(3)
    ]


def _name_axes(cloud: Cloud, turn: float, sketch: Sketch) -> None:
    """Beside the two lowest edges of the box, and its leftmost upright one."""
    ends = (-0.66, 0.66)
    floor = projected(np.array([[(0, e, -0.55) for e in ends], [(e, 0, -0.55) for e in ends]]), turn)
    uprights = projected(np.array([(a, b, 0) for a in (-0.5, 0.5) for b in (-0.5, 0.5)]), turn)
    places = [*(pair[pair[:, 1].argmin()] for pair in floor), uprights[uprights[:, 0].argmin()] - (0.12, 0)]
    across, up = np.transpose(places)
    sketch.texts(across, up, _names(cloud), 12)
