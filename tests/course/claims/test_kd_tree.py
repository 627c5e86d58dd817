import numpy as np

from knnstudio.engine.explanation import explain
from knnstudio.study.data_split import DataSplit, fitted
from tests.course.claims.shown import Shown


def test_the_first_cut_halves_the_points_where_they_spread_most():
    tree = Shown("kd-tree", 1).lab("tree")
    root = tree.cells[0]
    assert root.axis == np.ptp(tree.points, axis=0).argmax()
    assert root.cut == np.median(tree.points[:, root.axis])


def test_three_splits_make_four_quarters():
    shown = Shown("kd-tree", 2)
    assert shown.value("kdtree.splits") == 3
    assert [len(cell.rows) for cell in shown.lab("tree").cells[3:7]] == [16] * 4


def test_the_levels_are_the_logarithm_of_n_over_the_leaf_size():
    shown = Shown("kd-tree", 3)
    assert (shown.value("kdtree.leaves"), shown.value("kdtree.depth")) == (64 / 4, np.log2(64 / 4))


def test_the_first_leaf_gives_a_ball_that_later_shrinks():
    first, last = Shown("kd-tree", 4), Shown("kd-tree", 6)
    assert first.value("kdtree.measured") == 4
    assert first.value("kdtree.radius") > last.value("kdtree.radius")


def test_the_climb_has_both_visited_and_pruned():
    shown = Shown("kd-tree", 5)
    assert shown.value("kdtree.measured") > 4 and shown.value("kdtree.saved") > 0


def test_the_search_is_exact_and_a_larger_k_prunes_less():
    shown = Shown("kd-tree", 6)
    search, study = shown.lab("search"), shown.study
    assert sorted(search.best) == sorted(
        explain(fitted(DataSplit.of(study), study.model), search.query, 3).rows
    )
    assert shown.solution.accepts(len(search.rows(pruned=False))) and not shown.solution.accepts(32)
    assert shown.value("kdtree.total_saved k=20") < shown.value("kdtree.total_saved")


def test_the_work_hardly_grows_with_the_data():
    places = [f"labs.kdtree.across={a} labs.kdtree.up={u}" for a in (0.2, 0.55, 0.8) for u in (0.2, 0.4, 0.8)]
    steps = Shown("kd-tree", 6), Shown("kd-tree", 7)
    small, large = (sum(shown.value(f"kdtree.total_measured {at}") for at in places) for shown in steps)
    assert large < 1.5 * small and steps[1].value("kdtree.share_saved") > 0.95
