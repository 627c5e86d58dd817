import pytest

from tests.gui.walk import Walk


@pytest.mark.parametrize("seed", range(2))
def test_a_random_walk_ends_on_fresh_views(app, tmp_path, caplog, seed):
    walk = Walk(app, seed, tmp_path)
    for _ in range(250):
        walk.step()
    walk.check()
    assert not caplog.records
