import os
import sys
import threading

import pytest

from knnstudio.data.tables.sandbox import CrashError, sandboxed
from knnstudio.engine.progress import Progress

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux contains the reader")


@pytest.mark.parametrize("work", [os.abort, lambda: bytes(10**9), lambda: sum(range(10**12))])
def test_an_abort_or_a_passed_cap_is_an_error_here(work):
    with pytest.raises(CrashError):
        list(sandboxed((Progress(1, bool(work())) for _ in "1"), memory=10**8, seconds=1))


def test_a_deadlock_is_an_error_here(monkeypatch):
    monkeypatch.setattr("knnstudio.data.tables.sandbox.WALL_TIME_FACTOR", 1)
    with pytest.raises(CrashError):
        list(sandboxed((Progress(1, threading.Event().wait()) for _ in "1"), memory=10**8, seconds=1))


def test_cancelling_ends_a_child_that_is_stuck():
    def stuck():
        yield Progress(0.5, os.getpid())
        threading.Event().wait()

    steps = sandboxed(stuck(), memory=10**8, seconds=60)
    child = next(progress.partial for progress in steps if progress.partial)
    assert next(steps) == Progress(0.5)
    steps.close()
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)
