"""Saving a study."""

import json
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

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


class _ChangedOnDiskError(Exception):
    """Another program has changed the file since it was last read or saved."""

    pass


def save_study(path: Path, study: Study, view_state: ViewState) -> Steps[Path]:
    with replacing(path) as stream:
        yield from _write(stream, study, view_state)
    return path


def save_if_unchanged(
    path: Path, study: Study, view_state: ViewState, expected: str | None
) -> Steps[str | None]:
    """Save and return the new checksum, or return None if the file's checksum is no longer `expected`.

    With None expected, any file is replaced.
    """
    try:
        with replacing(path) as stream:
            checksum = yield from _write(stream, study, view_state)
            # The slow part comes before the check, so that the rename follows it at once.
            stream.flush()
            os.fsync(stream.fileno())
            if expected is not None and file_checksum(path) not in (expected, None):
                raise _ChangedOnDiskError
    except _ChangedOnDiskError:
        return None
    return checksum


def _write(stream: BinaryIO, study: Study, view_state: ViewState) -> Steps[str]:
    dataset, test = study.dataset, study.dataset.test
    own = {name: getattr(dataset, name) for name in schema.DATASET_FIELDS}
    test_name = test.name if test else None
    data = schema.DataDescription(**own, issued=dataset.fold_keys.issued, test_name=test_name)
    description = schema.Description(schema.FORMAT, schema.VERSION, data, settings_of(study), view_state)
    text = json.dumps(to_plain(description), indent=1).encode()
    arrays = _arrays(study)
    total, done = sum(array.nbytes for array in arrays.values()), 0
    if len(text) > schema.MAX_DESCRIPTION_BYTES or total > schema.MAX_ARRAY_BYTES:
        raise InputError("This study is larger than a study file can be. Export its data as CSV instead.")
    packing = zipfile.ZIP_DEFLATED if total + len(text) < schema.MOST_PACKED_BYTES else zipfile.ZIP_STORED
    with zipfile.ZipFile(stream, "w", packing, compresslevel=1) as archive:
        archive.writestr(schema.DESCRIPTION, text)
        for name, array in arrays.items():
            stored = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(stored))
                raw = stored.reshape(-1).view(np.uint8)
                for part in blocks(len(raw), 1, schema.CHUNK_BYTES):
                    done += member.write(raw[part].data)
                    yield Progress(done / total)
    return archive_checksum(archive)


def _arrays(study: Study) -> dict[str, Array]:
    dataset, splitter = study.dataset, DataSplit.of(study).splitter()
    targets = np.int64 if dataset.classes else np.float64
    arrays = {
        "x": dataset.x,
        "y": dataset.y.astype(targets),
        "row_numbers": dataset.row_numbers.astype(np.int64),
        "extras": dataset.extra_values,
        "strata": dataset.fold_keys.stratum.astype(np.int64),
        "serials": dataset.fold_keys.serial.astype(np.int64),
        "added": dataset.fold_keys.added.astype(np.int64),
        "held_out": splitter.held_out.astype(np.uint8),
    }
    if dataset.test:
        arrays |= {"test_x": dataset.test.x, "test_y": dataset.test.y.astype(targets)}
    with suppress(InputError):  # too few rows to have folds
        if study.splitting.scheme is not Scheme.NONE and (folds := splitter.folds().of_row) is not None:
            arrays["folds"] = folds.astype(np.int32)
    return arrays
