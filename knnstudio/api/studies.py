"""Between Python and the app: a saved study as a model, and a data frame as a study in the window."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from knnstudio.api.estimators import KNNClassifier, KNNRegressor
from knnstudio.api.inputs import as_rows, column_names, require_distinct
from knnstudio.api.schema import Schema
from knnstudio.data.tables.cells import PLAIN_NUMBER, tidied
from knnstudio.data.tables.roles import Roles, guess_target, to_dataset
from knnstudio.data.tables.wording import listed
from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.params import OPTIONS
from knnstudio.engine.progress import drain

# The window's process says this once it is open. Anything else that it says is why it isn't.
OPENED = "The window is open."
# A go-between that ends at once, so that the window is no child for the caller to reap or to take down.
DETACH = (
    "import subprocess, sys; "
    "subprocess.Popen(sys.argv[1:], stdin=0, stdout=1, stderr=2, start_new_session=True)"
)


def load(path: str | os.PathLike[str]) -> KNNClassifier | KNNRegressor:
    """The model of a `.knnstudy` file at its saved k, fitted on all its labelled rows."""
    from knnstudio.study.data_split import DataSplit
    from knnstudio.study.files.reading import load_study

    study, _ = drain(load_study(Path(path).expanduser()))
    dataset, split, params = study.dataset, DataSplit.of(study), study.model
    sample = split.sample(*dataset.labelled)
    options = {name: getattr(params, name).name for name in OPTIONS}
    kind = KNNClassifier if dataset.classes else KNNRegressor
    model = kind(study.k, p=params.p if params.metric.takes_p else None, **options)
    # A test file's rows count on from the table's.
    test_rows = dataset.row_numbers.max(initial=0) + np.arange(len(sample) - len(dataset))
    positions = np.append(dataset.row_numbers - 1, test_rows)
    classes = _labels(dataset.classes) if dataset.classes else None
    names = [column.name for column in split.columns]
    return model._adopt(sample, params, Schema(split.columns, True, dataset), positions, classes, names)


def show(
    frame: Any,
    target: str | None = None,
    *,
    features: Sequence[str] | None = None,
    task: Literal["classification", "regression"] | None = None,
    name: str = "Data frame",
) -> None:
    """Open the window on a copy of `frame`, and return once it is open. It outlives the caller.

    What is left as None is decided as for a file. `name` is the window's title.
    """
    from knnstudio.api.frames import detected_table
    from knnstudio.study.study import Study

    if isinstance(frame, str | os.PathLike):
        raise InputError("show takes a data frame. Read the file first, as with pandas.read_csv.")
    if task not in (None, "classification", "regression"):
        raise InputError(f"task must be “classification” or “regression”, not {task!r}.")
    rows = as_rows(frame)
    names = column_names(rows) or [str(place) for place in range(rows.shape[1])]
    require_distinct(names, names)
    table = detected_table(str(name), rows, names)
    if target is None:
        if not (guess := guess_target(table)).sure:
            raise InputError(f"Say which column to predict with target=, one of {listed(names, 30)}.")
        target = guess.name
    if np.ndim(target):
        raise InputError("target must be the name of one of the frame's columns.")
    wanted = [features] if isinstance(features, str) else features
    chosen = None if wanted is None else tuple(tidied(str(feature)) for feature in wanted)
    roles = Roles(tidied(str(target)), chosen, None if task is None else task == "classification")
    _open_window(pickle.dumps(Study.of(*to_dataset(table, roles)), protocol=5))


def _labels(classes: Sequence[str]) -> Array:
    """Class names with the type that pandas.read_csv gives their column, where that keeps them apart."""
    values: list[Any] = []
    if all(name.lower() in ("true", "false") for name in classes):
        values = [name.lower() == "true" for name in classes]
    elif all(map(PLAIN_NUMBER.fullmatch, classes)):
        values = [int(name) if name.lstrip("+-").isdigit() else float(name) for name in classes]
    return np.array(values) if len(set(values)) == len(classes) else np.array(classes, object)


def _open_window(study: bytes) -> None:
    """The study goes through a pipe, which leaves no file behind. The window closes its end once open."""
    window = [sys.executable, "-P", "-m", "knnstudio.cli.piped_window"]
    paths, home = [*filter(None, map(str, sys.path))], str(Path(__file__).parents[2])
    if home not in paths:  # it must import this very copy of the package
        paths.insert(0, home)
    said = subprocess.run(
        [sys.executable, "-I", "-S", "-c", DETACH, *window],
        input=study,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONIOENCODING": "utf-8"},
    ).stdout.decode(errors="replace")
    if OPENED not in said:
        raise RuntimeError(f"The window didn't open. {said}".strip())
