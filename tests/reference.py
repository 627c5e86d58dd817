"""The rules of docs/methods.md, read as plainly as possible: one query at a time, in loops."""

import numpy as np
from scipy.ndimage import gaussian_filter

from knnstudio.engine.params import Metric, Scaling, Vote, Weighting
from knnstudio.engine.sample import sorted_names
from knnstudio.engine.search import tangent


def distances(training, categorical, query, model):
    x = training.copy()
    query = query.copy()
    for column in range(x.shape[1]):
        known = x[~np.isnan(x[:, column]), column]
        median = np.median(known) if len(known) else 0.0
        x[np.isnan(x[:, column]), column] = median
        if np.isnan(query[column]):
            query[column] = median
    if model.metric is Metric.HAMMING:
        return (x != query).sum(axis=1).astype(float)
    if model.metric is Metric.TANGENT:
        return tangent_distances(x, query)
    varies = x.max(axis=0) > x.min(axis=0)
    if model.metric is Metric.MAHALANOBIS:
        if not varies.any():
            return np.zeros(len(x))
        z = (x - query)[:, varies] / x[:, varies].std(axis=0)
        correlation = np.atleast_2d(np.corrcoef(x[:, varies].T)) + 1e-6 * np.eye(varies.sum())
        return np.linalg.norm(np.linalg.solve(np.linalg.cholesky(correlation), z.T), axis=0)
    differences = np.abs(x - query)
    for column in range(x.shape[1]):
        if categorical[column]:
            differences[:, column] = differences[:, column] != 0
        elif model.scaling is not Scaling.NONE:
            spread = x[:, column].std() if model.scaling is Scaling.STANDARD else np.ptp(x[:, column])
            differences[:, column] = differences[:, column] / spread if varies[column] else 0
    return np.linalg.norm(differences, ord=model.power, axis=1)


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
    if model.weights is Weighting.DISTANCE:
        weight = 1.0 * (distance == 0) if (distance == 0).any() else weight / distance
    return weight / weight.sum()


def vote(distance, y, classes, k, model):
    weight = weights(distance, k, model)
    if not classes:
        return weight @ y
    votes = [weight[y == label].sum() for label in range(len(classes))]
    leaders = [label for label, total in enumerate(votes) if total >= max(votes) - 1e-9]
    if model.vote_ties is Vote.NEAREST:
        nearest = {label: distance[y == label].min() for label in leaders}
        leaders = [label for label in leaders if nearest[label] <= min(nearest.values()) * (1 + 1e-9)]
    return classes.index(sorted_names(classes[label] for label in leaders)[0])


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
