"""Three dimensions on a flat plot: a parallel projection, and the edges of a cube."""

from itertools import combinations, product

import numpy as np

from knnstudio.engine.arrays import Array

TILT = np.radians(20)


def projected(points: Array, turn: float) -> Array:
    """(..., 2) for points (..., 3) whose last axis is up, turned about it by `turn` degrees."""
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return points @ np.array([[cos, sin * np.sin(TILT)], [-sin, cos * np.sin(TILT)], [0, np.cos(TILT)]])


def cube_lines(p: int) -> Array:
    """(lines, 2, p): the edges of the unit cube around the origin."""
    pairs = np.array(list(combinations(product((-0.5, 0.5), repeat=p), 2)))
    return pairs[(pairs[:, 0] != pairs[:, 1]).sum(axis=1) == 1]


def apart(lines: Array) -> Array:
    """Lines (count, vertices, 2) as one path, with the pen lifted between them."""
    return np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
