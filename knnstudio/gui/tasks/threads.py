"""Background threads that take turns between the steps of their jobs. They touch no widget."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from queue import SimpleQueue
from typing import Any

from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps

# An outdated job this short may finish, so that the picture keeps updating during a drag.
GRACE_SECONDS = 0.5
GRACE_SECONDS_ONCE_SHOWN = 0.08
PROGRESS_SECONDS = 0.1
TURN_SECONDS = 0.01
FAILED = "The analysis failed:"

log = logging.getLogger(__name__)


class Outcome(Enum):
    """What a job reports to the GUI thread."""

    PROGRESS = auto()
    FINISHED = auto()
    FAILED = auto()
    DROPPED = auto()


Post = Callable[["Job", Outcome, Any], None]


@dataclass(eq=False)
class Job:
    """One run of an analysis. The GUI thread sets `outdated` and `cancelled`; its thread owns the rest."""

    key: Hashable
    steps: Steps[Any]
    deliver: Post
    outdated: bool = False
    cancelled: bool = False
    shown: bool = False
    fraction: float = 0.0
    seconds: float = 0.0
    reported_at: float = 0.0

    @property
    def unwanted(self) -> bool:
        expected = self.seconds / max(self.fraction, 0.1)
        grace = GRACE_SECONDS_ONCE_SHOWN if self.shown else GRACE_SECONDS
        return self.cancelled or (self.outdated and expected > grace)


def describe_failure(error: Exception) -> str:
    """One sentence for the user. What isn't their doing goes to the log as well."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There isn't enough memory for this."
    log.error("An analysis failed", exc_info=error)
    return f"{FAILED} {type(error).__name__}: {error}"


class JobThread(threading.Thread):
    """A thread that runs its jobs round-robin, each for a short time slice."""

    def __init__(self, name: str, post: Post, give_way: Callable[[Job], Any]) -> None:
        """`post` hands an outcome to the GUI thread; `give_way` blocks while more urgent work runs."""
        super().__init__(name=name, daemon=True)
        self._post, self._give_way = post, give_way
        self.jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._stopping = False

    def stop(self) -> None:
        self._stopping = True
        self.jobs.put(None)

    def run(self) -> None:
        while not self._stopping:
            self._take_turn(self.jobs.get())

    def _take_turn(self, job: Job | None) -> None:
        if job is None:  # only to wake the thread
            return
        turn_ends = job.seconds + TURN_SECONDS
        while not self._stopping and self._step(job):
            if job.seconds > turn_ends:
                self.jobs.put(job)
                return

    def _step(self, job: Job) -> bool:
        """Advance the job by one step, and say whether it goes on."""
        self._give_way(job)
        if job.unwanted:
            job.steps.close()
            self._post(job, Outcome.DROPPED, None)
            return False
        started = time.perf_counter()
        try:
            progress: Progress = next(job.steps)
        except StopIteration as stop:
            self._post(job, Outcome.FINISHED, stop.value)
            return False
        except Exception as error:
            self._post(job, Outcome.FAILED, describe_failure(error))
            return False
        job.seconds += time.perf_counter() - started
        job.fraction = progress.fraction
        if progress.partial is not None or job.seconds > job.reported_at + PROGRESS_SECONDS:
            job.shown |= progress.partial is not None
            job.reported_at = job.seconds
            self._post(job, Outcome.PROGRESS, progress)
        return True
