"""Squared distances from matrix products in float32, and how far rounding can move them."""

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.neighbours import SLACK

overflowing = np.errstate(over="ignore", invalid="ignore", divide="ignore")


def with_squares(coordinates: Array, unit: float = 1.0) -> Array:
    out = np.empty((len(coordinates), coordinates.shape[1] + 1), np.float32)
    np.multiply(coordinates, 1 / unit, out=out[:, :-1], casting="same_kind")
    out[:, -1] = np.einsum("ij,ij->i", out[:, :-1], out[:, :-1])
    return out


def products(queries: Array, points: Array) -> tuple[Array, Array]:
    """distance² − |query|², and |query|², from rows `with_squares`. Overwrites the queries."""
    squares = queries[:, -1].astype(float)
    queries *= -2
    queries[:, -1] = 1
    return queries @ points.T, squares


def within(measured: Array, limit: Array) -> Array:
    """Flat indices. A query beyond float32's range overflows, and `~(a > b)` then keeps every point."""
    beyond = measured > np.nextafter(limit.astype(np.float32), np.float32(np.inf))
    return np.flatnonzero(np.logical_not(beyond, out=beyond))


def gamma_of(columns: int) -> float:
    """`products` errs by less than γ(|query| + |point|)², and |point| ≤ |query| + distance."""
    return (columns + 8) * 2.0**-24


def limit_beside(kth: Array, squares: Array, rounding: Array, gamma: float) -> Array:
    """The most that `products` can give for a point that is no further than one for which it gave `kth`."""
    distance = np.sqrt((kth + (1 + 8 * gamma) * squares + 1e-35) / (1 - 2 * gamma)) + rounding
    return (distance * SLACK) ** 2 * (1 + 2 * gamma) + (8 * gamma - 1) * squares + 1e-35
