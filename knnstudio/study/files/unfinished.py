"""Writes in progress, and how to take them back if the process ends under them.

The command line imports this before anything slow, so it uses the standard library alone.
"""

import atexit
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# Held while creating a file that is to be taken back, so that none appears after `take_back_all`.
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
def take_back_all() -> None:
    """For the process's last moment: other threads that write are held from here on."""
    creating.acquire()
    for undo in list(_undoing):
        with suppress(OSError):
            undo()
