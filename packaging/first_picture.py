"""Open the window on an X display and watch the screen until it shows its decision map."""

import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import ImageGrab

PATIENCE_SECONDS = 60
LOOK_EVERY_SECONDS = 0.02
THINNING = 8
# Far more than the markers and buttons cover, and far less than either side of the map.
MAP_PIXELS = 25_000
TINT = 20


def seconds_to_first_picture(command: Sequence[str], variables: Mapping[str, str], folder: str) -> float:
    """The app must then also close on Ctrl+C, with no complaint."""
    if _shows_map(variables["DISPLAY"]):
        raise RuntimeError("The screen isn't empty. Use a display of its own, as xvfb-run gives.")
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        with subprocess.Popen(command, env=variables, cwd=folder, stderr=log) as app:
            try:
                seconds = _wait_for_map(app, variables["DISPLAY"]) - start
                app.send_signal(signal.SIGINT)
                app.wait(PATIENCE_SECONDS)
            finally:
                app.kill()
                log.seek(0)
                print(complaints := log.read(), end="")
    if app.returncode != 128 + signal.SIGINT or "Traceback" in complaints:
        raise RuntimeError(f"The window didn't close cleanly: status {app.returncode}.")
    return seconds


def _wait_for_map(app: subprocess.Popen[bytes], display: str) -> float:
    deadline = time.perf_counter() + PATIENCE_SECONDS
    while not _shows_map(display):
        if app.poll() is not None or time.perf_counter() > deadline:
            raise RuntimeError("The window showed no decision map.")
        time.sleep(LOOK_EVERY_SECONDS)
    return time.perf_counter()


def _shows_map(display: str) -> bool:
    """Whether there is both a large bluish area and a large orange one."""
    pixels = np.asarray(ImageGrab.grab(xdisplay=display))[::THINNING, ::THINNING].astype(int)
    warmth = pixels[..., 0] - pixels[..., 2]
    return bool(min((warmth > TINT).sum(), (warmth < -TINT).sum()) * THINNING**2 > MAP_PIXELS)
