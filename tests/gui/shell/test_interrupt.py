import signal

import pytest
from PySide6.QtWidgets import QMessageBox

from knnstudio.gui.shell.interrupt import Interrupt


@pytest.fixture
def interrupt(app):
    before = signal.getsignal(signal.SIGINT)
    yield Interrupt(app.window)
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_asks_once_about_unsaved_work(app, interrupt, qtbot, capsys):
    app.document.set("splitting.folds", 3, "")
    for _ in range(2):
        signal.raise_signal(signal.SIGINT)
        qtbot.waitUntil(lambda: "unsaved work" in capsys.readouterr().err, timeout=60_000)
        assert app.dialog().text().startswith("Save your changes")
    assert len(app.window.findChildren(QMessageBox)) == 1
    app.press("Cancel", app.dialog())
    assert app.window.isVisible() and app.study.splitting.folds == 3 and interrupt.status == 0
