"""Degrees of freedom, measured as Σ Cov(ŷᵢ, yᵢ) / σ² over new targets at fixed x."""

from dataclasses import dataclass, replace

import numpy as np

from knnstudio.data.truths import Surface
from knnstudio.engine.arrays import Array
from knnstudio.engine.neighbours import Neighbours
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import Sample
from knnstudio.engine.validation import baselines
from knnstudio.engine.validation.scores import Estimate
from knnstudio.labs.monte_carlo import Requests, averaged, ks_up_to, largest_k, paced
from knnstudio.labs.obstacles import k_above_rows, without_rows
from knnstudio.labs.smoother import Smoother
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.study import Study

# Beyond this many rows, kNN's covariances are summed over a sample of them and scaled up.
MOST_WATCHED = 400
# Fewer still where ties make the lists of neighbours as long as the data.
LEAST_WATCHED, MOST_NEIGHBOURS = 4, 2_000_000


def obstacle(study: Study) -> Advice | None:
    return without_rows(study, 2) or k_above_rows(study)


def requests(study: Study) -> Requests:
    split, most_k = DataSplit.of(study).without_folds(), largest_k(len(study.dataset), study.k)
    return {
        "freedom": (_on_training_rows, split, study.model, most_k, study.labs.freedom.sets, study.labs.seed)
    }


@dataclass(frozen=True, eq=False)
class Freedom:
    """The measured degrees of freedom of kNN, and of least squares unless that would take too long.

    own_weights (rows watched, len(ks)): the part that each row has in its own fit.
    targets (sets,), fits (sets, len(ks)): the first one's in each set. repeats_rows: some are at distance 0.
    """

    rows: int
    model: Params
    ks: Array
    knn: Estimate
    linear: Estimate | None
    coefficients: int | None
    own_weights: Array
    targets: Array
    fits: Array
    pure_noise: bool
    repeats_rows: bool

    @property
    def theory(self) -> Array:
        """The smoother's trace. For distinct rows, it is n / k under equal weights."""
        return self.rows * self.own_weights.mean(axis=0)

    def theory_fits(self, index: int) -> Array:
        """The row's fits, were they to follow its target by just its own weight."""
        slope = self.own_weights[0, index]
        return self.fits[:, index].mean() + slope * (self.targets - self.targets.mean())


def _on_training_rows(split: DataSplit, model: Params, most_k: int, sets: int, seed: int) -> Steps[Freedom]:
    training, surface = split_rows(split).training, split.truth if isinstance(split.truth, Surface) else None
    return degrees_of_freedom(training, surface, model, min(most_k, len(training)), sets, seed)


def degrees_of_freedom(
    sample: Sample, truth: Surface | None, model: Params, most_k: int, sets: int, seed: int
) -> Steps[Freedom]:
    """Both fits are linear in the targets, so without a noisy `truth`, pure noise measures the same."""
    random, ks, n = np.random.default_rng([seed, 2]), ks_up_to(most_k), len(sample)
    smoother = Smoother(sample, model)
    signal, noise = (truth.mean(sample.x), truth.noise) if truth and truth.noise else (np.zeros(n), 1.0)
    watched = random.permutation(n)[:MOST_WATCHED]
    probed = smoother.neighbours(sample.x[watched[:LEAST_WATCHED]], most_k)
    width = max(found.point.shape[1] for _, found in probed)
    watched = watched[: max(LEAST_WATCHED, MOST_NEIGHBOURS // width)]
    lists: list[tuple[Array, Neighbours, Array]] = []
    for rows, found in smoother.neighbours(sample.x[watched], most_k):
        lists.append((watched[rows], found, smoother.means(found, signal, ks)))
        yield Progress(0.0)
    own_weights = np.concatenate([smoother.own_weights(found, ks) for _, found, _ in lists])
    repeats_rows = any(f.count is not None or (f.distance[:, 1:2] == 0).any() for _, f, _ in lists)

    def line(targets: Array) -> baselines.Linear:
        return baselines.Linear(replace(sample, y=targets, classes=()))

    mean_line = line(signal) if baselines.affordable(sample) else None
    line_means = mean_line.predict(sample.x) if mean_line else signal
    covariances, fits, targets = np.zeros((sets, len(ks) + 1)), np.empty((sets, len(ks))), np.empty(sets)
    done = 0

    def work() -> Steps[None]:
        nonlocal done
        for index in range(sets):
            scores = random.standard_normal(n)
            y = signal + noise * scores
            for rows, found, means in lists:
                fitted = smoother.means(found, y, ks)
                covariances[index, :-1] += (
                    np.einsum("i,ik->k", scores[rows], fitted - means) * n / len(watched)
                )
                if found is lists[0][1]:
                    targets[index], fits[index] = y[rows[0]], fitted[0]
                yield Progress(index / sets)
            if mean_line:
                covariances[index, -1] = scores @ (line(y).predict(sample.x) - line_means)
            done += 1

    def summary() -> Freedom | None:
        if done < 2:
            return None
        measured = covariances[:done] / noise
        return Freedom(
            n,
            model,
            ks,
            averaged(measured[:, :-1]),
            averaged(measured[:, -1:]) if mean_line else None,
            mean_line.coefficient_count if mean_line else None,
            own_weights,
            targets[:done],
            fits[:done],
            not (truth and truth.noise),
            repeats_rows,
        )

    return (yield from paced(work(), summary))
