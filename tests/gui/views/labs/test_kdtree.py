"""The kd-tree lab, driven by real events."""

import numpy as np


def actions(page):
    return list(dict(page.named("search").figure.numbers())["action"])


def test_the_tree_is_built_split_by_split(app):
    app.document.set("labs.kdtree.splits", 0, "Start")
    page = app.open("kdtree")
    app.pick("Show", "Building")
    for points in ([200], [200, 100, 100], [200, 100, 100, 50, 50]):
        assert dict(page.named("cells").figure.numbers())["points"] == points
        app.press("Forward")
    assert page.sentence.text().startswith("Split 3: these 100 points") and app.control("k") is None


def test_a_search_steps_back_and_forth_and_stays_finished_under_a_drag(app):
    page = app.open("kdtree")
    whole = actions(page)
    app.press("Back")
    assert actions(page) == whole[:-1] and set(whole) == {"visited", "pruned"}
    app.press("Forward")
    app.drag((0, 0), (1, 1), (2, -1), plot=page.named("search"))
    search = page.result("search")
    np.testing.assert_allclose(search.query, (2, -1), atol=0.03)
    assert page.sentence.text().startswith("Done") and len(actions(page)) == search.length
    app.document.look(hidden=("search",))
    assert page.named("search").sketch.title == "0 distances measured, 0 saved"


def test_the_labs_buttons_fit_in_one_row(app):
    app.open("kdtree")
    [bar] = app.window.tabs.choosers
    assert all(bar.widgetForAction(each).isVisible() for each in bar.actions())
