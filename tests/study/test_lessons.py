"""What the first lessons say is true of what they show. The labs' lessons are checked with the labs."""

from dataclasses import replace

import numpy as np
import pytest

from knnstudio.course.builtin import open_lesson
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.progress import drain
from knnstudio.engine.scaling import Standard
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.overlays import voronoi_lines
from knnstudio.study.canvas.picture import canvas_picture
from knnstudio.study.canvas.probe import probe
from knnstudio.study.canvas.projection import CanvasSpec


def lesson(name):
    study, _ = drain(open_lesson(name))
    return study, drain(error_curves(ValidationSetup.of(study)))


def test_the_sine_fit_goes_from_interpolation_to_the_mean():
    _, curves = lesson("sine")
    assert curves.knn.train[0] == 0
    assert curves.knn.test[19] < 1.02 * curves.knn.test.min() < 1.15 * curves.floor
    assert curves.knn.test[-1] == pytest.approx(curves.constant.test[0])


def test_the_1nn_boundary_runs_along_voronoi_walls():
    study, curves = lesson("voronoi")
    spec, grid = CanvasSpec.of(study), Grid(-1.5, 2.5, -1, 1.5, 160, 100)
    boundary, walls = (
        drain(canvas_picture(spec, 1, grid, False)).boundary,
        drain(voronoi_lines(spec, grid)).vertices,
    )
    assert (
        np.nanmin(np.linalg.norm(boundary[::3, None] - walls[::3], axis=2), axis=1).max() < 1.5 * grid.cell[0]
    )
    assert (study.k, curves.knn.train[0]) == (1, 0)


def test_the_mixture_is_best_at_15_and_beats_the_line():
    study, curves = lesson("mixture")
    small, middle, large = (curves.knn.test[pin.k - 1] for pin in study.pins)
    assert middle < min(small, large) - 0.03 and max(small, large) < curves.linear.test[0]
    assert round(curves.floor, 2) == 0.21


def test_the_u_curve_dips_where_cross_validation_says():
    _, curves = lesson("u-curve")
    test = curves.knn.test
    assert curves.knn.train[0] == 0 and curves.floor < test.min() < min(test[0], test[-1]) - 0.04
    assert test[0] - test[curves.best_k - 1] > 0.8 * (test[0] - test.min())


def test_the_distances_reach_different_neighbours_in_their_own_shapes():
    study, view_state = drain(open_lesson("distances"))
    probes = [
        drain(probe(CanvasSpec.of(replace(study, model=pin.model)), pin.k, view_state.pinned))
        for pin in study.pins
    ]
    assert len({frozenset(found.row_numbers.tolist()) for found in probes}) == 4
    reach = [np.linalg.norm(found.outline - found.place, axis=1) for found in probes]
    assert [each[45] / each[0] for each in reach[:3]] == pytest.approx([1, 0.5**0.5, 2**0.5])
    assert (
        reach[3][0] > 1.3 * reach[3][90] and study.dataset.x[:, 0].std() > 1.3 * study.dataset.x[:, 1].std()
    )


def test_scaling_turns_a_coin_into_nearly_the_bayes_rule():
    study, curves = lesson("scaling")
    scaled = drain(error_curves(ValidationSetup.of(study.with_setting("model.scaling", Standard()))))
    stripes = drain(
        canvas_picture(CanvasSpec.of(study), study.k, Grid(2e4, 8e4, 1.5, 2, 200, 20), False)
    ).map.value
    assert (stripes == stripes[0]).all()
    assert curves.knn.test[study.k - 1] > 0.43 and scaled.knn.test[study.k - 1] < curves.floor + 0.025
