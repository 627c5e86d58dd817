"""The command as a process: Ctrl+C, streams that fail, and displays that are gone."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from knnstudio.engine.errors import InputError
from knnstudio.gui.shell import system
from tests.tables import patients, written

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals, devices and displays")

ROOT = Path(__file__).resolve().parents[2]
EXPORT = "export patients.csv --k 5 --out out --format csv,svg"
PREDICT = "predict patients.csv --k 5 --new patients.csv"
# `stop` signals the process from within, and then blocks in a library call that no signal ends.
PRELUDE = """
import ctypes, os, signal, sys
def stop(*_, number=signal.SIGINT):
    signal.pthread_sigmask(signal.SIG_BLOCK, [number])
    os.kill(os.getpid(), number)
    ctypes.CDLL(None).pause()
def after(owner, name, action):
    original = getattr(owner, name)
    setattr(owner, name, lambda *arguments: (original(*arguments), action())[0])
"""


@pytest.fixture
def shell(tmp_path):
    """Runs a line in which `knnstudio` is the program, with `hook` run before its start."""
    written(patients(), tmp_path / "patients.csv")

    def run(line, hook="", **variables):
        program = f"{PRELUDE}\n{hook}\nfrom knnstudio.cli import main\nsys.exit(main())"
        variables |= {"PYTHON": sys.executable, "PROGRAM": program, "PYTHONPATH": str(ROOT)}
        return subprocess.run(
            ["bash", "-c", f'knnstudio() {{ exec "$PYTHON" -c "$PROGRAM" "$@"; }}; {line}'],
            cwd=tmp_path,
            env=os.environ | variables | {"XDG_CONFIG_HOME": str(tmp_path / "settings")},
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


@pytest.mark.parametrize(
    ("command", "hook", "status"),
    [
        ("lessons", "sys.addaudithook(lambda e, a: e == 'import' and a[0] == 'numpy' and stop())", 130),
        (EXPORT, "from knnstudio.gui.plotting.plot import Plot; Plot.paint_on = stop", 130),
        (EXPORT, "os.fsync = stop", 130),
        (EXPORT, "os.fsync = lambda _: stop(number=signal.SIGTERM)", 143),
        (
            f"{PREDICT} > printed.csv",
            "import knnstudio.cli.console as c; after(c, 'write_csv', lambda: (sys.stdout.flush(), stop()))",
            130,
        ),
    ],
    ids=["importing", "painting", "saving", "terminated", "printing"],
)
def test_a_stopped_command_ends_quietly_and_leaves_no_partial_file(shell, tmp_path, command, hook, status):
    done = shell(f"knnstudio {command}", hook)
    assert done.returncode == status and "Traceback" not in done.stderr
    left = [path.name for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]
    assert left == ["patients.csv"] and not list(tmp_path.rglob("*.part"))


def test_ctrl_c_closes_a_window_that_has_nothing_to_save(shell):
    hook = "from knnstudio.gui.shell.autosave import Autosave as A\n"
    done = shell("knnstudio", hook + "after(A, 'offer_recovery', lambda: os.kill(os.getpid(), 2))")
    assert done.returncode == 130 and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "command", ["--help", "predict --help", "--version", "lessons", "evaluate patients.csv", PREDICT, EXPORT]
)
def test_output_to_a_full_disk_is_one_message(shell, command):
    done = shell(f"knnstudio {command} > /dev/full")
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert done.stderr.endswith("knnstudio: The output can't be written. No space left on device.\n")


def test_closed_output_fails_but_a_reader_may_leave(shell):
    done = shell("knnstudio lessons >&-")
    assert (done.returncode, done.stderr) == (2, "knnstudio: The output can't be written. It is closed.\n")
    done = shell("exec > >(:); wait $!; knnstudio lessons")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("command", ["predict --help > printed.csv", f"{PREDICT} > printed.csv", EXPORT])
def test_a_limit_on_file_size_is_one_message_and_leaves_no_partial_file(shell, tmp_path, command):
    done = shell(f"ulimit -f 1; knnstudio {command}", PYTHONUNBUFFERED="1", PYTHONDONTWRITEBYTECODE="1")
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert done.stderr.endswith("It would be larger than this system allows a file to be.\n")
    assert [p.name for p in tmp_path.rglob("*") if p.is_file() and p.stat().st_size] == ["patients.csv"]


@pytest.mark.parametrize("losing", ["exec 2>&-", "exec 2> /dev/full", "exec 2> >(:); wait $!"])
def test_lost_notes_change_neither_output_nor_status(shell, losing):
    done = shell(f"{losing}; knnstudio evaluate patients.csv --k 1-3")
    assert done.returncode == 0
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == ["k", "1", "2", "3"]
    for failing in ("evaluate absent.csv", "--lesson absent"):
        done = shell(f"{losing}; knnstudio {failing}")
        assert (done.returncode, done.stdout) == (2, "")


@pytest.fixture
def displays(monkeypatch, tmp_path):
    for name, value in (("WAYLAND_DISPLAY", "gone"), ("DISPLAY", "nonsense"), ("XDG_RUNTIME_DIR", tmp_path)):
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("QT_QPA_PLATFORM", "")
    monkeypatch.delenv("WAYLAND_SOCKET", raising=False)


@pytest.mark.parametrize("asked", ["", "wayland", "wayland;xcb"])
def test_a_stale_wayland_display_gives_way_to_x11_or_to_a_message(displays, monkeypatch, asked):
    monkeypatch.setenv("QT_QPA_PLATFORM", asked)
    with pytest.raises(InputError, match=r"^The Wayland display “gone” can't be opened\. The display “nons"):
        system.require_qt(display=True)
    monkeypatch.setattr(system, "_display_answers", lambda: True)
    system.require_qt(display=True)
    assert os.environ["QT_QPA_PLATFORM"] == "xcb"


def test_a_stale_x11_display_gives_way_to_wayland(displays, monkeypatch, tmp_path):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("WAYLAND_DISPLAY", "w")
    with socket.create_server(str(tmp_path / "w"), family=socket.AF_UNIX):
        system.require_qt(display=True)
    assert os.environ["QT_QPA_PLATFORM"] == "wayland"


def test_export_ignores_stale_displays(shell, displays):
    assert shell(f"knnstudio {EXPORT}", QT_QPA_PLATFORM="wayland").returncode == 0
