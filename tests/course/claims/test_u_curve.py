from dataclasses import replace

from knnstudio.data.generators import generate
from tests.course.claims.shown import Shown


def test_the_training_error_chooses_one_neighbour():
    shown = Shown("u-curve", 1)
    assert shown.solution.accepts(0) and shown.curves.knn.train[1:].min() > 0


def test_only_a_middling_k_answers_for_the_test_error():
    solution = Shown("u-curve", 2).solution
    assert [solution.accepts(k) for k in (1, 15, 100)] == [False, True, False]


def test_new_samples_keep_the_u_and_move_its_lowest_point():
    shown, lowest = Shown("u-curve", 3), set()
    for sample in range(3):
        shown.study = shown.study.with_generated(generate(replace(shown.study.dataset.recipe, sample=sample)))
        test = shown.curves.knn.test
        assert test.min() < min(test[0], test[-1]) - 0.03
        lowest.add(test.argmin())
    assert len(lowest) > 1


def test_regression_has_a_u_too():
    test = Shown("u-curve", 4).curves.knn.test
    assert test.min() < 0.6 * min(test[0], test[-1])
