import numpy as np

from knnstudio.study.cache import ResultCache


def test_the_cache_is_bounded_in_bytes_and_counts_shared_arrays_once():
    cache, shared = ResultCache(budget=2500), np.zeros(10_000)
    for key in range(6):
        cache.put(key, (shared, np.zeros(100)))
    assert [cache.get(key) is not None for key in range(6)] == [False, False, True, True, True, True]
