"""From neighbour lists to predictions, for every k in one pass."""

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.neighbours import Neighbours, Places
from knnstudio.engine.params import TIE, Params, Vote

# Up to this many classes, counting them one at a time is quicker than sorting each list.
FEW_CLASSES = 4


def means(neighbours: Neighbours, targets: Array, ks: Array, model: Params) -> Array:
    """(m, len(ks)) weighted means. `targets` (m, width) is the mean target at each listed point."""
    places = Places.of(neighbours, ks)
    weights = neighbours.weights(model.weights)
    if weights is None:
        return places.totals(targets) / ks
    return places.totals(targets * weights) / places.totals(weights)


def winners(neighbours: Neighbours, labels: Array, ks: Array, model: Params, precedence: Array) -> Array:
    """(m, len(ks)) winning classes. `labels` (m, width) is the class at each listed point.

    Each query's classes are counted one at a time, in the order that settles ties, so a later class
    wins only with more weight. A query drops out once the uncounted weight can't change its result,
    which makes the cost depend on how mixed the neighbourhoods are and not on the number of classes.
    """
    places = Places.of(neighbours, ks)
    weights = neighbours.weights(model.weights)
    if weights is None and places.first is None and len(precedence) > FEW_CLASSES:
        return _running_leaders(labels, model, precedence)[:, ks - 1]
    uncounted = ks.astype(float)[None] if weights is None else places.totals(weights)
    margin = TIE * uncounted
    order = _counting_order(neighbours, places, labels, model, precedence)
    counted = np.iinfo(order.dtype).max

    result = np.empty((len(labels), len(ks)), labels.dtype)
    queries = np.arange(len(labels))
    to_beat: Array | None = None
    while True:
        label = np.take_along_axis(labels, order.argmin(axis=1)[:, None], axis=1)
        is_label = labels == label
        votes = places.totals(is_label if weights is None else weights * is_label)
        uncounted = uncounted - votes
        if to_beat is None:
            result[:] = label
            to_beat = votes + margin
        else:
            result[queries] = np.where(votes > to_beat, label, result[queries])
            to_beat = np.maximum(to_beat, votes + margin)
        open_ = np.flatnonzero((uncounted > to_beat).any(axis=1))
        if not len(open_):
            return result
        queries, labels, uncounted, to_beat = queries[open_], labels[open_], uncounted[open_], to_beat[open_]
        order = np.where(is_label[open_], counted, order[open_])
        places = places.take(open_)
        if weights is not None:
            weights, margin = weights[open_], margin[open_]


def _running_leaders(labels: Array, model: Params, precedence: Array) -> Array:
    """(m, width): the class with most members up to each column, at one cost for any number of classes."""
    width = labels.shape[1]
    bits = max(width, len(precedence)).bit_length()
    low = (1 << bits) - 1
    columns: Array = np.arange(width, dtype=np.int32 if bits < 16 else np.int64)
    # Sorted by class and then by column, a member's place in its run is its class's count so far.
    members = np.sort(labels.astype(columns.dtype) << bits | columns, axis=1)
    label, column = members >> bits, members & low
    opens = np.ones(labels.shape, bool)
    np.not_equal(label[:, 1:], label[:, :-1], out=opens[:, 1:])
    first = np.maximum.accumulate(columns * opens, axis=1)
    rows = width * np.arange(len(labels))[:, None]
    by_name = model.vote_ties is Vote.FIRST
    rank = precedence.take(label) if by_name else column.take(first + rows)
    standing = np.empty_like(members)
    standing.put(column + rows, (columns - first) << bits | low - rank)
    leading = low - (np.maximum.accumulate(standing, axis=1) & low)
    return (
        np.argsort(precedence).astype(labels.dtype).take(leading) if by_name else labels.take(leading + rows)
    )


def shares_of_weight(neighbours: Neighbours, k: int, model: Params) -> Array:
    """(m, width): each listed point's part in the prediction; each list sums to 1."""
    shares = Places.of(neighbours, np.array([k])).membership(neighbours.distance.shape[1])
    weights = neighbours.weights(model.weights)
    shares = np.broadcast_to(shares, neighbours.distance.shape) if weights is None else shares * weights
    return shares / shares.sum(axis=1, keepdims=True)


def class_totals(labels: Array, class_count: int, weights: Array | None = None) -> Array:
    """(m, classes): the weight, or the number, of each class in each row of `labels`."""
    cells = labels + class_count * np.arange(len(labels))[:, None]
    flat_weights = None if weights is None else weights.ravel()
    return np.bincount(cells.ravel(), flat_weights, len(labels) * class_count).reshape(-1, class_count)


def probabilities(totals: Array) -> Array:
    """The classes' shares of `totals` (..., classes). Dividing last keeps them within [0, 1]."""
    return totals / totals.sum(axis=-1, keepdims=True)


def _counting_order(
    neighbours: Neighbours, places: Places, labels: Array, model: Params, precedence: Array
) -> Array:
    """(m, width) keys; the class with a query's least key wins its ties."""
    if model.vote_ties is Vote.FIRST:
        return precedence.astype(np.int32).take(labels)
    if places.first is None:
        return np.broadcast_to(np.arange(labels.shape[1], dtype=np.int32), labels.shape)
    return neighbours.tie_spans[0] * len(precedence) + precedence.take(labels)
