import threading

import numpy as np
import pytest

from knnstudio.data.generators import blank
from knnstudio.engine.progress import Progress
from knnstudio.gui import document
from knnstudio.gui.tasks import threads
from knnstudio.gui.tasks.worker import Worker
from knnstudio.study.study import Study
from tests.gui.driver import Driver, wait_until


@pytest.fixture
def worker(qapp):
    worker = Worker()
    yield worker
    assert worker.shut_down(10)


def listened(channel):
    heard = {"drawable": [], "finished": [], "failed": []}
    for name, values in heard.items():
        getattr(channel, name).connect(values.append)
    return heard


def gated(gate, value):
    gate.wait()
    yield Progress(0.5)
    return value


def endless():
    while True:
        yield Progress(0.5)


def test_the_latest_request_wins_and_an_overtaken_short_job_is_still_drawn(worker, monkeypatch):
    monkeypatch.setattr(threads, "GRACE_SECONDS", np.inf)
    channel, gate = worker.channel(""), threading.Event()
    heard = listened(channel)
    for value in range(1, 5):
        channel.request(gated, gate, value)
    gate.set()
    wait_until(lambda: not worker.busy)
    assert (heard["drawable"], heard["finished"]) == ([1, 4], [4])
    channel.request(gated, gate, 1)
    assert not worker.busy and heard["finished"] == [4, 1]


def test_an_overtaken_long_job_is_dropped(worker):
    channel, gate = worker.channel(""), threading.Event()
    heard = listened(channel)
    gate.set()
    channel.request(endless)
    channel.request(gated, gate, "new")
    wait_until(lambda: not worker.busy)
    assert heard["finished"] == ["new"]


def test_neither_a_blocked_nor_an_endless_job_holds_up_the_others(worker):
    closed, opened = threading.Event(), threading.Event()
    opened.set()
    worker.channel("").request(gated, closed, 0)
    worker.channel("", canvas=True).request(endless)
    quick = worker.channel("", canvas=True)
    heard = listened(quick)
    quick.request(gated, opened, "drawn")
    wait_until(lambda: heard["finished"] == ["drawn"])
    assert not worker.shut_down(0)
    closed.set()


def test_a_failed_analysis_shows_its_error_and_the_app_goes_on(app, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("knnstudio.study.analyses.curves.cross_validate", lambda *_: 1 / 0)
        app.click((0, 0))
    assert "ZeroDivisionError" in app.errors.plot.problem and app.canvas.picture.map
    app.click((1, 1))
    assert app.errors.curves.training_rows == 202


def test_long_work_shows_progress_and_can_be_cancelled_and_resumed(app, monkeypatch):
    status = app.window.status
    with monkeypatch.context() as patch:
        patch.setattr("knnstudio.study.analyses.curves.cross_validate", lambda *_: endless())
        app.document.set("splitting.folds", 5, "")
        wait_until(lambda: status.progress.isVisible() and status.progress.value() == 250)
        app.press("Cancel")
    assert app.errors.plot.problem == "Cancelled."
    app.press("Resume")
    assert len(app.errors.curves.knn.cv.error) == 160


def test_closing_during_a_long_job_stops_the_threads(qapp, monkeypatch):
    app = Driver()
    monkeypatch.setattr("knnstudio.study.analyses.curves.cross_validate", lambda *_: endless())
    app.document.set("splitting.folds", 5, "")
    wait_until(app.window.status.progress.isVisible)
    assert app.close()


def test_a_hidden_tab_computes_nothing(app):
    curves = app.errors.curves
    app.open("rows")
    app.pick("Distance", "Manhattan")
    assert app.errors.curves is curves
    app.open("explore")
    assert app.errors.curves.setup.model == app.study.model


def test_the_undo_history_is_bounded_in_bytes(qapp, monkeypatch):
    monkeypatch.setattr(document, "UNDO_BYTES", 200_000)
    opened, restored = document.Document(Study.of(blank(classification=False))), set()
    for _ in range(10):
        opened.set("dataset", opened.study.dataset.with_points(np.zeros((200, 1)), np.zeros(200)), "")
    while opened.history.canUndo():
        opened.history.undo()
        restored.add(len(opened.study.dataset))
    assert restored == {1800, 1600, 1400}  # the last step is free, and a drawn row is 48 bytes
