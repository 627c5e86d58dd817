"""What the labs' tests share."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from knnstudio.data.generators import default_recipe, truth_of
from knnstudio.engine.estimator import Knn
from knnstudio.engine.progress import drain
from knnstudio.labs.monte_carlo import sample_of

# Seeded comparisons allow this many standard errors.
ERRORS = 4


def recipe_of(generator, **changes):
    return replace(default_recipe(generator), **changes)


def requests_of(lab, study):
    return import_module(f"knnstudio.labs.{lab}.simulation").requests(study)


def results(requests):
    return {name: drain(analysis(*arguments)) for name, (analysis, *arguments) in requests.items()}


def mean_and_error(values):
    return np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(len(values))


def plain_test_errors(recipe, model, k, repeats, brier=False):
    """Fit the engine's model and score it on fresh labelled rows, using none of the labs' shortcuts."""
    truth, random, errors = truth_of(recipe), np.random.default_rng(99), []
    for _ in range(repeats):
        knn = Knn(sample_of(truth, *truth.draw(recipe.n, random)), model)
        x, y = truth.draw(1000, random)
        found = drain(knn.predict(x, k, probabilities=brier))
        if not truth.class_count:
            errors.append(np.mean((found.value - y) ** 2))
        elif brier:
            squares = ((found.probabilities - np.eye(truth.class_count)[y]) ** 2).sum(axis=1)
            errors.append(squares.mean() / (2 if truth.class_count == 2 else 1))
        else:
            errors.append(np.mean(found.value != y))
    return errors
