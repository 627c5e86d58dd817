"""The process behind `knnstudio.show`: a window on the study that arrives on standard input."""

import os
import pickle
import sys
from typing import TYPE_CHECKING

from knnstudio.api.studies import OPENED
from knnstudio.engine.errors import InputError
from knnstudio.engine.process import tune_process
from knnstudio.gui.shell.system import NO_WINDOW_NEEDED, require_qt
from knnstudio.study.view_state import ViewState

if TYPE_CHECKING:
    from knnstudio.gui.shell.window import MainWindow


def main() -> int | str:
    study = pickle.load(sys.stdin.buffer)
    try:
        require_qt(display=True)
    except InputError as error:
        return str(error).removesuffix(NO_WINDOW_NEEDED)
    from knnstudio.gui.shell.app import run_window

    tune_process()
    return run_window(None, (study, ViewState()), _opened)


def _opened(window: "MainWindow") -> None:
    window.studies.current.baseline = None  # no file holds this data
    window.studies.changed.emit()
    window.autosave.write()
    print(OPENED, flush=True)
    # The caller waits until nothing can write to its pipe.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)


if __name__ == "__main__":
    sys.exit(main())
