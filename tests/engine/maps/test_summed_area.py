import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from knnstudio.engine.maps.summed_area import SummedAreaTable
from tests.samples import seeds


@given(seeds, st.sampled_from([2, 7, 200]), st.booleans())
def test_it_counts_every_rival_within_reach_and_none_over_a_cell_beyond(seed, class_count, counted):
    random = np.random.default_rng(seed)
    points, labels = random.random((900, 2)), random.integers(class_count, size=900)
    counts = random.integers(1, 5, size=900) if counted else None
    places, reach, own = random.random((60, 2)), random.random(60) / 4, random.integers(class_count, size=60)
    table = SummedAreaTable(points, labels, counts, class_count)

    def rivals_within(radius):
        inside = (cdist(places, points, "chebyshev") <= radius[:, None]) & (labels != own[:, None])
        return inside @ (counts if counted else np.ones(900))

    found = table.others_within(places, reach, own)
    assert (rivals_within(reach) <= found).all()
    assert (found <= rivals_within(reach + 1 / table._side)).all()


def test_a_rival_at_the_very_place_counts_wherever_it_lies():
    points = np.vstack([np.random.default_rng(0).standard_normal((5000, 3)), [[1e9, -1e9, 0]]])
    table = SummedAreaTable(points, np.ones(len(points), int), None, 2)
    nothing, first = np.zeros(len(points)), np.zeros(len(points), int)
    assert table.others_within(points, nothing, first).min() >= 1
    assert not table.others_within(points, nothing, first + 1).any()
    assert (table.others_within(points, nothing + np.inf, first) == len(points)).all()
