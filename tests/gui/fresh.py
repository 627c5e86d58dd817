"""The check that a settled window shows what a fresh computation gives."""

import numpy as np

from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.study import data_split
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas import projection, scene
from knnstudio.study.canvas.overlays import LINE_OVERLAYS, overlay_request
from knnstudio.study.canvas.picture import canvas_picture
from knnstudio.study.study import Overlay


def outcome(steps):
    """The result and no problem, or no result and the problem."""
    try:
        return drain(steps), ""
    except InputError as error:
        return None, str(error)


def assert_same_numbers(shown, fresh):
    assert [name for name, _ in shown] == [name for name, _ in fresh]
    for (name, left), (_, right) in zip(shown, fresh, strict=True):
        np.testing.assert_array_equal(left, right, name)


def assert_views_are_fresh(app):
    for cached in (data_split._split_rows, data_split._fitted, projection.projection_of, scene.scene_of):
        cached.cache_clear()
    study, view_state, grid = app.study, app.document.view_state, app.canvas.plot.grid()
    spec, shown = projection.CanvasSpec.of(study, view_state.row), app.canvas.picture
    fresh = drain(canvas_picture(spec, study.k, grid, study.shows(Overlay.SHADING)))
    assert (shown.k, shown.problem, shown.scene.spec) == (study.k, fresh.problem, spec)
    np.testing.assert_array_equal(shown.scene.training.place, fresh.scene.training.place)
    if fresh.map:
        assert shown.map.grid == fresh.map.grid
        np.testing.assert_array_equal(shown.map.value, fresh.map.value)
        np.testing.assert_array_equal(shown.map.confidence, fresh.map.confidence)
    np.testing.assert_array_equal(shown.line, fresh.line)
    for overlay in LINE_OVERLAYS:
        analysis, *arguments = overlay_request(overlay, study, spec, grid)
        lines = outcome(analysis(*arguments))[0] if study.shows(overlay) else None
        assert (overlay in app.canvas.lines) == (lines is not None), overlay
        if lines:
            np.testing.assert_array_equal(app.canvas.lines[overlay].vertices, lines.vertices)
    curves, reason = outcome(error_curves(ValidationSetup.of(study), study.k_limit))
    assert app.errors.plot.problem == reason
    if curves:
        assert_same_numbers(app.errors.curves.numbers(), curves.numbers())
