import numpy as np
import pytest

from knnstudio.labs.curse.simulation import inside_cube
from tests.course.claims.shown import Shown
from tests.labs.common import ERRORS


@pytest.mark.parametrize("share", [0.01, 0.1, 0.5])
def test_each_drawn_cube_holds_the_share_within_the_quoted_edge(share):
    shown = Shown("curse", 1, labs={"curse": {"share": share}})
    points = shown.lab("cube")
    for p in (1, 2, 3):
        inside = inside_cube(points, share, p)
        assert inside.mean() == pytest.approx(share, abs=ERRORS * np.sqrt(share / len(points)))
        assert 0.7 < np.ptp(points[inside, :p]) / shown.value(f"curse.edge_{p}") <= 1


def test_one_percent_in_ten_dimensions_takes_most_of_the_range():
    solution = Shown("curse", 2).solution
    assert solution.accepts(0.63) and not solution.accepts(0.1)


def test_neighbourhoods_stop_being_local():
    shown = Shown("curse", 3)
    edges, quoted = shown.lab("edges"), [shown.value(f"curse.edge_{p}") for p in (2, 10, 100)]
    assert quoted == pytest.approx([0.1, 0.63, 0.955], abs=0.001)
    assert edges.holding(0.01)[np.isin(edges.ps, (2, 10, 100))] == pytest.approx(quoted, abs=0.011)
    assert shown.value("curse.contrast_2") > 20 and shown.solution.accepts(1.1)


def test_distances_concentrate_as_the_root_of_p():
    shown = Shown("curse", 4)
    found = shown.lab("distances")
    scaled = (found.sd * np.sqrt(found.ps))[found.ps >= 10]
    assert scaled.max() < 1.1 * scaled.min()
    assert shown.value("curse.contrast") == pytest.approx(1.1, abs=0.02)


def test_one_more_feature_takes_ten_times_the_data_for_an_edge_of_a_tenth():
    edges = Shown("curse", 5).lab("edges")
    assert edges.ps[:2].tolist() == [1, 2]
    assert [edges.holding(0.1)[0], edges.holding(0.01)[1]] == pytest.approx([0.1, 0.1], abs=0.011)
