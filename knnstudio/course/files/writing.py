"""Saving a course, with the data, the hold-out and the folds of every step."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from knnstudio.course.course import Course
from knnstudio.course.files.schema import COURSE, DataRef, Description
from knnstudio.course.limits import check_course
from knnstudio.course.opening import open_steps
from knnstudio.data.dataset import Dataset
from knnstudio.engine.arrays import Array
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.validation.splits import Splitting
from knnstudio.study.data_split import DataSplit
from knnstudio.study.files.schema import STUDY, DataDescription
from knnstudio.study.files.writing import data_arrays, describe, save_archive, split_arrays
from knnstudio.study.settings import settings_of, to_plain
from knnstudio.study.study import Study


def save_course(path: Path, course: Course, expected: str | None = None) -> Steps[str | None]:
    """As `save_archive`."""
    check_course(course)
    store, steps = _Store(), {}
    for ref, (study, view_state) in (yield from portion(open_steps(course), 0, 0.3)).items():
        data, view = to_plain(store.add(study)), to_plain(view_state)
        steps[ref] = replace(course.steps[ref], data=data, settings=settings_of(study), view=view)
        yield Progress(0.3)
    chapters = course.with_steps(steps).chapters
    description = Description(
        COURSE.format, COURSE.version, STUDY.version, course.title, chapters, store.data
    )
    return (yield from portion(save_archive(path, COURSE, description, store.arrays, expected), 0.3, 1))


class _Store:
    """The datasets and splits of a file, each once however many steps have it or an equal one."""

    def __init__(self) -> None:
        self.data: dict[str, DataDescription] = {}
        self.arrays: dict[str, Array] = {}
        self._keys: dict[Dataset | tuple[DataDescription, bytes], str] = {}
        self._splittings: dict[str, list[Splitting]] = {}

    def add(self, study: Study) -> DataRef:
        key, splitting = self._key_of(study.dataset), DataSplit.of(study).splitting
        known = self._splittings.setdefault(key, [])
        if splitting not in known:
            self._put(DataRef(key, len(known)).split_folder, split_arrays(study))
            known.append(splitting)
        return DataRef(key, known.index(splitting))

    def _key_of(self, dataset: Dataset) -> str:
        if dataset not in self._keys:
            data, arrays, digest = describe(dataset), data_arrays(dataset), hashlib.sha256()
            for array in arrays.values():
                digest.update(np.ascontiguousarray(array).reshape(-1).data)
            key = self._keys.setdefault((data, digest.digest()), str(len(self.data) + 1))
            self._keys[dataset], self.data[key] = key, data
            self._put(DataRef(key, 0).data_folder, arrays)
        return self._keys[dataset]

    def _put(self, folder: str, arrays: dict[str, Array]) -> None:
        self.arrays |= {folder + name: array for name, array in arrays.items()}
