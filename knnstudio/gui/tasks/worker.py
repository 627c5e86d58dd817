"""How views ask for analyses and get results back on the GUI thread."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from knnstudio.engine.progress import Steps
from knnstudio.gui.tasks.threads import Job, JobThread, Outcome
from knnstudio.study.cache import ResultCache

Analysis = Callable[..., Steps[Any]]
ThreadName = Literal["canvas", "long", "loading", "saving", "text"]

# The longest that one step of background work waits for a repaint or for the canvas.
GIVE_WAY_SECONDS = 0.03
SLOW_MILLISECONDS = 70
CANCELLED = "Cancelled."


class Channel(QObject):
    """A queue of one request, through which a view runs an analysis on the worker. The latest wins.

    `drawable` carries everything worth drawing: partial results, and results that a newer request
    has just overtaken. `finished` carries only the whole result of the latest request.
    """

    drawable = Signal(object)
    finished = Signal(object)
    failed = Signal(str)
    changed = Signal()

    def __init__(self, parent: QObject, label: str, thread: JobThread, cache: ResultCache | None) -> None:
        super().__init__(parent)
        self.label, self.job_thread, self._cache = label, thread, cache
        self.fraction: float | None = None  # None when idle
        self.slow = False  # busy for long enough that the user should be told
        self.interrupted = False
        self.quiet = False  # neither shown nor cancelled from the status bar
        self._wanted: tuple[Analysis, tuple[Hashable, ...]] | None = None
        self._running: Job | None = None
        self._slow_timer = QTimer(self, singleShot=True, interval=SLOW_MILLISECONDS)
        self._slow_timer.timeout.connect(self._become_slow)

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def has_request(self) -> bool:
        return self._wanted is not None

    def is_computing(self, key: Hashable) -> bool:
        """Whether this result is on its way to the cache, or will be once the user resumes the work."""
        running = self._running is not None and key in (self._running.key, self._wanted)
        return self._cache is not None and (running or (self.interrupted and key == self._wanted))

    def on(self, **slots: Callable[..., object]) -> "Channel":
        """Connect signals by name, and return the channel."""
        for signal, slot in slots.items():
            getattr(self, signal).connect(slot)
        return self

    def request(self, analysis: Analysis, *arguments: Hashable) -> None:
        """Run the generator function `analysis` on frozen arguments, which are also the cache's key."""
        key = (analysis, arguments)
        if self._cache and key == self._wanted:
            return
        self._wanted = key
        self.interrupted = False
        cached = self._cache.get(key) if self._cache else None
        if cached is not None:
            self._abandon()
            self._finish(cached)
        elif self._running:
            self._running.outdated = True
        else:
            self._start()
        self.changed.emit()

    def cancel(self) -> None:
        """Forget the request: nothing more is delivered."""
        self._wanted = None
        self.interrupted = False
        self._abandon()
        self.changed.emit()

    def interrupt(self) -> None:
        """Stop at the user's wish. A view's request stays stopped until `resume`."""
        if self._running and not self.quiet:
            self._abandon()
            self.interrupted = self._cache is not None
            self.failed.emit(CANCELLED)
            self.changed.emit()

    def resume(self) -> None:
        if self.interrupted:
            self.interrupted = False
            self._start()
            self.changed.emit()

    def _abandon(self) -> None:
        if self._running:
            self._running.cancelled = True
        self._fall_idle()

    def _fall_idle(self) -> None:
        self._running = self.fraction = None
        self.slow = False
        self._slow_timer.stop()

    def _become_slow(self) -> None:
        self.slow = not self.quiet
        self.changed.emit()

    def _start(self) -> None:
        assert self._wanted
        analysis, arguments = self._wanted

        def steps() -> Steps[Any]:
            return (yield from analysis(*arguments))

        self._running = Job(self._wanted, steps(), self._receive)
        self.fraction = 0.0
        self._slow_timer.start()
        self.job_thread.jobs.put(self._running)

    def _finish(self, result: Any) -> None:
        self.drawable.emit(result)
        self.finished.emit(result)

    def _receive(self, job: Job, outcome: Outcome, payload: Any) -> None:
        if job is not self._running:
            return
        if outcome is Outcome.PROGRESS:
            self.fraction = payload.fraction
            if payload.partial is not None:
                self.drawable.emit(payload.partial)
        else:
            self._fall_idle()
            if outcome is Outcome.FINISHED and self._cache:
                self._cache.put(job.key, payload)
            if job.outdated:
                self._start()
                if outcome is Outcome.FINISHED:
                    self.drawable.emit(payload)
            elif outcome is Outcome.FINISHED:
                self._finish(payload)
            else:
                self.failed.emit(payload)
        self.changed.emit()


class Worker(QObject):
    """The background threads: one for each kind of work, so that a long call holds up only its own kind."""

    changed = Signal()
    _posted = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.channels: list[Channel] = []
        self._cache = ResultCache()
        self._not_painting = threading.Event()
        self._not_painting.set()
        self._canvas_idle = threading.Event()
        self._canvas_idle.set()
        # The long thread goes on a moment after the canvas's job, so that its picture is painted first.
        self._after_canvas = QTimer(self, singleShot=True, interval=5)
        self._after_canvas.timeout.connect(self._canvas_idle.set)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._threads: dict[ThreadName, JobThread] = {}
        for name in get_args(ThreadName):
            give_way = self._wait_for_canvas if name == "long" else self._wait_if_long
            self._threads[name] = JobThread(f"{name} jobs", self._posted.emit, give_way)
            self._threads[name].start()

    def channel(
        self, label: str, *, canvas: bool = False, cached: bool = True, thread: ThreadName = "long"
    ) -> Channel:
        """A new channel. `label` names its work beside the progress bar; `canvas` is short for that thread.

        Work with side effects or on files must not be `cached`: then every request runs.
        """
        cache = self._cache if cached else None
        channel = Channel(self, label, self._threads["canvas" if canvas else thread], cache)
        self.channels.append(channel)
        return channel.on(changed=self._note_change)

    def cached(self, request: tuple[Any, ...]) -> Any:
        """The result of an analysis on the arguments that follow it, or None if it isn't at hand."""
        return self._cache.get((request[0], request[1:]))

    def is_computing(self, request: tuple[Any, ...]) -> bool:
        return any(channel.is_computing((request[0], request[1:])) for channel in self.channels)

    def release(self, channel: Channel) -> None:
        """For the channel of a dialog or view that closes before the window does."""
        channel.cancel()
        self.channels.remove(channel)
        channel.deleteLater()

    @property
    def busy(self) -> bool:
        return any(channel.busy for channel in self.channels)

    @property
    def canvas_busy(self) -> bool:
        return bool(self._busy_on_canvas())

    @contextmanager
    def painting(self) -> Iterator[None]:
        """Pause the threads between steps, since each paint callback would queue behind them for the GIL."""
        self._not_painting.clear()
        try:
            yield
        finally:
            self._not_painting.set()

    def shut_down(self, seconds: float = 0.5) -> bool:
        """Cancel everything, and say whether the threads ended in time."""
        for channel in self.channels:
            channel.cancel()
        threads = self._threads.values()
        for thread in threads:
            thread.stop()
        deadline = time.monotonic() + seconds
        for thread in threads:
            thread.join(max(0.0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in threads)

    def _busy_on_canvas(self) -> list[Channel]:
        return [each for each in self.channels if each.busy and each.job_thread is self._threads["canvas"]]

    def _wait_if_long(self, job: Job) -> None:
        if job.seconds > GIVE_WAY_SECONDS:
            self._not_painting.wait(GIVE_WAY_SECONDS)

    def _wait_for_canvas(self, _: Job) -> None:
        self._canvas_idle.wait(GIVE_WAY_SECONDS)
        self._not_painting.wait(GIVE_WAY_SECONDS)

    def _note_change(self) -> None:
        # Only quick canvas jobs have priority.
        if not all(channel.slow for channel in self._busy_on_canvas()):
            self._canvas_idle.clear()
            self._after_canvas.stop()
        elif not self._canvas_idle.is_set() and not self._after_canvas.isActive():
            self._after_canvas.start()
        self.changed.emit()

    def _deliver(self, job: Job, outcome: Outcome, payload: Any) -> None:
        job.deliver(job, outcome, payload)
