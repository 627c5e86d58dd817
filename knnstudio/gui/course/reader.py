"""Works out a step's live values, its solution and its formulas in the background."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from knnstudio.course.course import Question, QuestionKind
from knnstudio.course.live_text import Lookup, Value, computed, placeholders
from knnstudio.course.questions import Solution, solve
from knnstudio.course.values import curves_request
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps
from knnstudio.gui.course.typesetting import prepare
from knnstudio.gui.tasks.worker import CANCELLED, Worker
from knnstudio.study.live_values import Request
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

# How long the old numbers may stand before those that are still unknown give way to dots.
PATIENCE_MILLISECONDS = 150
UNKNOWN = "…"


@dataclass(frozen=True)
class Passage:
    """Texts to fill in from a study, and perhaps a question to solve on it."""

    texts: tuple[str, ...]
    study: Study
    view_state: ViewState
    question: Question | None = None

    @cached_property
    def requests(self) -> dict[str, Request | None]:
        """The analysis behind each placeholder. The curves that a question on k needs go by an empty name."""
        found: dict[str, Request | None] = {}
        question = self.question
        asked = (question.answer, *question.options, *question.scores) if question else ()
        for placeholder in placeholders(*self.texts, *asked):
            try:
                found[placeholder] = Lookup.of(placeholder, self.study, self.view_state).request
            except InputError:
                found[placeholder] = None
        if question and question.kind is QuestionKind.K:
            found[""] = curves_request(self.study, self.view_state)
        return found


@dataclass(frozen=True)
class Reading:
    """A passage's values, all from one study. `solution` is a sentence if there can't be one."""

    passage: Passage
    values: dict[str, Value]
    solution: Solution | str | None
    complete: bool


class Reader(QObject):
    """Reads passages, from the results that the page computes where it can.

    A quick reading finishes even if a newer passage has come, so that the numbers keep up with a drag.
    """

    read = Signal(object)

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = worker
        self._wanted: Passage | None = None
        self._current: Passage | None = None
        self._results: dict[Request, Any] = {}
        self._asked: Request = ()
        self._known_when_read: int | None = None
        self._overdue = False
        self._computing = worker.channel("Working out the text's numbers")
        self._computing.on(finished=self._take_result, failed=self._take_failure)
        self._reading = worker.channel("", cached=False, thread="text")
        self._reading.on(finished=self._take_reading, failed=self._give_up).quiet = True
        # A moment later the page has made its own requests, which needn't then be run twice.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._gather)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self._lose_patience)
        worker.changed.connect(self._wake)

    @property
    def busy(self) -> bool:
        return self._soon.isActive() or self._computing.busy or self._reading.busy

    def request(self, passage: Passage | None) -> None:
        """Read this passage next. None stops all reading."""
        before, self._wanted = self._wanted, passage
        if passage == before:
            self._wanted = before
        elif not passage or not before or passage.texts != before.texts:
            self._reading.cancel()
            self._rest()
            self._begin()
        elif self._current is None or self._overdue:
            self._begin()

    def _rest(self) -> None:
        self._current, self._overdue = None, False
        self._patience.stop()

    def _begin(self) -> None:
        self._current, self._results, self._known_when_read = self._wanted, {}, None
        if self._current is None:
            self._computing.cancel()
        elif not self._overdue:
            self._patience.start()
        self._wake()

    def _wake(self) -> None:
        if self._current and not self._soon.isActive():
            self._soon.start()

    def _lose_patience(self) -> None:
        self._overdue = True
        if self._wanted is not self._current:
            self._begin()
        self._wake()

    def _gather(self) -> None:
        if (passage := self._current) is None:
            return
        try:
            needed = list(dict.fromkeys(filter(None, passage.requests.values())))
        except InputError as error:
            self._give_up(str(error))
            return
        for request in needed:
            if request not in self._results and (result := self._worker.cached(request)) is not None:
                self._results[request] = result
        missing = [request for request in needed if request not in self._results]
        if self._computing.has_request and self._asked not in missing:
            self._computing.cancel()
        unclaimed = [request for request in missing if not self._worker.is_computing(request)]
        if unclaimed and not self._computing.has_request:
            self._asked = unclaimed[0]
            self._computing.request(*self._asked)
        known = len(needed) - len(missing)
        if (self._overdue or not missing) and known != self._known_when_read and not self._reading.busy:
            self._known_when_read = known
            self._reading.request(partial(_read, passage, dict(self._results)))

    def _take_result(self, result: Any) -> None:
        self._results[self._asked] = result

    def _take_failure(self, problem: str) -> None:
        if problem != CANCELLED:  # which Resume Work takes up again
            self._take_result(InputError(problem))

    def _give_up(self, problem: str) -> None:
        if self._current:
            self._take_reading(Reading(self._current, {}, problem, complete=True))

    def _take_reading(self, reading: Reading) -> None:
        if reading.complete and reading.passage is self._current:
            self._rest()
            if self._wanted is not reading.passage:
                self._begin()
        self.read.emit(reading)


def _read(passage: Passage, results: dict[Request, Any]) -> Steps[Reading]:
    study, view_state = passage.study, passage.view_state
    waiting = [name for name, request in passage.requests.items() if request and request not in results]
    ready = [name for name in passage.requests if name and name not in waiting]
    values = (yield from computed(ready, study, view_state, results)) | dict.fromkeys(waiting, UNKNOWN)
    solution: Solution | str | None = None
    if passage.question and not waiting:
        try:
            solution = yield from solve(passage.question, study, view_state, results)
        except InputError as error:
            solution = str(error)
    for text in passage.texts:
        yield from prepare(text, values)
    return Reading(passage, values, solution, complete=not waiting)
