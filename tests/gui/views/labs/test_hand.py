"""The By hand lab, driven by real events."""

import numpy as np
import pytest

from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import StepRef
from knnstudio.course.opening import open_step
from knnstudio.engine.progress import drain
from tests.tables import patients, study_of, written


@pytest.fixture
def page(app):
    app.show(drain(open_step(builtin_course(), StepRef("by-hand")))[0])
    return app.open("hand")


def lines(table):
    cells = table.cells
    texts = (" ".join(cells.text(line, at) for at in range(len(cells.names))) for line in range(cells.rows))
    return [" ".join(text.split()) for text in texts]


def test_the_stages_add_distances_order_weights_and_the_vote(app, page):
    rows, tally = page.worksheet.rows, page.worksheet.tally
    assert lines(rows)[0] == "1 Blue (3, 1)"
    app.press("2. Distances")
    assert lines(rows)[0] == "1 Blue √((5 − 3)² + (2 − 1)²) = 2.24"
    app.press("3. Sort")
    assert [line.split()[1] for line in lines(rows)] == list("2514376")
    app.press("4. Take k")
    assert [line[-1] for line in lines(rows)] == list("1110000") and not tally.isVisible()
    app.press("5. Predict")
    assert lines(tally) == ["Blue 1 + 1 = 2 2 / 3 = 66.7%", "Orange 1 1 / 3 = 33.3%"]
    app.document.look(hidden=("nearest",))
    assert rows.cells.names[-1] == "distance" and not tally.isVisible()
    assert not app.control("5. Predict").isEnabled()


def test_the_query_is_dragged_to_round_values_or_typed(app, page):
    app.drag((5, 2), (6, 4), (7, 3.5), plot=page.named("picture"))
    assert app.study.labs.hand.query == (7, 3.5) and app.control("Query's x2").text() == "3.5"
    app.enter("Query's x1", "20.25")
    assert page.result("working").probe.query.tolist() == [20.25, 3.5]
    assert page.named("picture").view.viewRange()[0][1] > 20.25
    app.key("Ctrl+Z")
    app.key("Ctrl+Z")
    assert app.study.labs.hand.query == (5, 2)


def test_a_drag_on_principal_components_follows_the_pointer_and_keeps_the_category(app, tmp_path):
    app.show(study_of(written(patients(30), tmp_path / "patients.csv")))
    page = app.open("hand")
    app.enter("Query's site", "south")
    app.click((1, -1), plot=page.named("picture"))
    np.testing.assert_allclose(page.result("working").probe.place, (1, -1), atol=0.1)
    assert app.control("Query's site").text() == "south"
    assert page.worksheet.rows.horizontalScrollBar().maximum() == 0


def test_too_many_rows_are_an_obstacle_that_one_click_clears(app):
    app.enter("Points", "300")
    page = app.open("hand")
    assert not page.worksheet.isVisible()
    app.press("Use 12 points")
    assert page.worksheet.isVisible() and page.worksheet.rows.cells.rows == 12
