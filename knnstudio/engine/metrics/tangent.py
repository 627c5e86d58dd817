"""The distance between two images' tangent planes (Simard, LeCun and Denker 1993).

An image's plane holds its small shifts, turns, scalings, shears and changes of stroke thickness.
The settings were chosen by leave-one-out on training rows; docs/digits.md has the method.
"""

import math
from functools import cache

import numpy as np

from knnstudio.engine.arrays import BLOCK_CELLS, Array, blocks
from knnstudio.engine.errors import InputError
from knnstudio.engine.metrics.fitted import FittedMetric

DIRECTIONS = 7
LEAST_SIDE = 3
# The Gaussian's standard deviation, as a share of the image's side.
BLUR = 1 / 24
# The price of moving within a plane. It also keeps parallel and degenerate planes solvable.
STIFFNESS = 0.003
# Products of about this many terms stay in cache.
PRODUCT_TERMS = 400_000


def square_side(pixels: int) -> int:
    """The side of a square image of this many pixels, or 0."""
    side = math.isqrt(pixels)
    return side if side >= LEAST_SIDE and side**2 == pixels else 0


def require_square(pixels: int) -> None:
    if not square_side(pixels):
        raise InputError(
            "The tangent distance needs the pixels of a square image, such as 64 or 256 features, "
            f"but the model has {pixels:,}. Use all the pixels and nothing else, or choose another distance."
        )


def blurred(x: Array) -> Array:
    """(m, p) images, smoothed so that they have gradients. Equal images stay exactly equal."""
    from scipy.ndimage import gaussian_filter

    side = square_side(x.shape[1])
    images = x.reshape(-1, side, side)
    return gaussian_filter(images, BLUR * side, mode="nearest", axes=(1, 2)).reshape(x.shape)


def tangent_vectors(x: Array) -> tuple[Array, Array]:
    """(m, 7, p) for blurred images (m, p), and (m,) the factors that gave their gradients length 1."""
    side = square_side(x.shape[1])
    images = x.reshape(-1, side, side)
    gradient = np.stack([images @ _derivative(side).T, _derivative(side) @ images], axis=1)
    length = np.sqrt(np.einsum("maij,maij->m", gradient, gradient))
    factor = np.divide(1.0, length, out=np.zeros_like(length), where=length > 0)
    gradient *= factor[:, None, None, None]
    vectors = np.empty((len(x), DIRECTIONS, side, side))
    np.einsum("taij,maij->mtij", _flows(side), gradient, out=vectors[:, :-1])
    np.sqrt(np.einsum("maij,maij->mij", gradient, gradient), out=vectors[:, -1])
    return vectors.reshape(len(x), DIRECTIONS, -1), factor


class TangentDistance(FittedMetric):
    """The tangent distance, which has a search of its own. It breaks the triangle inequality."""


class Planes:
    """The tangent planes of blurred images (n, p), each worked out when it is first needed.

    Six of an image's tangent vectors are linear in the image. So they are never stored: their adjoints
    are applied to the query instead, which takes a quarter of the memory and of its traffic.
    """

    def __init__(self, images: Array) -> None:
        count = len(images)
        self._images = images
        self._known = np.zeros(count, bool)
        self._thickness = np.empty(images.shape)
        self._factor = np.empty(count)
        self._gram = np.empty((count, DIRECTIONS, DIRECTIONS))
        self._along = np.empty((count, DIRECTIONS))

    def distances(self, queries: Array, points: Array, euclidean: Array) -> Array:
        """(m, width): from blurred `queries` (m, p) to these `points`, which are `euclidean` away."""
        self._learn(points)
        vectors, _ = tangent_vectors(queries)
        # In this basis, the query's best move along each vector is independent of the others.
        basis = np.linalg.inv(np.linalg.cholesky(_stiff_gram(vectors))) @ vectors
        products = np.empty((*points.shape, DIRECTIONS + 1, DIRECTIONS + 1))
        for part in blocks(len(queries), points.shape[1] * queries.shape[1], 2 * BLOCK_CELLS):
            own = np.concatenate([basis[part], queries[part, None]], axis=1)
            self._multiply(own, points[part], products[part])
        products[:, :, -1, :-1] -= np.einsum("mtp,mp->mt", basis, queries)[:, None]

        # The Gram matrix of the point's vectors and the gap, less what the query's plane accounts for.
        shared = products[..., :-1]
        gram = -(shared @ np.ascontiguousarray(shared.swapaxes(2, 3)))
        gram[:, :, :-1, :-1] += self._gram[points]
        gram[:, :, :-1, -1] += self._along[points] - products[:, :, :-1, -1]
        gram[:, :, -1, -1] += euclidean**2
        return np.sqrt(_last_pivot(gram).clip(0))

    def _multiply(self, own: Array, points: Array, out: Array) -> None:
        """out[m, w, i, j]: point w's vector i times query m's vector j; the last of each is the image."""
        adjoints, own = _adjoints(own).swapaxes(2, 3), own.swapaxes(1, 2)
        for part in blocks(points.shape[1], own[0].size, PRODUCT_TERMS):
            some = points[:, part]
            images = self._images.take(some, axis=0)
            linear = (images[:, None] @ adjoints).swapaxes(1, 2)
            np.multiply(linear, self._factor[some][:, :, None, None], out=out[:, part, :-2])
            out[:, part, -2] = self._thickness.take(some, axis=0) @ own
            out[:, part, -1] = images @ own

    def _learn(self, points: Array) -> None:
        new = np.unique(points[~self._known[points]])
        for part in blocks(len(new), DIRECTIONS * self._images.shape[1]):
            rows = new[part]
            images = self._images[rows]
            vectors, self._factor[rows] = tangent_vectors(images)
            self._thickness[rows] = vectors[:, -1]
            self._gram[rows] = _stiff_gram(vectors)
            self._along[rows] = np.einsum("mtp,mp->mt", vectors, images)
            self._known[rows] = True  # last, since another thread may be asking


def _stiff_gram(vectors: Array) -> Array:
    return vectors @ vectors.swapaxes(1, 2) + STIFFNESS * np.eye(DIRECTIONS)


def _adjoints(own: Array) -> Array:
    """(m, 6, v, p): an image times these is its linear tangent vectors times `own` (m, v, p)."""
    side = square_side(own.shape[2])
    images, flows = own.reshape(len(own), 1, -1, side, side), _flows(side)[:, :, None]
    adjoints = (images * flows[:, 0]) @ _derivative(side)
    adjoints += _derivative(side).T @ (images * flows[:, 1])
    return adjoints.reshape(len(own), -1, *own.shape[1:])


def _last_pivot(gram: Array) -> Array:
    """The least squares residual in each Gram matrix (..., d, d), read from its upper triangle.

    Eliminating in all matrices at once is several times quicker than LAPACK on each.
    """
    size = gram.shape[-1]
    entries = np.ascontiguousarray(gram.reshape(-1, size * size).T).reshape(size, size, -1)
    for pivot in range(size - 1):
        ratios = entries[pivot, pivot + 1 :] / entries[pivot, pivot]
        for row, ratio in enumerate(ratios, pivot + 1):
            entries[row, row:] -= ratio * entries[pivot, row:]
    return entries[-1, -1].reshape(gram.shape[:-2])


@cache
def _derivative(side: int) -> Array:
    """(side, side): central differences, with the edge pixels repeated."""
    padded = np.pad(np.eye(side), ((1, 1), (0, 0)), "edge")
    return (padded[2:] - padded[:-2]) / 2


@cache
def _flows(side: int) -> Array:
    """(6, 2, side, side): how far each transformation moves each pixel, across and down."""
    down, across = (np.indices((side, side)) - (side - 1) / 2) / (side / 4)
    one, zero = np.ones_like(down), np.zeros_like(down)
    return np.array(
        [(one, zero), (zero, one), (down, -across), (across, down), (across, -down), (down, across)]
    )
