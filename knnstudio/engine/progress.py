"""Long work as a generator that yields its progress between chunks, and returns its result.

That gives progress, partial pictures, cancelling and turn-taking.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """How far the work is, from 0 to 1, and perhaps a result good enough to show meanwhile."""

    fraction: float
    partial: Any = None


Steps = Generator[Progress, None, T]


def drain(steps: Steps[T], report: Callable[[Progress], None] | None = None) -> T:
    """Run the work to its end and return its result."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result
        if report:
            report(progress)


def portion(steps: Steps[T], start: float, end: float) -> Steps[T]:
    """Run `steps` as the stretch from `start` to `end` of a larger job, without its partial results."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result
        yield Progress(start + (end - start) * progress.fraction)
