"""Settings of the whole process that make the engine quicker. Importing the engine changes none of them."""

import numpy as np
import scipy.linalg  # noqa: F401 (its own BLAS must be loaded for a limit to reach it)
from threadpoolctl import threadpool_limits


def tune_process() -> None:
    """For the app, which has the process to itself."""
    # BLAS's own threads spin while they wait for each other, and stall for seconds when the cores are busy.
    threadpool_limits(1, "blas")
    # glibc hands large freed blocks back to the system, and pays page faults for each next one, until it has
    # seen a larger block freed. That cost a third of a map's time.
    np.empty(30 << 20, np.uint8)
