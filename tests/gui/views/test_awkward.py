"""Every view meets every awkward study with a picture or a plain sentence."""

import pytest

from knnstudio.gui.views.pages import PAGES
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.study import Overlay
from tests.awkward import AWKWARD
from tests.gui.fresh import assert_views_are_fresh


@pytest.mark.parametrize("name", AWKWARD)
def test_no_view_fails(app, name, caplog):
    app.show(AWKWARD[name].with_setting("canvas.overlays", frozenset(Overlay)).with_pin())
    app.document.look(pinned=RowRef(1))
    grid = app.canvas.plot.grid()
    app.hover(((grid.left + grid.right) / 2, (grid.bottom + grid.top) / 2))
    assert_views_are_fresh(app)
    # These need nothing from the data, and take the longest.
    for key in (key for key in PAGES if key not in ("cost", "descent", "curse")):
        page = app.open(key)
        app.window.grab()
        assert not caplog.records, key
        assert not [plot.problem for plot in page.shown_plots if "failed" in plot.problem]
