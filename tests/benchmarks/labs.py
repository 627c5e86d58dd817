"""The labs: bias and variance against a scikit-learn loop, and how soon each lab shows and finishes."""

import time

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

from knnstudio.data.generators import default_recipe, generate, truth_of
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.gui.application import application
from knnstudio.labs.bias.simulation import Experiment, tradeoff, typical_points
from knnstudio.study.settings import with_settings
from knnstudio.study.study import Study
from tests.benchmarks.timing import Case, best_of, private_settings
from tests.gui.driver import Driver, wait_until

SETS, LARGEST_K = 200, 100
FIRST_PICTURE, FINISHED = 0.25, 2.0
ROUNDS = 3
LABS = {
    "By hand": ("hand", "mixture", {}),
    "Bias and variance, mixture": ("bias", "mixture", {}),
    "Bias and variance, sine": ("bias", "sine", {}),
    "Degrees of freedom": ("freedom", "mixture", {}),
    "More data": ("growth", "mixture", {}),
    "Cross-validation, splits": ("folds", "mixture", {}),
    "Cross-validation, shuffles": ("folds", "mixture", {"view": "shuffles"}),
    "Dimensions, the cube": ("curse", "mixture", {"view": "cube"}),
    "Dimensions, neighbourhoods": ("curse", "mixture", {"view": "edges"}),
    "Dimensions, the manifold": ("curse", "mixture", {"view": "manifold"}),
    "Dimensions, distances": ("curse", "mixture", {"view": "distances"}),
    "Dimensions, test error": ("curse", "mixture", {"view": "errors"}),
    "kd-tree": ("kdtree", "mixture", {}),
    "Search cost": ("cost", "mixture", {}),
    "Double descent": ("descent", "mixture", {}),
}


def cases():
    yield _against_a_loop()
    private_settings()
    application()
    for name, lab in LABS.items():
        first, finished = np.min([_open(*lab) for _ in range(ROUNDS)], axis=0).tolist()
        yield Case(f"{name}: first picture", first, "allowance", FIRST_PICTURE, within=1)
        yield Case(f"{name}: finished", finished, "allowance", FINISHED, within=1)


def _against_a_loop():
    experiment = Experiment(default_recipe("sine"), Params(), SETS, False, 0)
    x = typical_points(truth_of(experiment.recipe), experiment.random(1))
    samples = [sample for sample, _ in experiment.training_sets()]
    fits = np.empty((SETS, LARGEST_K, len(x)))

    def loop():
        for index, sample in enumerate(samples):
            for k in range(1, LARGEST_K + 1):
                fits[index, k - 1] = KNeighborsRegressor(k).fit(sample.x, sample.y).predict(x)

    theirs, ours = best_of(loop, 2, 30), best_of(lambda: drain(tradeoff(experiment, LARGEST_K)))
    variance = fits.var(axis=0, ddof=1).mean(axis=1)
    np.testing.assert_allclose(drain(tradeoff(experiment, LARGEST_K)).variance, variance)
    work = f"Bias and variance, {SETS} training sets × {LARGEST_K} values of k"
    return Case(work, ours, "scikit-learn loop", theirs, faster=50)


def _open(key, generator, settings):
    """Seconds from choosing the lab in a new window until a result is painted, and until all are."""
    app = Driver(with_settings(Study.of(generate(default_recipe(generator))), {"labs": {key: settings}}))
    started = time.perf_counter()
    app.document.look(page=key)
    page, seconds = app.window.tabs.page, []
    for reached in (lambda: any(plot.figure for plot in page.shown_plots), lambda: not page.busy):
        wait_until(reached)
        page.repaint()
        seconds.append(time.perf_counter() - started)
    assert all(plot.figure for plot in page.shown_plots) and app.close()
    return seconds
