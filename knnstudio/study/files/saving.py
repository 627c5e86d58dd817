"""Atomic file writes, and checks that no export overwrites its input."""

import errno
import io
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import BinaryIO

from knnstudio.data.tables.writing import write_csv
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps
from knnstudio.study.files.unfinished import creating, unfinished
from knnstudio.study.numbers import Numbers

CSV_ROWS_PER_STEP = 2000
# Where the system's own words would mislead.
REASONS = {
    errno.EBADF: "It is closed",
    errno.EEXIST: "A file has that name",
    errno.EFBIG: "It would be larger than this system allows a file to be",
    errno.ENOENT: "The folder doesn't exist",
    errno.ENOTDIR: "Part of that path is a file, not a folder",
}


def reason_for(error: OSError) -> str:
    """Why a write failed, as a sentence."""
    return f"{REASONS.get(error.errno or 0, error.strerror or error)}."


def quoted_folder(folder: Path) -> str:
    """A folder's full path in quotes, for messages."""
    return f"“{os.path.realpath(folder)}”"


def protect_inputs(paths: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to write to a file that was read, whatever name or link leads to it."""
    for path, source in product(paths, inputs):
        with suppress(OSError):  # one of them doesn't exist
            # Resolved first, for a path like new/../data.csv whose folder is yet to be made.
            if source.samefile(os.path.realpath(path)):
                raise InputError(
                    f"Saving {path.name} in {quoted_folder(path.parent)} would replace the input file "
                    f"{source.name}, so nothing was written. Save it somewhere else."
                )


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {quoted_folder(folder)} can't be made. {reason_for(error)}") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """An atomic write: to a temporary file beside `path`, which replaces it once all is on disk."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex[:12]}.part"
    try:
        if target.exists() and not target.is_file():
            raise OSError(0, "A folder or a device has that name")
        with unfinished(draft.unlink):
            with creating:
                stream = draft.open("xb")
            with stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                if not os.access(target, os.W_OK):
                    raise PermissionError(0, "The file is read-only")
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path.name} can't be saved in {quoted_folder(path.parent)}. {reason_for(error)}"
        ) from error


def save_bytes(path: Path, content: bytes) -> Steps[Path]:
    with replacing(path) as stream:
        yield Progress(0.0)
        stream.write(content)
    return path


def save_csv(path: Path, numbers: Numbers) -> Steps[Path]:
    count = max(len(values) for _, values in numbers)
    step = max(1, 10 * CSV_ROWS_PER_STEP // max(10, len(numbers)))
    with replacing(path) as stream:
        for start in range(0, max(count, 1), step):
            text = io.StringIO(newline="")
            write_csv(text, [(name, values[start : start + step]) for name, values in numbers], not start)
            stream.write(text.getvalue().encode())
            yield Progress(start / max(count, 1))
    return path


def mark_as_export(paths: Iterable[Path]) -> None:
    """Give an export's files one modification time, by which `is_exported` knows them later."""
    moment = time.time_ns() // 2_000_000_000 * 2_000_000_000  # some file systems keep only even seconds
    for path in paths:
        with suppress(OSError):  # an unmarked file is only the better protected
            os.utime(path, ns=(moment, moment))


def is_exported(path: Path) -> bool:
    """Whether this file is as an export left it: of the same time as that export's two plots."""
    try:
        return (
            len({each.stat().st_mtime_ns for each in (path, *map(path.with_stem, ("canvas", "error")))}) == 1
        )
    except OSError:
        return False
