from functools import partial

import pytest

from knnstudio.engine.parallel import in_parallel, strides


@pytest.mark.parametrize("threads", [1, 2, 4])
@pytest.mark.parametrize("count", [0, 1, 3, 29])
def test_strides_taken_in_turn_keep_their_order(count, threads):
    items = list(range(count))
    assert list(in_parallel(partial(map, str), strides(items, threads), threads)) == list(map(str, items))


def test_no_part_runs_more_than_one_item_ahead_of_the_reader():
    made = []

    def endless(part):
        while True:
            made.append(part)
            yield part

    items = in_parallel(endless, range(100), 2)
    assert [next(items) for _ in range(6)] == [0, 1, 2, 3, 0, 1]
    items.close()
    assert len(made) <= 6 + 4


def test_a_failure_in_a_thread_reaches_the_reader():
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(lambda part: (1 / each for each in part), [[1], [2, 0]], 2))
