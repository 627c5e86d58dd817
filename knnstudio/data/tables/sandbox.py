"""Running a native reader in a child process, so that a crash or runaway memory can't end the app."""

import faulthandler
import os
import signal
import sys
from collections.abc import Iterator
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from knnstudio.engine.progress import Progress

WAIT_SECONDS = 0.02
# A deadlock uses no CPU time, so the child also ends after this many times its seconds on the clock.
WALL_TIME_FACTOR = 10
PR_SET_PDEATHSIG = 1


class CrashError(Exception):
    """The work aborted, or ran out of the memory or the time that it was given."""


def sandboxed(steps: Iterator[Progress], memory: int, seconds: int) -> Iterator[Progress]:
    """Run the steps in a child process, limited to this many more bytes and this much CPU time."""
    if sys.platform != "linux":  # Windows can't fork, and macOS doesn't enforce a cap on memory
        yield from steps
        return
    receiver, sender = Pipe(duplex=False)
    # A fork needs no program to start, which the standalone app lacks. The child uses no Qt and no threads.
    if not (child := os.fork()):
        try:
            receiver.close()
            _set_limits(memory, seconds)
            _send_all(steps, sender)
        finally:
            os._exit(0)
    try:
        sender.close()
        yield from _receive_all(receiver)
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        receiver.close()


def _set_limits(memory: int, seconds: int) -> None:
    assert sys.platform == "linux"
    import ctypes
    import resource

    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)  # end with a parent that is stopped
    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Rust prints its panics
    os.environ["RUST_BACKTRACE"] = "0"  # making one without memory can deadlock
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(WALL_TIME_FACTOR * seconds)
    inherited = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    caps = {resource.RLIMIT_DATA: inherited + memory, resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
    for kind, cap in caps.items():
        current, _ = resource.getrlimit(kind)
        lowest = cap if current == resource.RLIM_INFINITY else min(cap, current)
        resource.setrlimit(kind, (lowest, lowest))


def _send_all(steps: Iterator[Progress], sender: Connection) -> None:
    try:
        for progress in steps:
            sender.send(progress)
        sender.send(None)
    except MemoryError:
        sender.send(CrashError())
    except Exception as error:
        sender.send(error)


def _receive_all(receiver: Connection) -> Iterator[Progress]:
    fraction = 0.0
    while True:
        try:
            message = receiver.recv() if receiver.poll(WAIT_SECONDS) else Progress(fraction)
        except (EOFError, OSError) as error:
            raise CrashError from error
        if message is None:
            return
        if isinstance(message, Exception):
            raise message
        fraction = message.fraction
        yield message
