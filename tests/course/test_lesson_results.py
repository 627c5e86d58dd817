"""What the command line takes of a lesson."""

import pytest

from knnstudio.course.builtin import open_lesson
from knnstudio.engine.progress import drain
from knnstudio.engine.validation.splits import Scheme

# The data, k and page that scripts have had from each of these names since the first release.
RELEASED = {
    "sine": ("Sine", 1, "explore"),
    "voronoi": ("Moons", 1, "explore"),
    "mixture": ("Two-class mixture", 15, "pins"),
    "u-curve": ("Two-class mixture", 1, "explore"),
    "distances": ("Moons", 15, "pins"),
    "scaling": ("Unequal scales", 15, "explore"),
    "bias": ("Sine", 1, "bias"),
    "instability": ("Two-class mixture", 1, "bias"),
    "freedom": ("Sine", 5, "freedom"),
    "more-data": ("Two-class mixture", 15, "growth"),
    "folds": ("Two-class mixture", 15, "folds"),
    "curse": ("Two-class mixture", 15, "curse"),
    "manifold": ("Two-class mixture", 15, "curse"),
    "search-cost": ("Two-class mixture", 15, "cost"),
    "double-descent": ("Sine", 15, "descent"),
    "digits": ("Digits", 5, "digits"),
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_lesson_gives_its_whole_result(name):
    study, view_state = drain(open_lesson(name))
    assert (study.dataset.name, study.k, view_state.page) == RELEASED[name]
    assert study.splitting.scheme is not Scheme.NONE and not (view_state.hidden or view_state.maximised)


def test_a_lesson_that_starts_with_a_drawing_gives_its_curves():
    curse, manifold, digits = (drain(open_lesson(name))[0].labs for name in ("curse", "manifold", "digits"))
    assert (curse.curse.view, manifold.curse.view, digits.digits.view) == ("edges", "errors", "neighbours")
