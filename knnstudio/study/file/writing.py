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
from knnstudio.engine.splits import Scheme
from knnstudio.engine.steps import Progress, Steps
from knnstudio.study.file import layout
from knnstudio.study.file.checksum import archive_checksum, file_checksum
from knnstudio.study.outlook import Outlook
from knnstudio.study.problem import Problem
from knnstudio.study.saving import replacing
from knnstudio.study.settings import settings_of, to_plain
from knnstudio.study.study import Study


class _ChangedOnDiskError(Exception):
    pass


def save_study(path: Path, study: Study, outlook: Outlook) -> Steps[Path]:
    with replacing(path) as stream:
        yield from _write(stream, study, outlook)
    return path


def save_if_unchanged(path: Path, study: Study, outlook: Outlook, expected: str | None) -> Steps[str | None]:
    """Save and return the new checksum, or return None if the file's checksum is no longer `expected`.

    With None expected, any file is replaced.
    """
    try:
        with replacing(path) as stream:
            checksum = yield from _write(stream, study, outlook)
            # The slow part comes before the check, so that the rename follows it at once.
            stream.flush()
            os.fsync(stream.fileno())
            if expected is not None and file_checksum(path) not in (expected, None):
                raise _ChangedOnDiskError
    except _ChangedOnDiskError:
        return None
    return checksum


def _write(stream: BinaryIO, study: Study, outlook: Outlook) -> Steps[str]:
    dataset, test = study.dataset, study.dataset.test
    data = layout.DataDescription(
        dataset.name,
        dataset.features,
        dataset.target,
        dataset.classes,
        dataset.extras,
        dataset.tickets.issued,
        dataset.is_table,
        test.name if test else None,
        dataset.recipe,
        dataset.notes,
    )
    description = layout.Description(layout.FORMAT, layout.VERSION, data, settings_of(study), outlook)
    text = json.dumps(to_plain(description), indent=1).encode()
    arrays = _arrays(study)
    total, done = sum(array.nbytes for array in arrays.values()), 0
    if len(text) > layout.MAX_DESCRIPTION_BYTES or total > layout.MAX_ARRAY_BYTES:
        raise InputError("This study is larger than a study file can be. Export its data as CSV instead.")
    packing = zipfile.ZIP_DEFLATED if total + len(text) < layout.MOST_PACKED_BYTES else zipfile.ZIP_STORED
    with zipfile.ZipFile(stream, "w", packing, compresslevel=1) as archive:
        archive.writestr(layout.DESCRIPTION, text)
        for name, array in arrays.items():
            stored = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(stored))
                raw = stored.reshape(-1).view(np.uint8)
                for part in blocks(len(raw), 1, layout.CHUNK_BYTES):
                    done += member.write(raw[part].data)
                    yield Progress(done / total)
    return archive_checksum(archive)


def _arrays(study: Study) -> dict[str, Array]:
    dataset, splitter = study.dataset, Problem.of(study).splitter()
    targets = np.int64 if dataset.classes else np.float64
    arrays = {
        "x": dataset.x,
        "y": dataset.y.astype(targets),
        "row_numbers": dataset.row_numbers.astype(np.int64),
        "extras": dataset.extra_values,
        "strata": dataset.tickets.stratum.astype(np.int64),
        "serials": dataset.tickets.serial.astype(np.int64),
        "added": dataset.tickets.added.astype(np.int64),
        "held_out": splitter.held_out.astype(np.uint8),
    }
    if dataset.test:
        arrays |= {"test_x": dataset.test.x, "test_y": dataset.test.y.astype(targets)}
    with suppress(InputError):  # too few rows to have folds
        if study.splitting.scheme is not Scheme.NONE and (folds := splitter.folds().of_row) is not None:
            arrays["folds"] = folds.astype(np.int32)
    return arrays
