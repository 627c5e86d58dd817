"""The labs' pages, driven by real events."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from knnstudio.data.examples import load_example
from knnstudio.data.generators import GENERATORS, blank, generate
from knnstudio.engine.metrics.definitions import Chebyshev, Hamming, Mahalanobis, Minkowski
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.validation.splits import Scheme
from knnstudio.engine.weights import InverseDistance
from knnstudio.gui.appearance import Mode
from knnstudio.gui.exporting.jobs import export_page
from knnstudio.labs import monte_carlo
from knnstudio.labs.cost import simulation as cost
from knnstudio.labs.descent.simulation import RIDGES
from knnstudio.study.settings import with_settings
from knnstudio.study.study import Study
from tests.labs.common import recipe_of

QUICK = {
    "bias": {"sets": 10},
    "freedom": {"sets": 20},
    "growth": {"largest_n": 100, "repeats": 2},
    "folds": {"shuffles": 2},
    "curse": {"largest_p": 20, "repeats": 2},
    "cost": {"n": 1000},
    "descent": {"n": 20, "repeats": 3},
}
VIEWS = {
    "bias": ["tradeoff", "places"],
    "growth": ["curves", "bound", "linear"],
    "folds": ["splits", "shuffles"],
    "curse": ["edges", "distances", "errors"],
}


@pytest.fixture(autouse=True)
def few_timings(monkeypatch):
    monkeypatch.setattr(cost, "ROUNDS", 0)
    monkeypatch.setattr(cost, "NS", (100, 1000))


def quick(study, **views):
    study = with_settings(study, {"labs": QUICK})
    return with_settings(study, {"labs": {lab: {"view": view} for lab, view in views.items()}})


def generated(generator, n=60, **views):
    return quick(Study.of(generate(recipe_of(generator, n=n))), **views)


def open_lab(app, key, study):
    app.show(study)
    return app.open(key)


def plot_of(page, name):
    return next(plot for plot in page.shown_plots if plot.name == name)


def numbers_of(page, name):
    return dict(plot_of(page, name).figure.numbers())


def every_view(app, study, labs=QUICK):
    for key in labs:
        for view in VIEWS.get(key, [None]):
            if view == "bound" and len(study.dataset.classes) != 2:
                continue
            yield open_lab(app, key, quick(study, **({key: view} if view else {})))


def assert_pictures(page):
    assert len(page.shown_plots) > 1 and page.sentence.text(), [plot.problem for plot in page.shown_plots]
    for plot in page.shown_plots:
        sketch = plot.sketch
        assert sketch.title and sketch.x.title and sketch.y.title and sketch.keys and not plot.problem, (
            plot.name
        )
        assert len({len(values) for _, values in plot.figure.numbers()}) == 1, plot.name


def test_every_view_draws_its_partial_results_and_exports_under_names_of_its_own(app, tmp_path, monkeypatch):
    monkeypatch.setattr(monte_carlo, "FIRST_PICTURE_SECONDS", 0)
    written, problems = [], []
    for page in every_view(app, generated("moons")):
        assert_pictures(page)
        app.window.workflows.start(
            "Exporting", export_page(page, tmp_path, ["svg", "csv"], written, problems)
        )
        app.settle()
    assert not problems and len(set(written)) == len(written) == 2 * 30
    assert all(path.stat().st_size > 40 for path in written)


@pytest.mark.parametrize("generator", ["blobs", "scales", "step", "hills"])
def test_the_labs_follow_each_kind_of_generator_and_model(app, generator):
    metric = {"blobs": Chebyshev(), "scales": Mahalanobis(), "step": Hamming()}.get(generator)
    study = replace(generated(generator, 30), model=Params(metric or Minkowski(), weights=InverseDistance()))
    app.context.appearance.set_mode(Mode.DARK)
    for page in every_view(app, study, ["bias", "freedom", "growth", "folds", "curse"]):
        assert_pictures(page)


@pytest.mark.parametrize("generator", ["linear", "checkerboard"])
def test_one_point_without_noise_is_enough_to_simulate(app, generator):
    study = Study.of(generate(recipe_of(generator, n=1, noise=GENERATORS[generator].noise[0])))
    for page in every_view(app, replace(study, k=1), ["bias", "growth", "curse"]):
        assert_pictures(page)


def test_dragging_moves_k_and_x0_and_each_drag_is_one_undo_step(app):
    page = open_lab(app, "bias", generated("sine"))
    app.drag((np.log10(3), 1), (np.log10(9), 1), (np.log10(30), 1), plot=plot_of(page, "bias_tradeoff"))
    assert app.study.k == page.result("spread").k == 30 and "k = 30" in page.sentence.text()
    app.pick("Show", "Place by place")
    app.drag((1, 0), (3, 0), (1.5 * np.pi, 0), plot=plot_of(page, "bias_fits"))
    assert "truth is -2.00" in page.sentence.text()
    assert numbers_of(page, "bias_at_x0")["training_sets"].sum() == 10
    app.key("Ctrl+Z")
    assert "truth is 2.00" in page.sentence.text()


def test_x0_moves_on_the_map_of_instability(app):
    page = open_lab(app, "bias", generated("checkerboard", bias="places"))
    for place, chance in (((0.5, 0.5), "0.050"), ((0.5, 1.5), "0.950")):
        app.click(place, plot=plot_of(page, "bias_instability_map"))
        assert f"probability of B is {chance}" in page.sentence.text()


def test_classes_can_map_their_variance_in_place_of_instability(app):
    page = open_lab(app, "bias", generated("moons", bias="places"))
    app.pick("Map", "Variance")
    assert {plot.name for plot in page.shown_plots} == {"bias_variance_map", "bias_bias_map", "bias_at_x0"}


def test_dragging_moves_p_on_the_bound_which_needs_two_classes(app):
    page = open_lab(app, "growth", generated("blobs", growth="bound"))
    assert "two classes" in page.shown_plots[0].problem
    app.press("Use the mixture example")
    app.drag((0.3, 0.5), (0.7, 0.5), plot=plot_of(page, "growth_bound"))
    assert app.study.labs.growth.p == pytest.approx(0.7, abs=0.011)


def test_controls_and_new_draws_change_the_result_and_undo_brings_it_back(app):
    page = open_lab(app, "bias", generated("sine"))
    app.enter("Sets", "12")
    app.pick("x", "Fixed")
    assert page.result("tradeoff").sets == 12
    assert np.array_equal(page.result("spread").first.x, app.study.dataset.x)
    before = numbers_of(page, "bias_tradeoff")["variance"]
    app.press("New draws")
    assert not np.array_equal(numbers_of(page, "bias_tradeoff")["variance"], before)
    app.key("Ctrl+Z")
    assert np.array_equal(numbers_of(page, "bias_tradeoff")["variance"], before)


def test_the_diagram_chooses_the_split_on_the_canvas(app):
    page, seen = open_lab(app, "folds", generated("moons")), []
    for split in range(10):
        app.click((30, 9 - split), plot=plot_of(page, "folds_diagram"))
        assert page.sentence.text().startswith(f"Split {split + 1} of 10")
        seen += numbers_of(page, "folds_canvas")["row"].tolist()
    assert sorted(seen) == list(range(1, 61))
    app.press("Shuffle")
    assert numbers_of(page, "folds_canvas")["row"].tolist() != seen[-6:]
    app.pick("By", "Leave one out")
    app.enter("Split", "60")
    assert page.sentence.text().startswith("Split 60 of 60 trains on 59 rows")


def test_dragging_the_share_moves_the_edges(app):
    page = open_lab(app, "curse", generated("sine", curse="edges"))
    app.drag((0.3, 0.5), (0.5, 0.5), plot=plot_of(page, "curse_edge_by_share"))
    share = app.study.labs.curse.share
    assert share == pytest.approx(0.5, abs=0.005)
    assert numbers_of(page, "curse_edge_by_p")[f"formula_{share:g}"][1] == pytest.approx(share**0.5)


def test_the_cubes_follow_the_share_slider(app):
    page = open_lab(app, "curse", generated("sine", curse="cube"))
    assert numbers_of(page, "curse_cube")["edge"] == pytest.approx([0.01, 0.1, 0.2154], rel=1e-3)
    QTest.keyClick(app.control("Share"), Qt.Key.Key_End)
    assert numbers_of(page, "curse_cube")["points_inside"] == [1000] * 3 and not page.busy


@pytest.mark.parametrize(("generator", "n"), [("sine", 60), ("blobs", 60), ("scales", 60), ("hills", 1)])
def test_the_manifold_gains_dimensions_and_turns_in_one_undo_step(app, generator, n):
    page = open_lab(app, "curse", replace(generated(generator, n, curse="manifold"), k=min(n, 5)))
    QTest.keyClick(app.control("Features in all"), Qt.Key.Key_End)
    app.settle()
    plot = plot_of(page, "curse_manifold_points")
    assert "1,000 features" in page.sentence.text()
    assert numbers_of(page, plot.name)["neighbour"].sum() == app.study.k
    before, turn = plot.grab().toImage(), app.study.labs.curse.turn
    app.drag((-0.2, 0), (0, 0), (0.3, 0), plot=plot)
    assert app.study.labs.curse.turn == pytest.approx(turn + 50, abs=1) and plot.grab().toImage() != before
    app.key("Ctrl+Z")
    assert (app.study.labs.curse.turn, app.study.labs.curse.p) == (turn, 1000)


def test_the_ridge_slider_removes_the_peak_without_new_work(app):
    page = open_lab(app, "descent", generated("sine"))
    peak = numbers_of(page, "descent_features")["test_error"].max()
    QTest.keyClick(app.control("Ridge"), Qt.Key.Key_End)
    assert app.study.labs.descent.ridge == RIDGES[-1] and not page.busy
    assert numbers_of(page, "descent_features")["test_error"].max() < peak / 3
    app.click((1, 1), plot=plot_of(page, "descent_knn"))
    assert app.study.k == 2


def iris():
    return Study.of(*drain(load_example("iris")))


@pytest.mark.parametrize(
    ("key", "study", "reason", "offer"),
    [
        ("bias", iris, "Only a generator", "Use the mixture example"),
        ("growth", lambda: Study.of(blank(classification=False)), "Only a generator", "Use the sine example"),
        ("curse", iris, "Only a generator", "Use the mixture example"),
        ("bias", lambda: generated("moons").with_features((0,)), "every feature", "Switch them on"),
        ("bias", lambda: replace(generated("sine", 1), k=15), "only 1 point.", "Set k to 1"),
        ("curse", lambda: generated("sine", 1001), "stops at 1,000", "Use 1,000 points"),
        ("freedom", lambda: generated("sine", 1), "at least 2", "Use 200 points"),
        ("freedom", lambda: replace(iris(), k=120), "only 112 training points", "Set k to 112"),
        ("folds", lambda: replace(generated("sine"), k=60), "only 54 rows", "Set k to 54"),
        ("folds", lambda: iris().with_setting("splitting.folds", 120), "into 120 parts", "Leave one out"),
        (
            "folds",
            lambda: iris().with_setting("splitting.scheme", Scheme.NONE),
            "switched off",
            "Use 10 folds",
        ),
        ("cost", lambda: replace(generated("sine"), k=501), "up to 500", "Set k to 500"),
    ],
)
def test_an_obstacle_is_a_sentence_and_one_click_clears_it(app, key, study, reason, offer):
    page = open_lab(app, key, quick(study(), curse="errors"))
    labs = app.study.labs
    assert [reason in plot.problem for plot in page.shown_plots] == [True]
    app.press(offer)
    assert_pictures(page)
    assert app.study.labs == labs


def test_cancelled_work_says_so_and_can_be_resumed(app):
    page = open_lab(app, "growth", generated("sine"))
    app.document.set("labs.seed", 1, "New draws")
    for channel in app.context.worker.channels:
        channel.interrupt()
    assert [plot.problem for plot in page.shown_plots] == ["Cancelled."]
    page.resume()
    app.settle()
    assert_pictures(page)


def test_k_is_offered_in_just_the_views_that_it_changes(app):
    for page in every_view(app, generated("mixture"), ("folds", "curse")):
        before, offered = [plot.grab().toImage() for plot in page.shown_plots], app.control("k") is not None
        app.show(replace(app.study, k=3))
        assert offered == (before != [plot.grab().toImage() for plot in page.shown_plots])


def test_the_models_controls_show_only_where_they_change_a_lab(app):
    changes = {
        "Distance": ("metric", "manhattan"),
        "Scaling": ("scaling", "minmax"),
        "Weights": ("weights", "distance"),
    }
    for page in every_view(app, generated("mixture"), ["growth", "curse", "cost", "descent"]):
        for name, (field, value) in changes.items():
            changed = with_settings(app.study, {"model": {field: value}})
            assert bool(app.control(name)) == (page.lab.requests(changed) != page.lab.requests(app.study)), (
                page.key,
                name,
            )
        assert bool(app.control("Model")) == bool(app.control("Distance"))
    app.open("explore")
    assert all(map(app.control, changes))
