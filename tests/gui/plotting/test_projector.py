"""What makes plots readable from the back of a room."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QSize

from knnstudio.data.generators import default_recipe, generate
from knnstudio.gui.appearance import scale_for
from knnstudio.gui.plotting import items
from knnstudio.gui.plotting.probe_items import Lens
from knnstudio.gui.views.error_range import error_range
from knnstudio.study.study import Overlay, Study
from tests.gui.driver import Driver, wait_until
from tests.gui.plotting.test_hiding import click_key, legend, marks


def layer(plot, kind):
    [found] = [each for each in plot._layers if type(each) is kind]
    return found


def resize(app, width, height):
    app.window.resize(width, height)
    wait_until(lambda: not app.window.sizing.timer.isActive())
    app.settle()


@pytest.mark.parametrize(
    ("size", "presenting", "scale"),
    [
        ((800, 600), False, 1),
        ((3440, 720), False, 1),
        ((3840, 2160), False, 1.5),
        ((1920, 1080), True, 2.175),
    ],
)
def test_the_scale_follows_the_room(size, presenting, scale):
    assert scale_for(QSize(*size), presenting) == pytest.approx(scale)


def test_text_and_marks_follow_the_window_and_the_keys_and_are_remembered(app):
    def sizes(app):
        return app.control("Distance").font().pixelSize(), marks(app.canvas.plot, items.Markers)[0][-1]

    app.document.look(pinned=(0.5, 0.5))
    resize(app, 1920, 1080)
    assert sizes(app) == (15, 9 * 1.25)
    for keys in ("Ctrl++", "Ctrl+=", "Ctrl+=", "Ctrl+-"):
        app.key(keys)
    assert sizes(app) == (18, 9 * 1.5)
    bars = app.window.inspector.votes
    assert bars.height() >= 2 * bars.fontMetrics().height()
    later = Driver()
    resize(later, 1280, 720)
    assert sizes(later) == pytest.approx((14, 9 * 1.2))
    later.key("Ctrl+0")
    assert sizes(later) == (12, 9)
    later.close()


@pytest.mark.parametrize("count", [2, 3, 4])
def test_pinned_maps_are_alike_filled_by_the_data_and_under_one_legend(app, count):
    study = app.study
    for k in (1, 5, 15, 100)[:count]:
        study = replace(study, k=k).with_pin()
    app.show(study)
    page = app.open("pins")
    plots, window = page.shown_plots, page.canvases[0].picture.scene.window
    assert len({plot.view.size().toTuple() for plot in plots}) == 1
    for plot in plots:
        np.testing.assert_allclose(np.ravel(plot.view.viewRange()), window, atol=0.05)
        assert page.maps.rect().contains(plot.geometry()) and not plot.legend.keys
    assert [plot.axes[1].isVisible() for plot in plots] == [plot.x() == plots[0].x() for plot in plots]
    click_key(app, page.maps.legend, "Map")
    assert legend(page.maps.legend)["Map"] and not any(marks(plot, items.Raster) for plot in plots)


def test_the_error_axis_shows_the_u_and_always_the_errors_at_this_k(app):
    plot, test = app.errors.plot, app.errors.curves.knn.test
    low, high = plot.view.viewRange()[1]
    assert 0.1 < low < app.errors.curves.floor and test[0] - test.min() > 0.14 * (high - low)
    app.document.look(hidden=("train", "cv", "linear"))
    assert low < plot.view.viewRange()[1][0]
    app.document.look(hidden=())
    for k in (1, 100, 200):
        app.enter("k", str(k))
        low, high = plot.view.viewRange()[1]
        assert all(low < error < high for error in app.errors.curves.knn.at(k - 1)[:2])


@pytest.mark.parametrize("curve", [[0.0], [0.0, 0.0], [0.5] * 9, [1e-30, 2e-30], [3e200, 1e200]])
def test_any_curve_has_a_range_around_it(curve):
    low, high = error_range([np.array(curve)], None, curve, np.nan)
    assert low < min(curve) and max(curve) < high < 3 * (max(curve) or 1)


def test_the_probes_tag_covers_no_neighbour(app):
    plot = app.canvas.plot
    for k in (1, 15, 100):
        app.enter("k", str(k))
        for place in ((0, 0), (0, 3.3), (-3, 0), (3.4, 1.5), (0.5, -2)):
            app.hover(place)
            tag = layer(plot, items.Callout)
            box, points = tag.box(*tag.content), tag.pixels(app.canvas.probes["hovered"].places)
            assert plot.view.rect().contains(box)
            assert not any(box.adjusted(-5, -5, 5, 5).contains(*point) for point in points)


def test_a_lens_spreads_crowded_neighbours_until_the_view_is_zoomed_in(app):
    app.show(Study.of(generate(replace(default_recipe("mixture"), n=4000))))
    app.document.look(pinned=(0.5, 0.5))
    app.settle()
    app.canvas.plot.grab()
    lens = layer(app.canvas.plot, Lens)
    away = np.hypot(*(lens.pixels(app.canvas.probes["pinned"].places) - lens.centre).T)
    assert lens.power > 3 and 20 < away.max() < 48
    app.canvas.look_at(0.3, 0.7, 0.3, 0.7)
    app.settle()
    app.canvas.plot.grab()
    assert layer(app.canvas.plot, Lens).power < 2


def test_the_key_of_the_shading_has_the_maps_colours_for_each_vote(app):
    app.show(app.study.with_overlay(Overlay.SHADING, True))
    [key] = [key for key in app.canvas.plot.legend.keys if key.ramp]
    [(colours, _)], found = marks(app.canvas.plot, items.Raster), app.canvas.picture.map
    ramp = [colour.rgba() for colour in key.ramp]
    votes = np.where(found.value, found.confidence, 1 - found.confidence)[::20, ::20].ravel()
    read = [ramp.index(colour) / (len(ramp) - 1) for colour in colours[::20, ::20].ravel()]
    assert (key.text, key.until) == ("Vote for B:  0%", "100%")
    np.testing.assert_allclose(read, votes, atol=0.03)


def test_a_probe_that_is_unpinned_on_another_tab_is_gone(app):
    app.document.look(pinned=(0.0, 0.0))
    app.settle()
    app.open("results")
    app.key("Esc")
    app.open("explore")
    assert not marks(app.canvas.plot, items.Callout)
