"""`show` from a script and from a Jupyter kernel, with the window in a real process."""

import os
import pickle
import select
import signal
import sys

import pandas as pd
import pytest
from jupyter_client.manager import start_new_kernel

from knnstudio import load, show

SHOW = """
import pandas, knnstudio
knnstudio.show(pandas.DataFrame({"area": [50, 80, 65, 120], "price": [1.5, 2.5, 2.1, 4.0]}), target="price")
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's displays and settings folder")


@pytest.fixture
def assert_window_holds_the_data(tmp_path, qtbot):
    """The window is known by its autosave, which only unsaved work gets."""
    folder = tmp_path / "settings" / "knnstudio" / "autosave"

    def windows():
        return [int(lock.read_text().split()[0]) for lock in folder.glob("*.lock")]

    def check():
        qtbot.waitUntil(lambda: any(folder.glob("*/*.knnstudy")), timeout=60_000)
        [copy], [window] = folder.glob("*/*.knnstudy"), windows()
        assert load(copy).predict([[119]]).tolist() == [4.0]
        with os.fdopen(os.pidfd_open(window)) as ended:
            assert not select.select([ended], [], [], 0)[0]
        assert not list((tmp_path / "temporary").iterdir())

    yield check
    for window in windows():
        os.kill(window, signal.SIGKILL)


@linux_only
def test_the_window_outlives_a_script(script, assert_window_holds_the_data):
    script(f"{SHOW}\nimport sys\nassert 'PySide6' not in sys.modules")
    assert_window_holds_the_data()


@linux_only
def test_a_kernel_goes_on_and_the_window_outlives_it(environment, tmp_path, assert_window_holds_the_data):
    manager, client = start_new_kernel(env=environment | {"IPYTHONDIR": str(tmp_path / "ipython")})
    try:
        for cell in (SHOW, "assert knnstudio.KNNRegressor(1).fit([[0], [1]], [3, 4]).predict([[1]]) == 4"):
            assert client.execute_interactive(cell, timeout=120)["content"]["status"] == "ok"
        manager.interrupt_kernel()
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
    assert_window_holds_the_data()


@linux_only
def test_a_missing_display_is_an_error_in_the_caller(penguins, monkeypatch):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(RuntimeError, match=r"no display to open the window on\.$"):
        show(penguins, target="species")


def test_columns_get_the_roles_that_a_files_would(penguins, monkeypatch):
    sent = []
    monkeypatch.setattr("knnstudio.api.studies._open_window", sent.append)
    more = {"id": range(344), "day": pd.date_range("2020", periods=344), "zip": pd.Categorical([1, 2] * 172)}
    show(penguins[["species", "sex", "body_mass_g"]].assign(**more).convert_dtypes())
    dataset = pickle.loads(sent[0]).dataset
    assert [(column.name, column.levels) for column in dataset.features] == [
        ("sex", ("(missing)", "female", "male")),
        ("body_mass_g", ()),
        ("zip", ("1", "2")),
    ]
    assert [column.ignored for column in dataset.extras] == ["ID", "date"]
    assert dataset.classes == ("Adelie", "Chinstrap", "Gentoo")


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda frame: show(frame, target="price"), "no column called “price”"),
        (lambda frame: show(frame, target=frame.species), "the name of one of"),
        (lambda frame: show(frame.select_dtypes("number")), "Say which column"),
        (lambda frame: show(frame, target="species", task="regression"), "Regression needs numbers"),
        (lambda frame: show(frame[:0], target="species"), "0 row"),
        (lambda frame: show(frame[["sex", "sex", "species"]]), "More than one column"),
        (lambda frame: show("penguins.csv"), "takes a data frame"),
    ],
)
def test_bad_input_is_an_error_in_the_caller(penguins, use, message):
    with pytest.raises(ValueError, match=message):
        use(penguins)
