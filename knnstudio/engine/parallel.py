"""Sharing work among threads. NumPy and SciPy release the GIL, so threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, Generic, TypeVar

T = TypeVar("T")

# The Python between the library calls holds the GIL, and keeps more threads than this from helping.
MOST_THREADS = min(os.cpu_count() or 1, 4)
# Shorter work doesn't repay starting threads.
LEAST_SECONDS = 0.004

_state = threading.local()
_END: Any = object()


class locked_cached_property(Generic[T]):
    """`cached_property` with a lock for each instance.

    The standard one has a lock for the whole class in Python 3.11, and none after that.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, _: type | None = None) -> T:
        name, known = self._compute.__name__, vars(instance)
        with known.setdefault(f"{name} lock", threading.Lock()):
            if name not in known:
                known[name] = self._compute(instance)
        known.pop(f"{name} lock", None)  # a lock can't be pickled
        value: T = known[name]
        return value


def in_pool() -> bool:
    """Whether this thread is one of several that already fill the cores."""
    return hasattr(_state, "pooled")


def threads_for(seconds: float) -> int:
    return 1 if in_pool() or seconds < LEAST_SECONDS else MOST_THREADS


def strides(items: Any, threads: int) -> list[Any]:
    """A list or an array in interleaved parts for this many threads. Taken in turn, they keep its order."""
    parts = max(1, min(len(items), 2 * threads)) if threads > 1 else 1
    return [items[first::parts] for first in range(parts)]


def in_parallel(work: Callable[[Any], Iterator[T]], parts: Iterable[Any], threads: int) -> Iterator[T]:
    """Advance the iterator `work(part)` of several parts at a time, and yield their items in turn.

    Each runs one item ahead of the reader and no further, so the work can be paused and cancelled.
    """
    sources = map(work, parts)
    first = list(islice(sources, 2 * threads if threads > 1 else 1))
    if len(first) < 2:
        yield from chain.from_iterable(chain(first, sources))
        return
    pool = _pool(threads)
    running = deque((source, pool.submit(next, source, _END)) for source in first)
    try:
        while running:
            source, future = running.popleft()
            item = future.result()
            following = next(sources, None) if item is _END else source
            if following is not None:
                running.append((following, pool.submit(next, following, _END)))
            if item is not _END:
                yield item
    finally:
        for _, future in running:
            future.cancel()


@contextmanager
def temporary_threads() -> Iterator[None]:
    """End the threads that the enclosed work starts, which are otherwise kept for the next."""
    kept, _state.pools = getattr(_state, "pools", {}), {}
    try:
        yield
    finally:
        started, _state.pools = _state.pools, kept
        for pool in started.values():
            pool.shutdown(cancel_futures=True)


def _pool(threads: int) -> ThreadPoolExecutor:
    """The calling thread's own. It is kept, since new threads can share one core for many milliseconds."""
    pools, key = vars(_state).setdefault("pools", {}), (os.getpid(), threads)  # a fork has no threads
    if key not in pools:
        pools[key] = ThreadPoolExecutor(threads, "engine", lambda: setattr(_state, "pooled", True))
    pool: ThreadPoolExecutor = pools[key]
    return pool
