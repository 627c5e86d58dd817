"""Check that Qt can start. When it can't, Qt itself aborts without naming the library or display it lacks."""

import ctypes
import importlib.util
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

from knnstudio.engine.errors import InputError

NO_WINDOW_NEEDED = "`evaluate`, `predict` and `export` need no display."
DISPLAYS = {"wayland": "WAYLAND_DISPLAY", "xcb": "DISPLAY"}
PLUGINS = {"xcb": "plugins/platforms/libqxcb.so", "wayland": "plugins/platforms/libqwayland.so"}


def require_qt(*, display: bool) -> None:
    if sys.platform == "win32" and not display:
        # Qt's offscreen platform doesn't ask Windows for fonts, and would draw no text.
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"]) / "Fonts"))
    if sys.platform != "linux":
        return
    problems = []
    for platform in _platforms() if display else ["offscreen"]:
        if problem := _problem_with(platform.split(":")[0]):
            problems.append(problem)
            continue
        if problems:  # Qt would try those first, and can abort on them
            os.environ["QT_QPA_PLATFORM"] = platform
        return
    message = " ".join(dict.fromkeys(problems)) or "There is no display to open the window on."
    raise InputError(f"{message} {NO_WINDOW_NEEDED}" if display else message)


def loading_problem(*libraries: Path) -> str | None:
    for library in libraries:
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            reported = re.findall(r"^(\S+): cannot open shared object", str(error))
            missing = _missing_from(libraries) or reported
            if not missing:
                return f"Qt doesn't load on this system: {error}"
            return (
                f"Qt needs {', '.join(missing)}, which this system lacks. "
                "Use its package manager to install what is missing, and start again."
            )
    return None


def _platforms() -> list[str]:
    """Qt's platforms in the order to try them: those asked for, then those that have a display."""
    chosen = filter(None, os.environ.get("QT_QPA_PLATFORM", "").split(";"))
    return [*chosen, *(platform for platform, variable in DISPLAYS.items() if os.environ.get(variable))]


def _problem_with(platform: str) -> str | None:
    if platform.startswith("wayland") and not _wayland_answers():
        return f"The Wayland display “{_wayland_display()}” can't be opened."
    package = importlib.util.find_spec("PySide6")
    if package is None or package.origin is None:
        return "PySide6 is not installed."
    names = ["lib/libQt6Widgets.so.6", *([PLUGINS[platform]] if platform in PLUGINS else [])]
    paths = [Path(package.origin).parent / "Qt" / name for name in names]
    # A distribution's own PySide6 has no such folder, and brings its libraries along.
    problem = loading_problem(*filter(Path.exists, paths))
    if problem is None and platform == "xcb" and not _display_answers():
        return f"The display “{os.environ.get('DISPLAY', '')}” can't be opened."
    return problem


def _missing_from(libraries: tuple[Path, ...]) -> list[str]:
    """All at once, where the loader stops at the first."""
    try:
        listing = subprocess.run(["ldd", *libraries], capture_output=True, text=True).stdout
    except OSError:
        return []
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def _wayland_display() -> str:
    return os.environ.get("WAYLAND_DISPLAY", "wayland-0")


def _wayland_answers() -> bool:
    if "WAYLAND_SOCKET" in os.environ:  # a connection that the compositor has already made
        return True
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), _wayland_display())))
        except OSError:
            return False
    return True


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets when its last client leaves, and would then refuse Qt.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return not xcb.xcb_connection_has_error(connection)
