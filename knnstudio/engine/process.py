"""Settings of the whole process that make the engine quicker. Importing the engine changes none of them."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401 (its own BLAS must be loaded for a limit to reach it)

from knnstudio.engine.parallel import temporary_threads

_limiting = threading.Lock()


def tune_process() -> None:
    """For the app, which has the process to itself."""
    # BLAS's own threads spin while they wait for each other, and stall for seconds when the cores are busy.
    _blas().limit(limits=1)
    # glibc hands large freed blocks back to the system, and pays page faults for each next one, until it has
    # seen a larger block freed. That cost a third of a map's time.
    np.empty(30 << 20, np.uint8)


@contextmanager
def limited_threads() -> Iterator[None]:
    """For one call from another program, whose threads and settings are afterwards as they were."""
    with ExitStack() as stack:
        # Only the thread that set a limit can lift it, so of overlapping calls only the first sets one.
        if _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_blas().limit(limits=1))
        with temporary_threads(), np.errstate(all="warn", under="ignore"):  # NumPy's defaults
            yield


@cache
def _blas() -> Any:
    """The loaded BLAS libraries, which take milliseconds to find."""
    variable = "KMP_DUPLICATE_LIB_OK"  # importing threadpoolctl sets it
    was_set = variable in os.environ
    from threadpoolctl import ThreadpoolController

    if not was_set:
        os.environ.pop(variable, None)
    return ThreadpoolController().select(user_api="blas")
