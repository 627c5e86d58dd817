"""What each lab asks of the worker for a study: an analysis, and the least that it depends on."""

from dataclasses import replace
from typing import Any

from knnstudio.data.recipe import Recipe
from knnstudio.data.truths import Surface
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Steps
from knnstudio.labs import bias, cost, curse, descent, folds, freedom, growth
from knnstudio.labs.settings import BiasView, CurseView, FoldsView
from knnstudio.labs.simulation import geometric, largest_k
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.projection import CanvasSpec
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.lab_folds import one_split, shuffle_luck
from knnstudio.study.study import Study

# By the name of the result.
Requests = dict[str, tuple[Any, ...]]


def bias_requests(study: Study) -> Requests:
    recipe, own = _recipe(study), study.labs.bias
    experiment = bias.Experiment(recipe, study.model, own.sets, own.fixed_x, study.labs.seed)
    requests: Requests = {"spread": (bias.spread, experiment, study.k)}
    if own.view is BiasView.TRADEOFF:
        requests["tradeoff"] = bias.tradeoff, experiment, largest_k(recipe.n, study.k)
    return requests


def freedom_requests(study: Study) -> Requests:
    split, reach = DataSplit.of(study).without_folds(), largest_k(len(study.dataset), study.k)
    return {"freedom": (_freedom, split, study.model, reach, study.labs.freedom.sets, study.labs.seed)}


def growth_requests(study: Study) -> Requests:
    shared = replace(_recipe(study), n=0, sample=0), study.model, study.labs.growth, study.labs.seed
    return {"yardsticks": (growth.yardsticks, *shared), "fixed": (growth.fixed_k, *shared, study.k)}


def folds_requests(study: Study) -> Requests:
    split, own = DataSplit.of(study), study.labs.folds
    if own.view is FoldsView.SPLITS:
        return {"split": (one_split, split, CanvasSpec.of(study), study.k, own.split)}
    split = replace(split, splitting=folds.compared(split.splitting))
    return {"luck": (shuffle_luck, split, study.model, ValidationSetup.of(study).score, own.shuffles)}


def curse_requests(study: Study) -> Requests:
    own = study.labs.curse
    sweep = curse.Sweep(own.largest_p, own.repeats, study.labs.seed)
    if own.view is CurseView.EDGES:
        return {"edges": (curse.cube_edges, sweep)}
    if own.view is CurseView.DISTANCES:
        return {"distances": (curse.concentration, sweep, geometric(study.model))}
    recipe = replace(_recipe(study), sample=0)
    return {
        "knn": (curse.knn_errors, recipe, sweep, study.model, study.k),
        "linear": (curse.linear_errors, recipe, sweep),
    }


def cost_requests(study: Study) -> Requests:
    own, shared = study.labs.cost, (geometric(study.model), study.k, study.labs.seed)
    return {"by_n": (cost.against_n, own.p, *shared), "by_p": (cost.against_p, own.n, *shared)}


def descent_requests(study: Study) -> Requests:
    own = study.labs.descent
    task = descent.Task(own.n, own.noise, own.repeats, study.labs.seed)
    model = replace(geometric(study.model), weights=study.model.weights)
    return {"features": (descent.least_squares, task), "knn": (descent.nearest_neighbours, task, model)}


def _recipe(study: Study) -> Recipe:
    assert study.dataset.recipe
    return study.dataset.recipe


def _freedom(split: DataSplit, model: Params, reach: int, sets: int, seed: int) -> Steps[freedom.Freedom]:
    training, truth = split_rows(split).training, split.truth
    surface = truth if isinstance(truth, Surface) else None
    return freedom.degrees_of_freedom(training, surface, model, min(reach, len(training)), sets, seed)
