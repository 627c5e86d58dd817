"""Opening a study, or a course's data. A file runs no code, and all of it is checked before any is used."""

import json
import math
import tokenize
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from knnstudio.data.dataset import MAX_CLASSES, Column, Dataset, Rows
from knnstudio.data.generators import check_recipe
from knnstudio.data.tables.limits import MAX_MAGNITUDE, check_extent
from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.validation.fold_keys import FoldKeys, SavedSplit
from knnstudio.engine.validation.splits import MAX_REPEATS, Scheme
from knnstudio.study.data_split import DataSplit
from knnstudio.study.files import schema
from knnstudio.study.files.migrations import migrated
from knnstudio.study.settings import Plain, from_plain, with_settings
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

T = TypeVar("T")
# What the ZIP, JSON and array readers raise on damage.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    AttributeError,
    EOFError,
    KeyError,
    OSError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)
FLOATS, INTEGERS = "<f8", "<i8"
ARRAY_HEADER_BYTES = 1 << 16
LONGEST_REASON = 300
MOST_VERSIONS = 1000
MOST_SERIALS, MOST_ADDED = 20_000_000, 2_000_000


class _NewerFormatError(Exception):
    """The file has this later version of the format."""


def load_study(path: Path) -> Steps[tuple[Study, ViewState]]:
    return read_archive(path, schema.STUDY, _study)


def _study(reader: "ArchiveReader") -> Steps[tuple[Study, ViewState]]:
    description = from_plain(schema.Description, migrated(reader.description()))
    study = with_settings(Study((yield from reader.dataset(description.data)), ()), description.settings)
    return replace(study, dataset=(yield from reader.with_saved_split(study))), description.view


def read_archive(path: Path, kind: schema.FileKind, read: Callable[["ArchiveReader"], Steps[T]]) -> Steps[T]:
    """What `read` makes of the file. Whatever is wrong with it becomes one plain message."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path.name} can't be opened. {error.strerror}.") from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            return (yield from read(ArchiveReader(archive, kind)))
    except _NewerFormatError as error:
        message = f"{path.name} was saved by a newer kNN Studio ({error}). Update to open it."
        raise InputError(message) from None
    except InputError as error:
        # The reason may quote the file.
        is_readable = len(str(error)) <= LONGEST_REASON and str(error).isprintable()
        reason = error if is_readable else "Its description is not valid."
        raise InputError(f"{path.name} is damaged. {reason}") from error
    except DAMAGE as error:
        raise InputError(f"{path.name} is damaged, or is not a {kind.noun}.") from error


def check_version(version: int, latest: int, name: str = "format") -> None:
    require(1 <= version <= MOST_VERSIONS, "format marks")
    if version > latest:
        raise _NewerFormatError(f"{name} {version}")


def require(holds: object, what: str) -> None:
    if not holds:
        raise InputError(f"Its {what} are not valid.")


def _within(values: Array, start: int, stop: int) -> bool:
    return bool(((start <= values) & (values < stop)).all())


class ArchiveReader:
    """The reader of one study or course archive, which validates each part as it reads it."""

    def __init__(self, archive: zipfile.ZipFile, kind: schema.FileKind) -> None:
        self._archive, self._kind, self._folder = archive, kind, ""
        members = archive.infolist()
        self._total, self._done = sum(member.file_size for member in members), 0
        description = archive.getinfo(kind.description)
        # Parsed JSON takes up to 30 times its size.
        plausible = max(schema.MOST_PACKED_BYTES, schema.MAX_PACKING_RATIO * description.compress_size)
        if (
            description.file_size > min(plausible, schema.MAX_DESCRIPTION_BYTES)
            or self._total - description.file_size > schema.MAX_ARRAY_BYTES + ARRAY_HEADER_BYTES
        ):
            raise InputError(f"It unpacks to more than a {kind.noun} can hold.")
        require(all(m.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members), "parts")

    def description(self) -> Plain:
        """The JSON, of a known version and a bounded size. Its types are yet to be checked."""
        name = self._kind.description
        with self._archive.open(name) as member:
            plain: Plain = json.loads(member.read(self._archive.getinfo(name).file_size))
        require(plain["format"] == self._kind.format, "format marks")
        check_version(plain["version"], self._kind.version)
        if schema.has_too_many_values(plain):
            raise InputError(f"Its description has more parts than a {self._kind.noun} can hold.")
        return plain

    def with_saved_split(self, study: Study, folder: str = "") -> Steps[Dataset]:
        """The study's dataset, which from now on has the hold-out and folds in `folder` for its settings."""
        self._folder, keys = folder, study.dataset.fold_keys
        split = yield from self._saved_split(study)
        alike = keys.saved_like(split.splitting)
        require(not alike or np.array_equal(alike[0].held_out, split.held_out), "held-out rows")
        return replace(study.dataset, fold_keys=replace(keys, saved=(*keys.saved, split)))

    def dataset(self, data: schema.DataDescription, folder: str = "") -> Steps[Dataset]:
        self._folder, classes = folder, data.classes
        require(len(set(classes)) == len(classes) <= MAX_CLASSES, "classes")
        if data.recipe:
            check_recipe(data.recipe, len(data.features), len(classes))
        x = yield from self._values("x", data.features, None)
        count = len(x)
        y = yield from self._targets("y", classes, count)
        extras = yield from self._values("extras", data.extras, count)
        numbers = yield from self._array("row_numbers", INTEGERS, (count,))
        require(_within(numbers, 1, 2**40) and (np.diff(numbers) > 0).all(), "row numbers")
        keys = yield from self._fold_keys(data.issued, count)
        test = None
        if data.test_name is not None:
            test_x = yield from self._values("test_x", data.features, None, unseen_allowed=True)
            test = Rows(data.test_name, test_x, (yield from self._targets("test_y", classes, len(test_x))))
        own = {name: getattr(data, name) for name in schema.DATASET_FIELDS}
        return Dataset(**own, x=x, y=y, fold_keys=keys, row_numbers=numbers, extra_values=extras, test=test)

    def _fold_keys(self, sizes: tuple[int, ...], rows: int) -> Steps[FoldKeys]:
        strata = yield from self._array("strata", INTEGERS, (rows,))
        serials = yield from self._array("serials", INTEGERS, (rows,))
        added = yield from self._array("added", INTEGERS, (None,))
        require(0 < len(sizes) <= MAX_CLASSES, "fold keys")
        require(min(sizes) >= 0 and sum(sizes) <= MOST_SERIALS, "fold keys")
        require(_within(strata, 0, len(sizes)) and _within(serials, 0, MOST_SERIALS), "fold keys")
        require(len(added) <= MOST_ADDED and _within(added, 0, len(sizes)), "fold keys")
        fold_keys = FoldKeys(strata, serials, sizes, added)
        require((fold_keys.place_among_added < len(added)).all(), "fold keys")
        return fold_keys

    def _saved_split(self, study: Study) -> Steps[SavedSplit]:
        split = DataSplit.of(study)
        held = (yield from self._array("held_out", "|u1", (len(study.dataset),))).astype(bool)
        require(split.splitting.holdout or not held.any(), "held-out rows")
        split.splitter()  # refuses a group column that isn't there
        if f"{self._folder}folds.npy" not in self._archive.namelist():
            return SavedSplit(split.splitting, held, None)
        folds = yield from self._array("folds", "<i4", (None, int((~held).sum())))
        least = -1 if split.splitting.scheme is Scheme.SUBSAMPLE else 0
        require(0 < len(folds) <= MAX_REPEATS and folds.size, "folds")
        require(_within(folds, least, len(held) + split.splitting.folds), "folds")
        require((folds.max(axis=1) >= 0).all(), "folds")
        return SavedSplit(split.splitting, held, folds)

    def _values(
        self, name: str, columns: tuple[Column, ...], rows: int | None, *, unseen_allowed: bool = False
    ) -> Steps[Array]:
        values = yield from self._array(name, FLOATS, (rows, len(columns)))
        check_extent(*values.shape)
        require(not (np.abs(values) > MAX_MAGNITUDE).any(), "numbers")
        for column, codes in zip(columns, values.T, strict=True):
            if column.categorical:
                beyond = codes >= (MOST_SERIALS if unseen_allowed else len(column.levels))
                require(not ((codes < 0) | beyond | (codes % 1 > 0)).any(), "categories")
        return values

    def _targets(self, name: str, classes: tuple[str, ...], rows: int) -> Steps[Array]:
        y = yield from self._array(name, INTEGERS if classes else FLOATS, (rows,))
        require(_within(y, 0, len(classes)) if classes else (np.abs(y) <= MAX_MAGNITUDE).all(), "targets")
        return y

    def _array(self, name: str, dtype: str, shape: tuple[int | None, ...]) -> Steps[Array]:
        """A None in `shape` allows any length. Nothing is allocated beyond what the archive declares."""
        with self._archive.open(f"{self._folder}{name}.npy") as member:
            require(np.lib.format.read_magic(member) == (1, 0), "arrays")
            found, column_major, kind = np.lib.format.read_array_header_1_0(member)
            fits = len(found) == len(shape) and all(n in (None, found[at]) for at, n in enumerate(shape))
            size = self._archive.getinfo(member.name).file_size - member.tell()
            require(fits and kind.str == dtype and not column_major, "arrays")
            require(math.prod(found) * kind.itemsize == size, "arrays")
            raw = np.empty(size, np.uint8)
            for part in blocks(size, 1, schema.CHUNK_BYTES):
                raw[part] = np.frombuffer(member.read(part.stop - part.start), np.uint8)
                self._done += part.stop - part.start
                yield Progress(self._done / self._total)
        return raw.view(kind).reshape(found)
