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
LaneName = Literal["canvas", "long", "loading", "saving"]

# The longest that one step of background work waits for a repaint or for the canvas.
GIVE_WAY_SECONDS = 0.03
SLOW_MILLISECONDS = 70
CANCELLED = "Cancelled."


class Channel(QObject):
    """One view's line to the worker. Its latest request wins.

    `drawable` carries everything worth drawing: partial results, and results that a newer request
    has just overtaken. `finished` carries only the whole result of the latest request.
    """

    drawable = Signal(object)
    finished = Signal(object)
    failed = Signal(str)
    changed = Signal()

    def __init__(self, worker: "Worker", label: str, lane: JobThread, cache: ResultCache | None) -> None:
        super().__init__(worker)
        self.label = label
        self.fraction: float | None = None  # None when idle
        self.slow = False  # busy for long enough that the user should be told
        self.interrupted = False
        self.quiet = False  # neither shown nor cancelled from the status bar
        self._lane = lane
        self._cache = cache
        self._wanted: tuple[Analysis, tuple[Hashable, ...]] | None = None
        self._running: Job | None = None
        self._patience = QTimer(self, singleShot=True, interval=SLOW_MILLISECONDS)
        self._patience.timeout.connect(self._become_slow)

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def has_request(self) -> bool:
        return self._wanted is not None

    @property
    def lane(self) -> JobThread:
        return self._lane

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
        self._patience.stop()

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
        self._patience.start()
        self._lane.submit(self._running)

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
    """One thread for each kind of work, so that a call that can't yield holds up only its own kind."""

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
        # The long lane goes on a moment after the canvas's job, so that its picture is painted first.
        self._after_canvas = QTimer(self, singleShot=True, interval=5)
        self._after_canvas.timeout.connect(self._canvas_idle.set)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.lanes: dict[LaneName, JobThread] = {
            name: JobThread(
                f"{name} lane",
                self._posted.emit,
                self._wait_for_canvas if name == "long" else self._wait_if_long,
            )
            for name in get_args(LaneName)
        }
        self._canvas_lane = self.lanes["canvas"]
        for lane in self.lanes.values():
            lane.start()

    def channel(
        self, label: str, *, canvas: bool = False, cached: bool = True, lane: LaneName = "long"
    ) -> Channel:
        """A new channel. `label` names its work beside the progress bar; `canvas` is short for that lane.

        Work with side effects or on files must not be `cached`: then every request runs.
        """
        channel = Channel(
            self, label, self.lanes["canvas" if canvas else lane], self._cache if cached else None
        )
        channel.changed.connect(self._note_change)
        self.channels.append(channel)
        return channel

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
        return any(channel.busy and channel.lane is self._canvas_lane for channel in self.channels)

    @contextmanager
    def painting(self) -> Iterator[None]:
        """Hold the lanes between steps, since each paint callback would queue behind them for the GIL."""
        self._not_painting.clear()
        try:
            yield
        finally:
            self._not_painting.set()

    def shut_down(self, seconds: float = 0.5) -> bool:
        """Cancel everything, and say whether the threads ended in time."""
        for channel in self.channels:
            channel.cancel()
        lanes = self.lanes.values()
        for lane in lanes:
            lane.stop()
        deadline = time.monotonic() + seconds
        for lane in lanes:
            lane.join(max(0.0, deadline - time.monotonic()))
        return not any(lane.is_alive() for lane in lanes)

    def _wait_if_long(self, job: Job) -> None:
        if job.seconds > GIVE_WAY_SECONDS:
            self._not_painting.wait(GIVE_WAY_SECONDS)

    def _wait_for_canvas(self, _: Job) -> None:
        self._canvas_idle.wait(GIVE_WAY_SECONDS)
        self._not_painting.wait(GIVE_WAY_SECONDS)

    def _note_change(self) -> None:
        # Only quick canvas jobs have right of way.
        urgent = (c.busy and not c.slow and c.lane is self._canvas_lane for c in self.channels)
        if any(urgent):
            self._canvas_idle.clear()
            self._after_canvas.stop()
        elif not self._canvas_idle.is_set() and not self._after_canvas.isActive():
            self._after_canvas.start()
        self.changed.emit()

    def _deliver(self, job: Job, outcome: Outcome, payload: Any) -> None:
        job.deliver(job, outcome, payload)
