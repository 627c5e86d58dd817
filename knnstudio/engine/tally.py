"""From lists of neighbours to predictions, for every k in one pass."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from knnstudio.engine.arrays import Array, ranks
from knnstudio.engine.neighbours import TIE, Membership, Neighbours
from knnstudio.engine.voting import FittedVote, probabilities
from knnstudio.engine.weights import Weighting

# Up to this many classes, adding up each one's weight is quicker than any shortcut.
FEW_CLASSES = 3
# The greatest ratio of two powers of distance that one polynomial may hold without overflow.
MOST_DECADES = 400


@dataclass(frozen=True, eq=False)
class Prediction:
    """Predicted classes or means, of any shape, perhaps with probabilities on a last axis of classes."""

    value: Array
    probabilities: Array | None = None

    @classmethod
    def joined(cls, parts: list["Prediction"], axis: int) -> "Prediction":
        if len(parts) == 1:
            return parts[0]
        shares = [part.probabilities for part in parts if part.probabilities is not None]
        value = np.concatenate([part.value for part in parts], axis)
        return cls(value, np.concatenate(shares, axis) if shares else None)

    def __getitem__(self, index: Array | slice | tuple) -> "Prediction":
        return Prediction(
            self.value[index], None if self.probabilities is None else self.probabilities[index]
        )

    def __setitem__(self, index: Array, other: "Prediction") -> None:
        self.value[index] = other.value
        if self.probabilities is not None:
            self.probabilities[index] = other.probabilities


@dataclass(frozen=True, eq=False)
class Tally:
    """Weighted sums over the neighbourhoods of m queries, at each of several k.

    weights: (m, width) for all the rows at each listed point, or None for ones.
    series: for weights that depend on k, (coefficients, near (m, width), far (m, len(ks))). A weight is then
    multiplied by that polynomial in near × far.
    """

    members: Membership
    weights: Array | None
    series: tuple[Array, Array, Array] | None = None

    def take(self, queries: Array) -> "Tally":
        series = self.series and (self.series[0], self.series[1][queries], self.series[2][queries])
        return Tally(
            self.members.take(queries), None if self.weights is None else self.weights[queries], series
        )

    def sums(self, values: Array) -> Array:
        """(m, len(ks)) from values (m, width)."""
        term = values if self.weights is None else values * self.weights
        if self.series is None:
            return self.members.totals(term)
        coefficients, near, far = self.series
        sums, factor = coefficients[0] * self.members.totals(term), np.ones_like(far)
        for coefficient in coefficients[1:]:
            term, factor = term * near, factor * far
            sums += coefficient * factor * self.members.totals(term)
        return sums

    def total(self) -> Array:
        """The weight of each neighbourhood; broadcasts to (m, len(ks))."""
        if self.series is not None:
            return self.sums(np.ones_like(self.series[1]))
        return (
            self.members.ks.astype(float)[None] if self.weights is None else self.members.totals(self.weights)
        )

    def parts(self, shape: tuple[int, ...]) -> Array:
        """(m, width): each listed point's weight, in a tally of one k."""
        membership = np.broadcast_to(self.members.at_last_k(shape[1]), shape)
        return membership if self.weights is None else membership * self.weights

    def by_class(self, labels: Array, class_count: int) -> Array:
        """(classes, m, len(ks)): each class's weight. `labels` (m, width) is the class at each point."""
        if len(self.members.ks) == 1 and self.series is None and class_count > FEW_CLASSES:
            return class_totals(labels, class_count, self.parts(labels.shape)).T[:, :, None]
        return np.array([self.sums(labels == label) for label in range(class_count)])


def tallies(found: Neighbours, ks: Array, weighting: Weighting) -> list[Tally]:
    """Tallies that cover `ks` between them, in order: one if running sums can serve, or else one each."""
    members, count = Membership.of(found, ks), found.count

    def counted(weights: Array) -> Array:
        return weights if count is None else weights * count

    if not weighting.depends_on_k:
        return [Tally(members, count if weighting.is_uniform else counted(weighting.weigh(found.distance)))]
    bandwidth = members.bandwidths(found)
    if weighting.polynomial and len(ks) > weighting.polynomial[0]:
        degree, exponent = weighting.polynomial
        least, most = bandwidth.min(axis=1, keepdims=True), bandwidth.max(axis=1, keepdims=True)
        if (np.log10(most) - np.log10(least)).max() * degree * exponent < MOST_DECADES:
            unit = np.sqrt(least) * np.sqrt(most)
            near, far = (np.minimum(found.distance, most) / unit) ** exponent, (unit / bandwidth) ** exponent
            return [Tally(members, count, (_coefficients(weighting, degree, exponent), near, far))]
    shares = (np.minimum(found.distance, each[:, None]) / each[:, None] for each in bandwidth.T)
    return [Tally(members.at(i), counted(weighting.weigh(share))) for i, share in enumerate(shares)]


@cache
def _coefficients(weighting: Weighting, degree: int, exponent: int) -> Array:
    fit = np.polynomial.Chebyshev.interpolate(lambda s: weighting.weigh(s ** (1 / exponent)), degree, [0, 1])
    return fit.convert(kind=np.polynomial.Polynomial).coef


def predictions(
    found: Neighbours, targets: Array, ks: Array, weighting: Weighting, vote: FittedVote | None, shares: bool
) -> Prediction:
    """(m, len(ks)) means or, by the `vote`, classes; with `shares`, their probabilities too.

    `targets` (m, width) is the class, or the mean target, at each listed point.
    """

    def predict(lists: Neighbours, targets: Array) -> Prediction:
        each = tallies(lists, ks, weighting)
        if vote is None:
            return Prediction.joined([Prediction(t.sums(targets) / t.total()) for t in each], axis=1)
        return Prediction.joined([_classes(lists, t, targets, vote, shares) for t in each], axis=1)

    if found.untied:
        return predict(found, targets)
    # The rule for ties costs several times the plain one, so it is kept to the lists that need it.
    tied, width = found.has_ties(int(ks[-1])), ks[-1] + weighting.depends_on_k
    if not tied.any():
        return predict(found.as_untied(width), targets[:, :width])
    if tied.all():
        return predict(found, targets)
    plain = predict(found.take(~tied).as_untied(width), targets[~tied, :width])
    return Prediction.joined([plain, predict(found.take(tied), targets[tied])], axis=0)[ranks(tied)]


def class_totals(labels: Array, class_count: int, weights: Array | None = None) -> Array:
    """(m, classes): the weight, or the number, of each class in each row of `labels`."""
    cells = labels + class_count * np.arange(len(labels))[:, None]
    flat_weights = None if weights is None else weights.ravel()
    return np.bincount(cells.ravel(), flat_weights, len(labels) * class_count).reshape(-1, class_count)


def _classes(found: Neighbours, tally: Tally, labels: Array, vote: FittedVote, shares: bool) -> Prediction:
    classes = np.arange(len(vote.precedence), dtype=labels.dtype)
    if vote.is_plurality and len(classes) > FEW_CLASSES and not shares:
        if tally.weights is None and tally.series is None and tally.members.first is None:
            return Prediction(_running_leaders(labels, vote)[:, tally.members.ks - 1])
        return Prediction(_early_winners(found, tally, labels, vote))
    totals = tally.by_class(labels, len(classes))
    nearest = nearest_members(labels, found.distance, len(classes))[..., None] if vote.uses_nearest else None
    value = vote.winners(vote.leading(totals, classes), classes, nearest)
    return Prediction(value, np.moveaxis(probabilities(totals.clip(0)), 0, -1) if shares else None)


def nearest_members(labels: Array, distance: Array, class_count: int) -> Array:
    """(classes, m): the least distance of each class in each row of `labels`; infinite if it has none."""
    nearest = np.full(len(labels) * class_count, np.inf, distance.dtype)
    np.minimum.at(nearest, (labels + class_count * np.arange(len(labels))[:, None]).ravel(), distance.ravel())
    return nearest.reshape(-1, class_count).T


def _early_winners(found: Neighbours, tally: Tally, labels: Array, vote: FittedVote) -> Array:
    """A plurality's winners, at a cost that depends on how mixed the lists are and not on all the classes.

    Each query's classes are counted from the nearest on, until the uncounted weight can't change its result.
    """
    rank, queries = vote.precedence.astype(np.int32), np.arange(len(labels))
    uncounted = np.isfinite(found.distance)
    # The least key wins a tie. Its remainder is the class's rank.
    places = found.tie_spans[0] if vote.uses_nearest and not found.untied else np.arange(labels.shape[1])
    keys = np.broadcast_to(places * len(rank) * vote.uses_nearest, labels.shape).astype(np.int32)
    leader = np.empty((len(labels), len(tally.members.ks)), np.int32)
    left, most = tally.total(), None
    while len(queries):
        column = uncounted.argmax(axis=1)[:, None]
        label = np.take_along_axis(labels, column, axis=1)
        is_label, key = labels == label, keys[queries[:, None], column] + rank[label]
        votes = tally.sums(is_label)
        if most is None:
            leader[:], most = key, votes
        else:
            ahead = leader[queries]
            wins = (votes * (1 - TIE) > most) | ((key < ahead) & (votes >= most * (1 - TIE)))
            leader[queries], most = ahead + wins * (key - ahead), np.maximum(most, votes)
        left = left - votes
        open_ = np.flatnonzero((left >= most * (1 - 2 * TIE)).any(axis=1))
        queries, labels, left, most = queries[open_], labels[open_], left[open_], most[open_]
        uncounted, tally = uncounted[open_] & ~is_label[open_], tally.take(open_)
    return np.argsort(rank).astype(labels.dtype).take(leader % len(rank) if vote.uses_nearest else leader)


def _running_leaders(labels: Array, vote: FittedVote) -> Array:
    """(m, width): the class with most members up to each column, at one cost for any number of classes."""
    width, precedence = labels.shape[1], vote.precedence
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
    rank = column.take(first + rows) if vote.uses_nearest else precedence.astype(columns.dtype).take(label)
    standing = np.empty_like(members)
    standing.put(column + rows, (columns - first) << bits | low - rank)
    leading = low - (np.maximum.accumulate(standing, axis=1) & low)
    if vote.uses_nearest:
        return labels.take(leading + rows)
    return np.argsort(precedence).astype(labels.dtype).take(leading)
