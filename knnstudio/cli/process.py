"""The process around a command: its standard streams, and stopping on a signal."""

import os
import signal
import socket
import sys
import threading
from typing import NoReturn

from knnstudio.study.files.unfinished import roll_back_all

STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


def prepare_streams() -> None:
    """Reopen standard output and error as UTF-8, buffered so that a failed write raises."""
    # The next file opened would take a closed stream's number, and get what is printed there.
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass
    os.close(descriptor)
    # Buffered even under PYTHONUNBUFFERED, where a write that the disk cuts short passes unnoticed.
    sys.stdout, sys.stderr = (
        open(number, "w", buffering, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
        for number, buffering in ((1, -1), (2, 1))
    )


def stop_on_signals() -> None:
    """End at once with 128 + the signal's number, until another handler takes that signal over.

    Python's own handlers wait for the main thread's library call to return, and the KeyboardInterrupt
    that they raise is swallowed, or crashes Qt, inside a callback. So a thread of its own waits for them.
    """
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach())

    def leave_to_the_watcher(*_: object) -> None:
        pass

    def watch() -> None:
        while True:
            [number] = receiver.recv(1)
            if signal.getsignal(number) is leave_to_the_watcher:
                roll_back_all()
                os._exit(128 + number)

    threading.Thread(target=watch, name="signals", daemon=True).start()
    for number in signal.Signals:
        if number.name in STOP_SIGNALS and signal.getsignal(number) is not signal.SIG_IGN:  # as by nohup
            signal.signal(number, leave_to_the_watcher)


def end(status: int) -> NoReturn:
    """Exit without Python's teardown, which waits for busy threads and in which no signal is watched."""
    roll_back_all()
    os._exit(status)
