import numpy as np
import pytest

from knnstudio.engine.estimator import Knn
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.study.canvas.overlays import voronoi_lines
from knnstudio.study.canvas.projection import CanvasSpec
from tests.course.claims.shown import Shown


def test_the_1nn_boundary_runs_along_voronoi_walls():
    shown, grid = Shown("voronoi", 1), Grid(-1.5, 2.5, -1, 1.5, 160, 100)
    boundary, walls = shown.picture(grid).boundary, drain(voronoi_lines(CanvasSpec.of(shown.study), grid))
    gaps = np.linalg.norm(boundary[::3, None] - walls.vertices[::3], axis=2)
    assert np.nanmin(gaps, axis=1).max() < 1.5 * grid.cell[0]


def test_a_stray_point_has_an_island_until_it_is_outvoted():
    study, stray = Shown("voronoi", 2).study, np.array([[1.0, -0.6]])
    data = study.dataset
    knn = Knn(Sample.numeric(np.vstack([data.x, stray]), np.append(data.y, 0), data.classes), study.model)
    assert [drain(knn.predict(stray + 0.01, k)).value[0] for k in (1, 5)] == [0, 1]


@pytest.mark.parametrize("number", [3, 4])
def test_the_largest_share_of_a_divided_vote_wins(number):
    shown = Shown("voronoi", number)
    data, k = shown.study.dataset, shown.study.k
    votes = np.bincount(data.y[np.argsort(np.linalg.norm(data.x - shown.view.pinned, axis=1))[:k]])
    assert shown.value("prediction") == data.classes[votes.argmax()]
    assert shown.value("probability") == pytest.approx(votes.max() / k) and votes.max() < k
