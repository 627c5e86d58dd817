"""Reducing a slice through many features to a model of three or four columns, which maps far faster."""

from dataclasses import replace

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.plane import Plane
from knnstudio.engine.metrics.fitted import Directions, Norm, norm
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaler, Unscaled, Warp


def reduced(knn: Knn, plane: Plane) -> tuple[Knn, Plane]:
    """A model and a plane that predict as these do, from a few columns where that is possible.

    What lies off the plane is equally far from all of it, so it becomes one residual coordinate.
    """
    if knn.params.metric.needs_images:
        raise InputError(
            f"There is no map under the {knn.params.metric} distance: every pixel would need a slow search "
            "of its own. Click a point for its neighbours, or see them as pictures under Labs, Digits."
        )
    metric, moving = knn.metric, (plane.axes[0] != 0) | (plane.axes[1] != 0)
    if isinstance(metric.embedding, Directions) and not metric.embedding.scaler.warp and len(moving) > 4:
        return _by_directions(knn, plane, metric.embedding.scaler)
    if not isinstance(metric, Norm) or not isinstance(warp := metric.embedding, Warp | None):
        return knn, plane
    if len(moving) <= 2 and not metric.nominal[~moving].any():
        return knn, plane
    if metric.whitening is None and moving.sum() <= 2:
        offsets = np.where(moving, 0.0, metric.points - metric.embed(plane.origin[None]))
        x = np.column_stack([metric.training[:, moving], metric.lengths(offsets)])
        warp = warp and Warp([*(warp.knots[column] for column in np.flatnonzero(moving)), None])
        nominal, scale = np.append(metric.nominal[moving], False), np.append(metric.scale[moving], 1)
        small = replace(metric, training=x, nominal=nominal, scale=scale, embedding=warp)
        levels = tuple((int(moving[:column].sum()), count) for column, count in plane.levels)
        axes = np.pad(plane.axes[:, moving], ((0, 0), (0, 1)))
        flat = Plane(np.append(plane.origin[moving], 0), axes, levels)
    elif metric.power == 2 and warp is None:
        offsets = metric.differences(metric.training - plane.origin)
        basis, sheared = np.linalg.qr(metric.differences(plane.axes.copy()).T)
        small = Norm.euclidean(x := _along(offsets, basis))
        flat = Plane(np.zeros(3), np.pad(sheared.T, ((0, 0), (0, 1))))
    else:
        return knn, plane
    return Knn(replace(knn.sample, x=x, categorical=small.nominal), knn.params, small), flat


def _by_directions(knn: Knn, plane: Plane, scaler: Scaler) -> tuple[Knn, Plane]:
    """The plane and the scaled origin span three dimensions, so that four columns keep every angle."""
    basis, spanned = np.linalg.qr(np.vstack([scaler(plane.origin), plane.axes * scaler.factor]).T)
    x, flat = _along(scaler(knn.metric.training), basis), np.pad(spanned.T, ((0, 0), (0, 1)))
    small = Norm.of_directions(x, Unscaled().fit(x))
    return Knn(Sample.numeric(x, knn.sample.y, knn.sample.classes), knn.params, small), Plane(
        flat[0], flat[1:]
    )


def _along(rows: Array, basis: Array) -> Array:
    """The rows' coordinates in an orthonormal basis, and the length of what is left."""
    within = rows @ basis
    return np.column_stack([within, norm(rows - within @ basis.T, 2)])
