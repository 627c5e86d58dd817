"""kNN and least squares, fitted to the same sample of a generator."""

from dataclasses import dataclass, replace
from functools import lru_cache

from knnstudio.data.generators import default_recipe, generate
from knnstudio.data.recipe import Recipe
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.params import Params
from knnstudio.engine.progress import Steps, portion
from knnstudio.engine.validation.splits import Scheme, Splitting
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.overlays import Lines, overlay_request
from knnstudio.study.canvas.picture import Picture, canvas_picture
from knnstudio.study.canvas.projection import CanvasSpec
from knnstudio.study.canvas.scene import scene_of
from knnstudio.study.study import Overlay, Study

MAP_SIDE = 512
# Two Gaussians of equal spread have a linear Bayes boundary.
LINEAR_CLASSES = replace(default_recipe("blobs"), class_count=2, noise=2.0, population=1)


def linear_truth(like: Recipe, classes: bool) -> Recipe:
    """A recipe of the same size and task, for which the linear model is right."""
    return replace(LINEAR_CLASSES if classes else default_recipe("linear"), n=like.n, sample=like.sample)


@dataclass(frozen=True, eq=False)
class BothFits:
    """kNN's picture, the true and the linear `lines`, and the test errors. `floor` is the least possible."""

    picture: Picture
    grid: Grid
    lines: dict[Overlay, Lines]
    knn_error: float
    linear_error: float
    floor: float


def both_fits(recipe: Recipe, model: Params, k: int) -> Steps[BothFits]:
    study = replace(_study_of(recipe), model=model, k=k)
    spec, lines = CanvasSpec.of(study), {}
    grid = Grid(*scene_of(spec).window, MAP_SIDE, MAP_SIDE)
    picture = yield from portion(canvas_picture(spec, k, grid, False), 0.0, 0.5)
    for overlay in filter(study.applies, (Overlay.TRUTH, Overlay.LINEAR)):
        analysis, *arguments = overlay_request(overlay, study, spec, grid)
        lines[overlay] = yield from portion(analysis(*arguments), 0.5, 0.5)
    curves = yield from portion(error_curves(ValidationSetup.of(study), (k,)), 0.5, 1.0)
    assert curves.floor is not None
    return BothFits(picture, grid, lines, curves.knn.at(0)[1], curves.linear.at(0)[1], curves.floor)


@lru_cache(maxsize=2)
def _study_of(recipe: Recipe) -> Study:
    """Kept, so that moving k reuses the dataset and its search."""
    return replace(Study.of(generate(recipe)), splitting=Splitting(Scheme.NONE))
