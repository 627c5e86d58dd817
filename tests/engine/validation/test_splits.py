from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnstudio.data.generators import blank, default_recipe, generate
from knnstudio.engine.errors import InputError
from knnstudio.engine.validation.fold_keys import FoldKeys
from knnstudio.engine.validation.splits import Scheme, Splitter, Splitting
from tests.samples import random_sample, seeds

splittings = st.builds(
    Splitting,
    st.sampled_from([Scheme.FOLDS, Scheme.SUBSAMPLE]),
    folds=st.integers(2, 10),
    repeats=st.integers(1, 3),
    seed=st.integers(0, 99),
    holdout=st.sampled_from([0, 0.25]),
)


def assignment(fold_keys, splitting, groups=None):
    """(n, repeats): each row's folds, with −2 for the hold-out."""
    splitter = Splitter(fold_keys, splitting, groups)
    folds = splitter.folds().of_row
    assigned = np.full((len(fold_keys.serial), len(folds)), -2)
    assigned[~splitter.held_out] = folds.T
    return assigned


def issue(sample):
    return FoldKeys.issue(sample.x, sample.y, len(sample.classes))


@given(seeds, splittings, st.sampled_from([0, 3]), st.sampled_from([None, 5]))
def test_splits_depend_on_neither_row_nor_column_order(seed, splitting, class_count, levels):
    random = np.random.default_rng(seed)
    sample = random_sample(random, 70, 3, class_count, levels, missing=0.05)
    sample = replace(sample, x=sample.x * [1, 2, 3])
    shuffled = sample.take(random.permutation(70))

    def dealt(s, columns):
        folds = assignment(issue(replace(s, x=s.x[:, columns])), splitting)
        return sorted(np.column_stack([np.nan_to_num(s.x), s.y, folds]).tolist())

    assert dealt(sample, [0, 1, 2]) == dealt(shuffled, [2, 0, 1])


@given(seeds, splittings)
def test_folds_and_the_holdout_are_stratified(seed, splitting):
    sample = random_sample(np.random.default_rng(seed), 103, 2, 4)
    assigned = assignment(issue(sample), replace(splitting, scheme=Scheme.FOLDS))
    held = assigned[:, 0] == -2
    assert held.sum() == round(103 * splitting.holdout)
    assert np.abs(np.bincount(sample.y, held) - np.bincount(sample.y) * splitting.holdout).max() < 1
    for folds in assigned[~held].T:
        assert np.ptp(np.bincount(folds, minlength=splitting.folds)) <= 1
        for label in range(4):
            assert np.ptp(np.bincount(folds[sample.y[~held] == label], minlength=splitting.folds)) <= 1


@pytest.mark.parametrize("options", [{"group": "site"}, {"in_order": True}])
def test_drawing_leaves_groups_and_blocks_where_they_were(options):
    before, splitting = generate(default_recipe("moons")), Splitting(holdout=0.25, **options)
    after = before.with_points(np.zeros((3, 2)), np.ones(3))
    groups = np.append(np.arange(200) % 37, [np.nan] * 3)
    first, second = (
        assignment(data.fold_keys, splitting, groups[: len(data)] if splitting.group else None)
        for data in (before, after)
    )
    assert (second[:200] == first).all() and (second[200:] >= 0).all()


@given(seeds)
def test_a_drawing_of_several_classes_has_even_stratified_folds(seed):
    random, drawn = np.random.default_rng(seed), blank(classification=True).with_new_class()
    for label in np.sort(random.integers(3, size=random.integers(10, 40))):
        drawn = drawn.with_points(np.zeros((1, 2)), np.array([label]))
    folds = assignment(drawn.fold_keys, Splitting())[:, 0]
    for rows in (drawn.y >= 0, *(drawn.y == label for label in range(3))):
        assert np.ptp(np.bincount(folds[rows], minlength=10)) <= 1


def test_columns_that_look_alike_are_ordered_by_name():
    x = np.column_stack([np.random.default_rng(column).permutation(40) for column in range(3)]).astype(float)
    serials = [
        FoldKeys.issue(x[:, order], np.zeros(40), 1, [f"c{i}" for i in order]).serial
        for order in ([0, 1, 2], [2, 0, 1])
    ]
    assert np.array_equal(*serials)


def test_a_holdout_in_blocks_leaves_a_late_class_a_training_row():
    y = np.array([0] * 9 + [1] * 3)
    held = Splitter(
        FoldKeys.issue(np.arange(12.0)[:, None], y, 2), Splitting(holdout=0.25, in_order=True)
    ).held_out
    assert np.flatnonzero(held).tolist() == [10, 11]


@given(splittings)
def test_editing_leaves_the_other_rows_where_they_were(splitting):
    before = generate(replace(default_recipe("blobs"), n=60))
    after = before.with_points(np.zeros((7, 2)), np.zeros(7)).with_point_moved(
        3, np.array([9, 9]), before.y[3]
    )
    after = after.with_new_class().with_points(np.ones((2, 2)), np.full(2, 3))
    assigned = assignment(after.fold_keys, splitting)
    assert (assigned[:60] == assignment(before.fold_keys, splitting)).all()
    assert (assigned[60:] != -2).all()
    later = after.without(np.array([0, 61])).with_points(np.zeros((30, 2)), np.zeros(30))
    assert (assignment(later.fold_keys, splitting)[:67] == np.delete(assigned, [0, 61], axis=0)).all()


def test_a_drawing_fills_the_folds_evenly_and_differently_in_each_repeat():
    drawn = blank(classification=False).with_points(np.zeros((30, 1)), np.zeros(30))
    first, second = assignment(drawn.fold_keys, Splitting(repeats=2)).T
    assert np.bincount(first).tolist() == [3] * 10
    assert ((first[:, None] == first) != (second[:, None] == second)).any()


def test_the_holdout_leaves_every_class_a_training_row():
    y = np.array([0] * 20 + [1, 2, 2])
    held = Splitter(FoldKeys.issue(np.arange(23.0)[:, None], y, 3), Splitting(holdout=0.9)).held_out
    assert set(y[~held]) == {0, 1, 2}


@given(seeds, splittings)
def test_groups_stay_together(seed, splitting):
    random = np.random.default_rng(seed)
    sample, groups = random_sample(random, 150, 2, 3), random.integers(30, size=150).astype(float)
    assigned = assignment(issue(sample), replace(splitting, group="site"), groups)
    assert all((assigned[groups == group] == assigned[groups == group][0]).all() for group in set(groups))
    assert abs((assigned[:, 0] == -2).mean() - splitting.holdout) < 0.05


def test_blocks_run_in_file_order_and_hold_out_the_end():
    fold_keys = issue(random_sample(np.random.default_rng(0), 12, 2, 0))
    assigned = assignment(fold_keys, Splitting(folds=3, holdout=0.25, in_order=True))
    assert assigned[:, 0].tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2, -2, -2, -2]


def test_fewer_rows_than_folds_is_said_plainly():
    with pytest.raises(InputError, match=r"10 folds need at least 10 training rows, and there are 7\."):
        Splitter(issue(random_sample(np.random.default_rng(0), 7, 2, 2)), Splitting()).folds()
