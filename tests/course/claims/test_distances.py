import numpy as np
import pytest

from tests.course.claims.shown import Shown


def reach(found):
    """The outline's distance from its centre, degree by degree."""
    return np.linalg.norm(found.outline - found.place, axis=1)


def test_a_circle_a_diamond_and_a_square_reach_different_neighbours():
    shown = Shown("distances", 1)
    probes = [shown.probe(pin) for pin in shown.study.pins]
    assert len({frozenset(found.row_numbers.tolist()) for found in probes}) == 3
    assert [reach(each)[45] / reach(each)[0] for each in probes] == pytest.approx([1, 0.5**0.5, 2**0.5])


@pytest.mark.parametrize(("p", "corner"), [(1, 0.5**0.5), (2, 1), (16, 2**0.5)])
def test_minkowski_goes_from_a_diamond_to_nearly_a_square(p, corner):
    shown = Shown("distances", 3, model={"p": p})
    distances = np.linalg.norm(shown.study.dataset.x - shown.view.pinned, ord=p, axis=1)
    assert shown.value("radius") == pytest.approx(np.sort(distances)[shown.study.k - 1])
    assert reach(shown.probe())[45] / reach(shown.probe())[0] == pytest.approx(corner, rel=0.05)


def test_mahalanobis_stretches_along_the_correlated_data():
    shown = Shown("distances", 4)
    scaled, stretched = (np.corrcoef(shown.probe(pin).outline.T)[0, 1] for pin in shown.study.pins)
    assert np.corrcoef(shown.study.dataset.x[:, 2:].T)[0, 1] > 0.9
    assert abs(scaled) < 0.05 and stretched > 0.7
    assert shown.value("cv_error k=25 model.metric=mahalanobis") > 2 * shown.value("cv_error k=25")


def test_tied_rows_share_the_votes_under_hamming():
    shown = Shown("distances", 5)
    found = shown.probe()
    assert [column.name for column in found.columns] == ["island", "sex"]
    assert shown.value("voters") > 3 * shown.study.k
    assert found.explanation.membership == pytest.approx(shown.study.k / shown.value("voters"))
