"""Small tables, written to files for the tests."""

from pathlib import Path

import numpy as np
import pandas as pd

from knnstudio.data import examples
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.roles import Roles, to_dataset
from knnstudio.engine.progress import drain
from knnstudio.study.study import Study

BUNDLED = Path(examples.__file__).parent


def patients(rows=120, seed=0):
    """Mixed columns with gaps, an ID that repeats, and names that look like markup or formulas."""
    random = np.random.default_rng(seed)
    age, dose = random.integers(20, 80, rows), random.normal(0, 1, rows).round(3)
    return pd.DataFrame(
        {
            "patient_id": 7000 + random.integers(rows // 3, size=rows) * 13,
            "age": age,
            "dose": np.where(random.random(rows) < 0.05, np.nan, dose),
            "<b>R&D": random.normal(5, 2, rows).round(2),
            "site": random.choice(["north", "south", "=1+1"], rows),
            "outcome": np.where(age / 20 + dose + random.normal(0, 0.5, rows) > 2.5, ">50K", "<=50K"),
        }
    )


def written(frame, path):
    frame.to_csv(path, index=False)
    return path


def study_of(path, target="outcome", **roles):
    return Study.of(*to_dataset(drain(read_table(path)), Roles(target, **roles)))
