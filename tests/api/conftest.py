import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def penguins():
    return pd.read_csv(files("knnstudio.data.examples") / "penguins.csv")


@pytest.fixture
def environment(tmp_path):
    """For another process, with settings and temporary files of its own."""
    (tmp_path / "temporary").mkdir()
    own = {"PYTHONPATH": ROOT, "XDG_CONFIG_HOME": tmp_path / "settings", "TMPDIR": tmp_path / "temporary"}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("KMP_")}
    return inherited | {name: str(path) for name, path in own.items()}


@pytest.fixture
def script(environment, tmp_path):
    """Runs Python code in a new process, which must succeed without a word on standard error."""

    def run(code):
        command = [sys.executable, "-X", "dev", "-c", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
