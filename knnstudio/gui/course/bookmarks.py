"""The step where each course was left, kept with the app's settings."""

import os
from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QSettings

from knnstudio.course.course import Course, StepRef


def set_bookmark(course: Course, ref: StepRef) -> None:
    QSettings().setValue(_key(course), f"{ref.lesson}/{ref.step}")


def bookmark_in(course: Course) -> StepRef | None:
    """None if the course was never played, or no longer has that lesson."""
    lesson, _, step = str(QSettings().value(_key(course), "")).rpartition("/")
    refs = StepRef(lesson, int(step) if step.isdecimal() else 0), StepRef(lesson)
    return next((ref for ref in refs if ref in course.steps), None)


def set_last_file(path: Path | None) -> None:
    QSettings().setValue("bookmarks/file", str(path or ""))


def last_file() -> Path | None:
    """The file of the course that was played last, if it had one and that is still there."""
    path = Path(str(QSettings().value("bookmarks/file", "")))
    return path if os.path.isfile(path) else None  # noqa: PTH113, since Path raises in a closed folder


def _key(course: Course) -> str:
    """A digest, since a title may hold anything and a key may not."""
    return f"bookmarks/{sha256(course.title.encode(errors='replace')).hexdigest()[:16]}"
