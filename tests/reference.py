"""The rules of docs/methods.md, read as plainly as possible: one query at a time, in loops."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.stats import rankdata

from knnstudio.engine.sample import sorted_names
from knnstudio.engine.search import tangent


def spread_by(spread):
    """A scaling that shifts and stretches. A constant column becomes 0."""

    def scale(column, values):
        origin, size = spread(column)
        offsets = np.where(np.isclose(values, origin, rtol=1e-14, atol=0), 0, values - origin)
        return offsets / size if np.ptp(column) else 0 * values

    return scale


def ranks(column, values):
    order = np.argsort(column)
    return np.interp(values, column[order], rankdata(column)[order] - 1) / max(len(column) - 1, 1)


# Each takes a training column, and values of that column.
SCALINGS = {
    "none": lambda column, values: values,
    "standard": spread_by(lambda column: (column.mean(), column.std())),
    "minmax": spread_by(lambda column: (column.min(), np.ptp(column))),
    "rank": ranks,
}


def scaled(x, rows, model):
    scale = SCALINGS[model.scaling.name]
    return np.column_stack([scale(column, values) for column, values in zip(x.T, rows.T, strict=True)])


def minkowski(power):
    def measure(x, categorical, query, model):
        differences = np.where(categorical, x != query, scaled(x, x, model) - scaled(x, query[None], model))
        return np.linalg.norm(differences, ord=power or model.p, axis=1)

    return measure


def mahalanobis(x, categorical, query, model):
    varies = x.max(axis=0) > x.min(axis=0)
    if not varies.any():
        return np.zeros(len(x))
    z = (x - query)[:, varies] / x[:, varies].std(axis=0)
    correlation = np.atleast_2d(np.corrcoef(x[:, varies].T)) + 1e-6 * np.eye(varies.sum())
    return np.linalg.norm(np.linalg.solve(np.linalg.cholesky(correlation), z.T), axis=0)


def cosine(x, categorical, query, model):
    def between(u, v):
        if not (u.any() and v.any()):
            return float(u.any() or v.any())
        distance = ((u / np.linalg.norm(u) - v / np.linalg.norm(v)) ** 2).sum() / 2  # 1 − cos, more exactly
        return distance if distance > 1e-24 else 0.0

    asked = scaled(x, query[None], model)[0]
    return np.array([between(row, asked) for row in scaled(x, x, model)])


# Each takes the training rows, which columns are categorical, one query and the parameters.
METRICS = {
    "euclidean": minkowski(2),
    "manhattan": minkowski(1),
    "chebyshev": minkowski(np.inf),
    "minkowski": minkowski(None),
    "mahalanobis": mahalanobis,
    "cosine": cosine,
    "hamming": lambda x, categorical, query, model: (x != query).sum(axis=1).astype(float),
    "tangent": lambda x, categorical, query, model: tangent_distances(x, query),
}
# Each takes the neighbours' distances, and the bandwidth.
WEIGHTINGS = {
    "uniform": lambda d, h: 1.0,
    "distance": lambda d, h: 1.0 * (d == 0) if (d == 0).any() else 1 / d,
    "triangular": lambda d, h: 1 - d / h,
    "gaussian": lambda d, h: np.exp(-(d**2) / (2 * (h / 2) ** 2)),
}
# Each takes a class's place in sorted order, its weight, its nearest member and its share of the rows.
# The class with the greatest first number wins; on a tie the second decides, and so on.
VOTES = {
    "first": lambda place, weight, nearest, share: (weight, -place),
    "nearest": lambda place, weight, nearest, share: (weight, -nearest, -place),
}


def distances(training, categorical, query, model):
    x = training.copy()
    query = query.copy()
    for column in range(x.shape[1]):
        known = x[~np.isnan(x[:, column]), column]
        median = np.median(known) if len(known) else 0.0
        x[np.isnan(x[:, column]), column] = median
        if np.isnan(query[column]):
            query[column] = median
    return METRICS[model.metric.name](x, categorical, query, model)


def blurred(image):
    side = round(len(image) ** 0.5)
    return gaussian_filter(image.reshape(side, side), side / 24, mode="nearest")


def tangent_vectors(image):
    """(pixels, 7) for a blurred square image."""
    side = len(image)
    down, across = (slope[1:-1, 1:-1] for slope in np.gradient(np.pad(image, 1, "edge")))
    y, x = (np.mgrid[:side, :side] - (side - 1) / 2) / (side / 4)
    thickness = np.hypot(across, down)
    turn, scale = y * across - x * down, x * across + y * down
    shears = x * across - y * down, y * across + x * down
    vectors = np.column_stack([v.ravel() for v in (across, down, turn, scale, *shears, thickness)])
    return vectors / (np.linalg.norm(thickness) or 1)


def between_planes(first, second):
    moves = np.vstack([np.hstack([tangent_vectors(first), tangent_vectors(second)]), 0.003**0.5 * np.eye(14)])
    gap = np.append(first - second, np.zeros(14))
    return np.linalg.norm(gap - moves @ np.linalg.lstsq(moves, gap)[0])


def tangent_distances(x, query):
    images, asked = [blurred(row) for row in x], blurred(query)
    distance = np.array([np.linalg.norm(image - asked) for image in images])
    reach = np.sort(distance[distance > 0])[: tangent.SHORTLIST].max(initial=0)
    for row in np.flatnonzero(distance <= reach * (1 + 1e-9)):
        distance[row] = between_planes(images[row], asked)
    return distance


def weights(distance, k, model):
    kth = np.sort(distance)[k - 1]
    tied = np.abs(distance - kth) <= 1e-9 * kth
    nearer = (distance < kth) & ~tied
    weight = nearer + tied * (k - nearer.sum()) / tied.sum()
    inside = weight > 0
    bandwidth = distance[~inside].min() if not inside.all() else kth * (k + 1) / k or 1.0
    weight[inside] *= WEIGHTINGS[model.weights.name](distance[inside], bandwidth)
    return weight / weight.sum()


def vote(distance, y, classes, k, model):
    weight = weights(distance, k, model)
    if not classes:
        return weight @ y
    rule, standings = VOTES[model.vote_ties.name], {}
    for place, name in enumerate(sorted_names(classes)):
        if (own := y == classes.index(name)).any():
            standings[classes.index(name)] = rule(place, weight[own].sum(), distance[own].min(), own.mean())
    while len(standings) > 1:
        best = max(each[0] for each in standings.values())
        standings = {
            label: each[1:] for label, each in standings.items() if each[0] >= best - 1e-9 * abs(best)
        }
    return next(iter(standings))


def predict(sample, queries, ks, model):
    """(queries, ks)."""
    rows = (distances(sample.x, sample.categorical, query, model) for query in queries)
    return np.array([[vote(row, sample.y, sample.classes, k, model) for k in ks] for row in rows])


def left_out(sample, ks, model):
    predicted = []
    for row, query in enumerate(sample.x):
        others = np.arange(len(sample)) != row
        distance = distances(sample.x, sample.categorical, query, model)[others]
        predicted.append([vote(distance, sample.y[others], sample.classes, k, model) for k in ks])
    return np.array(predicted)
