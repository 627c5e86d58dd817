"""Loads the data that replaces the open study's: a file, a lesson, an example or a generated sample."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject

from knnstudio.engine.progress import Steps
from knnstudio.gui.document import Document
from knnstudio.gui.tasks.worker import CANCELLED, Worker

T = TypeVar("T")


class Loader(QObject):
    """Runs one load at a time. A later one cancels it, as do undo, redo and data that needs no loading."""

    def __init__(self, document: Document, worker: Worker) -> None:
        super().__init__(document)
        self._document = document
        self._adopt: Callable[[Any], object] = lambda _: None
        self._subject: object = None
        self._channel = worker.channel("", cached=False, thread="loading")
        self._channel.on(finished=lambda result: self._adopt(result), failed=self._fail)
        document.superseded.connect(self._channel.cancel)

    @property
    def pending(self) -> object:
        """The `subject` of the load in progress, if there is one."""
        return self._subject if self._channel.busy else None

    def load(self, label: str, steps: Steps[T], adopt: Callable[[T], object], subject: object = None) -> None:
        """Run `steps` on the worker, and pass their result to `adopt` unless a later request has come."""
        self._channel.cancel()
        self._channel.label, self._adopt, self._subject = label, adopt, subject
        self._channel.request(lambda: steps)

    def _fail(self, problem: str) -> None:
        self._document.changed.emit()  # so that the controls show the open study again
        if problem != CANCELLED:
            self._document.refused.emit(problem)
