"""Saving a study, and the parts that a course file shares with it."""

import json
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from knnstudio.data.dataset import Dataset
from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.validation.splits import Scheme
from knnstudio.study.data_split import DataSplit
from knnstudio.study.files import schema
from knnstudio.study.files.checksum import archive_checksum, file_checksum
from knnstudio.study.files.saving import replacing
from knnstudio.study.settings import settings_of, to_plain
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

NPY_HEADER_BYTES = 128


class _ChangedOnDiskError(Exception):
    """Another program has changed the file since it was last read or saved."""


def save_study(path: Path, study: Study, view_state: ViewState) -> Steps[Path]:
    yield from save_if_unchanged(path, study, view_state, None)
    return path


def save_if_unchanged(
    path: Path, study: Study, view_state: ViewState, expected: str | None
) -> Steps[str | None]:
    """As `save_archive`."""
    kind, data = schema.STUDY, describe(study.dataset)
    description = schema.Description(kind.format, kind.version, data, settings_of(study), view_state)
    arrays = data_arrays(study.dataset) | split_arrays(study)
    return (yield from save_archive(path, kind, description, arrays, expected))


def save_archive(
    path: Path, kind: schema.FileKind, description: object, arrays: dict[str, Array], expected: str | None
) -> Steps[str | None]:
    """Save and return the new checksum, or return None if the file's checksum is no longer `expected`.

    With None expected, any file is replaced.
    """
    try:
        with replacing(path) as stream:
            checksum = yield from _write(stream, kind, description, arrays)
            # The slow part comes before the check, so that the rename follows it at once.
            stream.flush()
            os.fsync(stream.fileno())
            if expected is not None and file_checksum(path) not in (expected, None):
                raise _ChangedOnDiskError
    except _ChangedOnDiskError:
        return None
    return checksum


def describe(dataset: Dataset) -> schema.DataDescription:
    own = {name: getattr(dataset, name) for name in schema.DATASET_FIELDS}
    test_name = dataset.test.name if dataset.test else None
    return schema.DataDescription(**own, issued=dataset.fold_keys.issued, test_name=test_name)


def data_arrays(dataset: Dataset) -> dict[str, Array]:
    targets = np.int64 if dataset.classes else np.float64
    arrays = {
        "x": dataset.x,
        "y": dataset.y.astype(targets),
        "row_numbers": dataset.row_numbers.astype(np.int64),
        "extras": dataset.extra_values,
        "strata": dataset.fold_keys.stratum.astype(np.int64),
        "serials": dataset.fold_keys.serial.astype(np.int64),
        "added": dataset.fold_keys.added.astype(np.int64),
    }
    if dataset.test:
        arrays |= {"test_x": dataset.test.x, "test_y": dataset.test.y.astype(targets)}
    return arrays


def split_arrays(study: Study) -> dict[str, Array]:
    splitter = DataSplit.of(study).splitter()
    arrays: dict[str, Array] = {"held_out": splitter.held_out.astype(np.uint8)}
    with suppress(InputError):  # too few rows to have folds
        if study.splitting.scheme is not Scheme.NONE and (folds := splitter.folds().of_row) is not None:
            arrays["folds"] = folds.astype(np.int32)
    return arrays


def _write(
    stream: BinaryIO, kind: schema.FileKind, description: object, arrays: dict[str, Array]
) -> Steps[str]:
    plain = to_plain(description)
    text = json.dumps(plain, indent=1).encode()
    total, done = sum(array.nbytes + NPY_HEADER_BYTES for array in arrays.values()), 0
    too_long = len(text) > schema.MAX_DESCRIPTION_BYTES or schema.has_too_many_values(plain)
    if too_long or total > schema.MAX_ARRAY_BYTES:
        raise InputError(
            f"This {kind.noun} is larger than a {kind.noun} file can be. Export its data as CSV instead."
        )
    packing = zipfile.ZIP_DEFLATED if total + len(text) < schema.MOST_PACKED_BYTES else zipfile.ZIP_STORED
    with zipfile.ZipFile(stream, "w", packing, compresslevel=1) as archive:
        archive.writestr(kind.description, text)
        for name, array in arrays.items():
            stored = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(stored))
                raw = stored.reshape(-1).view(np.uint8)
                for part in blocks(len(raw), 1, schema.CHUNK_BYTES):
                    done += member.write(raw[part].data)
                    yield Progress(done / total)
    return archive_checksum(archive)
