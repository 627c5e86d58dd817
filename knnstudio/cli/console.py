"""Notes and progress go to standard error, and numbers to standard output."""

import io
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO, TypeVar

from knnstudio.data.tables.writing import write_csv
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps, drain
from knnstudio.study.files.saving import reason_for
from knnstudio.study.files.unfinished import unfinished
from knnstudio.study.numbers import Numbers

T = TypeVar("T")


class PipeClosedError(Exception):
    """The program that reads the output, such as `head`, has closed the pipe."""


def say(*notes: str, end: str = "\n") -> None:
    """Print notes to standard error. If that fails they are lost, and the command goes on."""
    for note in filter(None, notes):
        with suppress(OSError):
            print(note, end=end, file=sys.stderr, flush=True)


def run(label: str, steps: Steps[T]) -> T:
    """Run the steps, and show their progress if they are slow: in place on a terminal, else every 10 s."""
    live = sys.stderr.isatty()
    interval = 0.3 if live else 10.0
    due = time.monotonic() + interval

    def report(progress: Progress) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + interval
            say(f"{label}: {progress.fraction:4.0%}", end="\r" if live else "\n")

    try:
        return drain(steps, report)
    finally:
        if live:
            say(" " * (len(label) + 6), end="\r")


def print_numbers(numbers: Numbers) -> None:
    with _output() as stream:
        write_csv(stream, numbers)


def print_lines(lines: Iterable[object]) -> None:
    with _output() as stream:
        print(*lines, sep="\n", file=stream)


@contextmanager
def _output() -> Iterator[TextIO]:
    """Standard output. A file that was empty is left empty unless all is written: half a CSV looks whole."""
    try:
        descriptor = sys.stdout.fileno()
    except io.UnsupportedOperation:  # a caller's own stream in memory
        yield sys.stdout
        return
    before, original = os.fstat(descriptor), os.dup(descriptor)

    def roll_back() -> None:
        # What is still buffered, or still being printed, goes nowhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        if stat.S_ISREG(before.st_mode) and not before.st_size:
            os.ftruncate(original, 0)
            os.lseek(original, 0, os.SEEK_SET)

    try:
        with unfinished(roll_back):
            yield sys.stdout
            sys.stdout.flush()
    except BrokenPipeError as error:
        raise PipeClosedError from error
    except OSError as error:
        raise InputError(f"The output can't be written. {reason_for(error)}") from error
    finally:
        os.close(original)
