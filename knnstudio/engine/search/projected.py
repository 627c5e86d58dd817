"""Shortlists for the one nearest point among many columns."""

import numpy as np

from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.metrics.fitted import FittedMetric
from knnstudio.engine.parallel import for_each
from knnstudio.engine.search.brute import Brute
from knnstudio.engine.search.float32 import (
    gamma_of,
    limit_beside,
    make_left,
    overflowing,
    product_limit,
    products,
    with_squares,
    within,
)

# The principal directions that stand in for many columns.
LEADING = 63


class Projected(Brute):
    """The one nearest point, by the Euclidean distance on the leading principal directions.

    A projection only brings points nearer. So the true distance to the nearest of them bounds the search.
    The few points within that bound are then measured on all the columns.
    """

    def __init__(self, space: FittedMetric, points: Array) -> None:
        super().__init__(space, points)
        self._points = points
        some = self._coordinates[:: max(1, len(points) // (6 * LEADING)), :-1]
        some = some - some.mean(axis=0)
        # Any basis that lengthens nothing is correct, and one step of the power method gives a good one.
        rough = (some.T @ (some @ some[:: len(some) // LEADING][:LEADING].T)).astype(float)
        squares, turn = np.linalg.eigh(np.einsum("pi,pj->ij", rough, rough))
        self._basis = (rough @ turn / np.sqrt(squares + 1e-7 * squares[-1] + 1e-100)).astype(np.float32)
        self._projected = np.empty((len(points), LEADING + 1), np.float32)
        self.pays = True

        def project(part: slice) -> None:
            self._projected[part] = with_squares(self._coordinates[part, :-1] @ self._basis)

        for_each(project, list(blocks(*points.shape)))

    @staticmethod
    def suits(space: FittedMetric, points: int, queries: int, k: int) -> bool:
        plain = space.power == 2 and not space.nominal.any()
        return plain and k == 1 and len(space.nominal) >= 3 * LEADING and points >= 1000 and queries >= 250

    @overflowing
    def _candidates(self, queries: Array, k: int) -> Array:
        if not self.pays:
            return super()._candidates(queries, k)
        whole, rounding = with_squares(self._space.coordinates(queries), self._unit), self._rounding(queries)
        flat = self._by_projection(queries, whole, rounding)
        if len(flat) > len(queries) * self._size / 100:
            self.pays = False  # these data vary in too many directions
            return super()._candidates(queries, k)
        query, point = np.divmod(flat, self._size)
        squares, measured = make_left(whole), np.empty(len(flat), np.float32)
        for part in blocks(len(flat), whole.shape[1]):
            measured[part] = np.vecdot(
                whole.take(query[part], axis=0), self._coordinates.take(point[part], axis=0)
            )
        least = np.minimum.reduceat(measured, np.searchsorted(query, np.arange(len(queries))))
        limit = limit_beside(least, squares, rounding, gamma_of(queries.shape[1]))
        return flat[within(measured, limit[query])]

    def _by_projection(self, queries: Array, whole: Array, rounding: Array) -> Array:
        measured, squares = products(with_squares(whole[:, :-1] @ self._basis), self._projected)
        reach = self._space.lengths(self._points[measured.argmin(axis=1)] - queries) / self._unit
        # Projecting moves a row by less than γ·√directions times its length.
        lengths = 2 * np.sqrt(whole[:, -1].astype(float)) + reach
        reach += rounding + 2 * gamma_of(queries.shape[1]) * LEADING**0.5 * lengths
        return within(measured, product_limit(reach, squares, gamma_of(LEADING))[:, None])
