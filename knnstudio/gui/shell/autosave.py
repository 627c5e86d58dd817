"""A copy of unsaved work on disk, which the next start offers if this run doesn't end properly."""

import json
import os
import shutil
import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from copy import copy as copy_of
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QObject, QSettings, QTimer
from PySide6.QtWidgets import QWidget

from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps
from knnstudio.gui.context import AppContext
from knnstudio.gui.shell.work_files import Work, WorkFiles
from knnstudio.gui.widgets import dialogs

DELAY_MILLISECONDS = 1000
RETRY_MILLISECONDS = 10_000
# A large study is copied less often: one more millisecond for this many bytes.
BYTES_PER_MILLISECOND = 2000
# Beside each copy: the path and checksum of the file that the work belongs to.
ORIGIN_SUFFIX = ".json"

Found = tuple[list[tuple[WorkFiles[Any], Work]], list[str]]


def autosave_folder() -> Path:
    """Beside the settings, whose INI form has a folder on every platform."""
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "knnstudio", "knnstudio")
    return Path(settings.fileName()).parent / "autosave"


class Autosave(QObject):
    """Copies unsaved work to a folder of this process's own, with a lock that says it is alive."""

    def __init__(self, context: AppContext, kinds: Sequence[WorkFiles[Any]], window: QWidget) -> None:
        super().__init__(window)
        self._context, self._window = context, window
        self._kinds = {kind.suffix: kind for kind in kinds}
        self._folder = autosave_folder() / uuid.uuid4().hex
        self._lock = _lock_of(self._folder)
        self._paths: dict[Work, Path] = {}
        self._written: dict[Work, Work] = {}  # each work as it was when last copied
        self._tried: list[Work] = []  # since the timer fired, so that a failure holds up no other
        self._orphans: list[Path] = []
        self._restored: list[Path] = []  # other runs' folders, which go once our own copies stand
        self._channel = context.worker.channel("Autosaving", cached=False, thread="saving")
        self._channel.on(finished=self._note_written, failed=self._retry)
        self._channel.quiet = True
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self.write)
        for kind in kinds:
            kind.changed.connect(self._schedule)

    def write(self) -> None:
        """Copy each unsaved study or course that has changed."""
        self._tried.clear()
        self._write_next()

    def clear(self) -> None:
        self.timer.stop()
        self._channel.cancel()
        self._drop_restored()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._lock.unlock()

    def offer_recovery(self) -> None:
        runs = (path for path in self._folder.parent.glob("*") if path.is_dir() and path != self._folder)
        self._orphans = [run for run in runs if _lock_of(run).tryLock(0)]
        copies = [copy for run in self._orphans for suffix in self._kinds for copy in run.glob(f"*{suffix}")]
        copies.sort(key=os.path.getmtime)
        if not copies:
            self._discard()
            return
        counts = Counter(self._kinds[copy.suffix].nouns for copy in copies)
        names = (f"the {one}" if n == 1 else f"the {n} {several}" for (one, several), n in counts.items())
        what = f"{' and '.join(names)} that {'was' if len(copies) == 1 else 'were'}"
        steps = " The latest opens, and Undo reaches the others." * (max(counts.values()) > 1)
        question = f"kNN Studio didn't close properly. Restore {what} unsaved?{steps}"
        restore = (
            "&Restore",
            lambda: self._context.loader.load("Restoring", self._read(copies), self._restore),
        )
        dialogs.ask(self._window, question, risky=("&Discard", self._discard), safe=restore, cancel="&Later")

    def _read(self, copies: list[Path]) -> Steps[Found]:
        """The works in these copies, and what is wrong with those that can't be read."""
        works, problems = [], []
        for copy in copies:
            kind = self._kinds[copy.suffix]
            try:
                work = yield from kind.read(copy)
            except InputError as error:
                problems.append(str(error))
                continue
            with suppress(OSError, ValueError):  # without an origin, Save asks for a name
                match json.loads(copy.with_suffix(ORIGIN_SUFFIX).read_bytes()):
                    case [str(path), str(checksum)]:
                        work.path, work.checksum = Path(path), checksum
            works.append((kind, work))
        return works, problems

    def _restore(self, found: Found) -> None:
        works, problems = found
        for kind, work in works:
            kind.restore(work)
        if problems:  # the copies stay, for the next start to offer again
            dialogs.tell(self._window, "\n".join(["Not everything could be restored.", *problems]))
        else:
            self._restored += self._orphans
        self.timer.stop()
        self.write()

    def _discard(self) -> None:
        for run in self._orphans:
            shutil.rmtree(run, ignore_errors=True)

    def _write_next(self) -> None:
        if self._channel.busy:
            return
        unsaved = {work: suffix for suffix, kind in self._kinds.items() for work in kind.unsaved}
        for work in set(self._paths) - set(unsaved):
            copy = self._paths.pop(work)
            self._written.pop(work, None)
            with suppress(OSError):  # at worst, it is offered after a crash
                copy.unlink()
                copy.with_suffix(ORIGIN_SUFFIX).unlink()
        due = [work for work in unsaved if not self._is_copied(work)]
        if not due:
            self._drop_restored()
        elif untried := [work for work in due if work not in self._tried]:
            self._start_copy(untried[0], unsaved[untried[0]])
        else:
            self._schedule(RETRY_MILLISECONDS)

    def _is_copied(self, work: Work) -> bool:
        copied = self._written.get(work)
        return copied is not None and (copied.content, _origin(copied)) == (work.content, _origin(work))

    def _start_copy(self, work: Work, suffix: str) -> None:
        self._tried.append(work)
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            self._retry(f"{self._folder} can't be made. {error.strerror}.")
            return
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        path = self._paths.setdefault(work, self._folder / f"{uuid.uuid4().hex}{suffix}")
        self._channel.request(_copy, path, work, copy_of(work))

    def _note_written(self, written: tuple[Work, Work]) -> None:
        work, snapshot = written
        self._written[work] = snapshot
        self._write_next()

    def _retry(self, problem: str) -> None:
        reason = problem.rpartition("”. ")[2]  # the copy's own name and folder would only hide it
        self._context.said.emit(f"Autosave failed, and will try again. {reason}")
        self._write_next()

    def _drop_restored(self) -> None:
        while self._restored:
            shutil.rmtree(self._restored.pop(), ignore_errors=True)

    def _schedule(self, milliseconds: int = DELAY_MILLISECONDS) -> None:
        milliseconds += self._context.study.dataset.x.nbytes // BYTES_PER_MILLISECOND
        if not self.timer.isActive() or milliseconds < min(self.timer.interval(), self.timer.remainingTime()):
            self.timer.start(milliseconds)


def _origin(work: Work) -> list[str | None]:
    return [str(work.path), work.checksum] if work.path else []


def _copy(path: Path, work: Work, snapshot: Work) -> Steps[tuple[Work, Work]]:
    from knnstudio.study.files.saving import save_bytes

    yield from snapshot.saving(path)
    # Second, so that a crash between the two leaves an old checksum, which makes Save ask.
    yield from save_bytes(path.with_suffix(ORIGIN_SUFFIX), json.dumps(_origin(snapshot)).encode())
    return work, snapshot


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old
    return lock
