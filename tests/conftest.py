import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from knnstudio.engine.process import tune_process

tune_process()
# A shell starts background jobs with Ctrl+C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public datasets, which can't be redistributed with the project."""
    if not PUBLIC_DATA.is_dir():
        stop = pytest.fail if os.environ.get("KNNSTUDIO_REQUIRE_DATA") else pytest.skip
        stop("the public datasets are not in ../shared/data")
    return PUBLIC_DATA
