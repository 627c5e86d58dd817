"""The project's virtual environment: made once, and brought up to date when it is stale.

Pythons from 3.7 on get far enough through this file to be told if they are too old.
"""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import debian_packages

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
RECORD = VENV / "set-up.json"
LOCK = VENV / "set-up.lock"
OLDEST_PYTHON = (3, 11)


def prepare(*extras: str) -> None:
    """Make sure that `.venv` holds the project with these extras of pyproject.toml."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("kNN Studio needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    if _is_ready(extras):
        return
    try:
        VENV.mkdir(exist_ok=True)
        with _one_at_a_time():
            if not _is_ready(extras):
                _set_up(extras)
    except KeyboardInterrupt:
        print("\nThe set-up was interrupted. The next start will do it again.", file=sys.stderr)
        raise
    except subprocess.CalledProcessError:
        sys.exit("The set-up failed, for the reason above. It needs the network.")
    except OSError as error:
        sys.exit(f"The set-up failed: {error}")


def hand_over(arguments: list[str], folder: Path | None = None) -> NoReturn:
    """Become the environment's Python."""
    command = [str(PYTHON), *arguments]
    if folder:
        os.chdir(folder)
    if sys.platform == "win32":  # there, exec returns to the prompt at once and loses the exit status
        signal.signal(signal.SIGINT, lambda *_: None)  # the app gets it too, and may have work to save
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _is_ready(extras: tuple[str, ...]) -> bool:
    record = _read_record()
    return _is_sound(record) and record["project"] == _project() and set(extras) <= set(record["extras"])


def _is_sound(record: dict[str, Any]) -> bool:
    return record.get("home") == _home() and PYTHON.exists()


def _home() -> str:
    """An environment survives neither a move nor a change of Python."""
    return f"{ROOT}, Python {sys.version_info.major}.{sys.version_info.minor}"


def _project() -> int:
    return zlib.crc32((ROOT / "pyproject.toml").read_bytes())


def _read_record() -> dict[str, Any]:
    try:
        return dict(json.loads(RECORD.read_bytes()))
    except (OSError, ValueError):
        return {}


def _set_up(extras: tuple[str, ...]) -> None:
    print(f"Setting up {VENV}. Later starts skip this.", file=sys.stderr)
    debian_packages.install(debian_packages.missing_to_run())
    before = _read_record()
    wanted = sorted({*extras, *before.get("extras", [])})
    made_by_hand = PYTHON.exists() and not RECORD.exists()
    keep = made_by_hand or _is_sound(before)
    # An empty record marks unfinished work: pip takes a half-written package for installed.
    RECORD.write_text("{}")
    if not keep:
        _create_afresh()
    try:
        _install(wanted)
    except subprocess.CalledProcessError as error:
        if keep and error.returncode > 0:  # pip gave up in good order, so what worked still works
            _restore(before)
        raise
    RECORD.write_text(json.dumps({"home": _home(), "project": _project(), "extras": wanted}))


def _restore(record: dict[str, Any]) -> None:
    if record:
        RECORD.write_text(json.dumps(record))
    else:
        RECORD.unlink()


def _create_afresh() -> None:
    for entry in set(VENV.iterdir()) - {RECORD, LOCK}:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    _run(sys.executable, "-m", "venv", str(VENV))


def _install(extras: list[str]) -> None:
    project = f".[{','.join(extras)}]" if extras else "."
    _run(str(PYTHON), "-P", "-m", "pip", "install", "--disable-pip-version-check", "--editable", project)


def _run(*command: str) -> None:
    # Standard output is kept for the app, whose CSV may be going to a file.
    subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """A second start would otherwise take a set-up in progress for an interrupted one, and delete it."""
    with LOCK.open("w") as lock:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            sys.exit(f"Another start is setting up {VENV}. Try again when it has finished.")
        yield
