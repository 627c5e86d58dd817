"""Reading 1,000,000 × 10 numbers, against a bare `pandas.read_csv`."""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.writing import write_csv
from knnstudio.engine.progress import drain
from tests.benchmarks.timing import Case

ROWS, COLUMNS = 1_000_000, 10
ALLOWED_RATIO = 3.0
ROUNDS = 5


def cases():
    numbers = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "numbers.csv"
        for digits, values in (("3 decimals", numbers.round(3)), ("17 digits", numbers)):
            with path.open("w", encoding="utf-8", newline="") as file:
                write_csv(file, [(f"x{at}", column) for at, column in enumerate(values.T)])
            assert np.array_equal(_read(path).values, values)
            # The two take turns, so that other load on the machine slows both.
            rounds = [
                [timeit.timeit(partial(read, path), number=1) for read in (_read, pd.read_csv)]
                for _ in range(ROUNDS)
            ]
            ours, peer = np.min(rounds, axis=0).tolist()
            yield Case(f"read {ROWS:,} × {COLUMNS}, {digits}", ours, "read_csv", peer, within=ALLOWED_RATIO)


def _read(path):
    return drain(read_table(path))
