"""Reducing a slice through many features to a model of three columns, which maps far faster."""

from dataclasses import replace

import numpy as np

from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.plane import Plane
from knnstudio.engine.metrics.fitted import Norm, norm
from knnstudio.engine.scaling import Warp


def reduced(knn: Knn, plane: Plane) -> tuple[Knn, Plane]:
    """A model and a plane that predict as these do, from at most three columns where that is possible.

    What lies off the plane is equally far from all of it, so it becomes one residual coordinate.
    """
    if knn.params.metric.needs_images:
        raise InputError(
            f"There is no map under the {knn.params.metric} distance: every pixel would need a slow search "
            "of its own. Click a point for its neighbours, or see them as pictures under Labs, Digits."
        )
    metric, moving = knn.metric, (plane.axes[0] != 0) | (plane.axes[1] != 0)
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
        within = offsets @ basis
        x = np.column_stack([within, norm(offsets - within @ basis.T, 2)])
        small = replace(Norm.euclidean(x), resolution=metric.resolution, half_squared=metric.half_squared)
        flat = Plane(np.zeros(3), np.pad(sheared.T, ((0, 0), (0, 1))))
    else:
        return knn, plane
    return Knn(replace(knn.sample, x=x, categorical=small.nominal), knn.params, small), flat
