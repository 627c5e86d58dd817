"""Writes in progress, and how to roll them back if the process ends first.

The command line imports this before anything slow, so it uses the standard library alone.
"""

import atexit
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# Held while creating a file that may be rolled back, so that none appears after `roll_back_all`.
creating = threading.RLock()
_undoing: list[Callable[[], object]] = []


@contextmanager
def unfinished(undo: Callable[[], object]) -> Iterator[None]:
    """Call `undo` unless the block runs to its end."""
    _undoing.append(undo)
    try:
        yield
    except BaseException:
        with suppress(OSError):
            undo()
        raise
    finally:
        with creating:
            _undoing.remove(undo)


@atexit.register
def roll_back_all() -> None:
    """Roll back all writes in progress, just before exit. Other writing threads block from here on."""
    creating.acquire()
    for undo in list(_undoing):
        with suppress(OSError):
            undo()
