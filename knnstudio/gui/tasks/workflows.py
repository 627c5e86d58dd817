"""Jobs that alternate between the GUI thread and the worker, written as one generator."""

from collections.abc import Callable, Generator
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from knnstudio.engine.progress import Progress, Steps
from knnstudio.gui.tasks.threads import describe_failure
from knnstudio.gui.tasks.worker import CANCELLED, Worker

SAVING, EXPORTING = "Saving", "Exporting"
# A workflow yields steps, for the worker to run, and gets their result; or a condition to wait for; or, if
# it has many short steps, the progress of the whole.
Workflow = Generator[Steps[Any] | Callable[[], bool] | Progress, Any, None]


class Workflows(QObject):
    """Runs workflows side by side, each once `ready` holds. One that fails says why in `failed`."""

    failed = Signal(str)

    def __init__(
        self, worker: Worker, parent: QObject | None = None, ready: Callable[[], bool] = lambda: True
    ) -> None:
        super().__init__(parent)
        self._worker, self._ready = worker, ready
        self.runs: list[_Run] = []

    @property
    def busy(self) -> bool:
        return bool(self.runs)

    def running(self, label: str) -> bool:
        return any(run.label == label for run in self.runs)

    def start(self, label: str, workflow: Workflow) -> None:
        run = _Run(self, self._worker, label, workflow)
        self.runs.append(run)
        run.wait_for(self._ready)

    def abandon(self, spared: str | None = None) -> None:
        """End every workflow but those with the label `spared`."""
        for run in list(self.runs):
            if run.label != spared:
                run.end("")


class _Run(QObject):
    """One workflow in progress."""

    def __init__(self, owner: Workflows, worker: Worker, label: str, workflow: Workflow) -> None:
        super().__init__(owner)
        self._owner, self._worker, self._workflow = owner, worker, workflow
        self.label = label
        self.fraction: float | None = None
        self._condition: Callable[[], bool] | None = None
        self._channel = worker.channel(label, cached=False, thread="saving" if label == SAVING else "long")
        self._channel.on(finished=self.advance, failed=self.end)
        worker.changed.connect(self._check, Qt.ConnectionType.QueuedConnection)

    def advance(self, result: Any) -> None:
        try:
            wanted = self._workflow.send(result)
        except StopIteration:
            self.end("")
        except Exception as error:
            self.end(describe_failure(error))
        else:
            if isinstance(wanted, Progress):
                self.fraction, self._condition = wanted.fraction, lambda: True
                self._worker.changed.emit()  # it goes on once waiting events have had their turn
            elif callable(wanted):
                self.wait_for(wanted)
            else:
                self._channel.request(lambda: wanted)

    def wait_for(self, condition: Callable[[], bool]) -> None:
        self._condition = condition
        self._check()

    def end(self, problem: str) -> None:
        self._condition = self.fraction = None
        self._workflow.close()
        self._worker.release(self._channel)
        self._owner.runs.remove(self)
        self.deleteLater()
        if problem and problem != CANCELLED:
            self._owner.failed.emit(problem)

    def _check(self) -> None:
        if self._condition and self._condition():
            self._condition = None
            self.advance(None)
