import gc
import threading

import pytest
from PySide6.QtCore import QSettings

from knnstudio.gui.shell.autosave import Autosave
from tests.gui.driver import Driver


@pytest.fixture(autouse=True)
def private_settings(tmp_path_factory, qapp):
    qapp.setOrganizationName("knnstudio-tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings"))
    )


@pytest.fixture(autouse=True)
def collect_on_the_gui_thread():
    """As in the app: a collection on the worker could destroy Qt objects from there."""
    gc.disable()
    yield
    gc.collect(1)
    gc.enable()


@pytest.fixture(autouse=True)
def autosave_only_when_told(monkeypatch):
    """Tests fire its timer themselves, so that a slow machine changes nothing."""
    monkeypatch.setattr(Autosave._schedule, "__defaults__", (3_600_000,))


@pytest.fixture
def app(qtbot):
    driver = Driver()
    yield driver
    assert driver.close()
    assert not [thread for thread in threading.enumerate() if thread.name.endswith(" jobs")]
