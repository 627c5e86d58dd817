"""Opening a study. The file is not trusted: it runs no code, and all of it is checked before any is used."""

import json
import math
import tokenize
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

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
from knnstudio.study.settings import from_plain, with_settings
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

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
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path.name} can't be opened. {error.strerror}.") from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            return (yield from _StudyReader(archive).study())
    except _NewerFormatError as error:
        message = f"{path.name} was saved by a newer kNN Studio (format {error}). Update to open it."
        raise InputError(message) from None
    except InputError as error:
        # The reason may quote the file.
        is_readable = len(str(error)) <= LONGEST_REASON and str(error).isprintable()
        reason = error if is_readable else "Its description is not valid."
        raise InputError(f"{path.name} is damaged. {reason}") from error
    except DAMAGE as error:
        raise InputError(f"{path.name} is damaged, or is not a study.") from error


def _require(holds: object, what: str) -> None:
    if not holds:
        raise InputError(f"Its {what} are not valid.")


def _within(values: Array, start: int, stop: int) -> bool:
    return bool(((start <= values) & (values < stop)).all())


def _check_value_count(plain: object) -> None:
    """Limit the values in the JSON, apart from columns' levels: pydantic takes 1 kB for each wrong one."""
    values = [plain]
    for value in values:
        if isinstance(value, dict):
            values += (part for key, part in value.items() if not (key == "levels" and _are_texts(part)))
        elif isinstance(value, list):
            values += value
        if len(values) > schema.MAX_DESCRIPTION_VALUES:
            raise InputError("Its description has more parts than a study can hold.")


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and set(map(type, value)) <= {str}


class _StudyReader:
    """The reader of one study archive, which validates each part as it reads it."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        members = archive.infolist()
        self._total, self._done = sum(member.file_size for member in members), 0
        description = archive.getinfo(schema.DESCRIPTION)
        # Parsed JSON takes up to 30 times its size.
        plausible = max(schema.MOST_PACKED_BYTES, schema.MAX_PACKING_RATIO * description.compress_size)
        if (
            description.file_size > min(plausible, schema.MAX_DESCRIPTION_BYTES)
            or self._total - description.file_size > schema.MAX_ARRAY_BYTES + ARRAY_HEADER_BYTES
        ):
            raise InputError("It unpacks to more than a study can hold.")
        _require(all(m.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members), "parts")

    def study(self) -> Steps[tuple[Study, ViewState]]:
        with self._archive.open(schema.DESCRIPTION) as member:
            plain = json.loads(member.read(self._archive.getinfo(schema.DESCRIPTION).file_size))
        _require(plain["format"] == schema.FORMAT and 1 <= plain["version"] <= MOST_VERSIONS, "format marks")
        if plain["version"] > schema.VERSION:
            raise _NewerFormatError(plain["version"])
        _check_value_count(plain)
        description = from_plain(schema.Description, migrated(plain))
        dataset = yield from self._dataset(description.data)
        study = with_settings(Study(dataset, ()), description.settings)
        fold_keys = replace(dataset.fold_keys, saved=(yield from self._saved_split(study)))
        return replace(study, dataset=replace(dataset, fold_keys=fold_keys)), description.view

    def _dataset(self, data: schema.DataDescription) -> Steps[Dataset]:
        classes = data.classes
        _require(len(set(classes)) == len(classes) <= MAX_CLASSES, "classes")
        if data.recipe:
            check_recipe(data.recipe, len(data.features), len(classes))
        x = yield from self._values("x", data.features, None)
        count = len(x)
        y = yield from self._targets("y", classes, count)
        extras = yield from self._values("extras", data.extras, count)
        numbers = yield from self._array("row_numbers", INTEGERS, (count,))
        _require(_within(numbers, 1, 2**40) and (np.diff(numbers) > 0).all(), "row numbers")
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
        _require(0 < len(sizes) <= MAX_CLASSES, "fold keys")
        _require(min(sizes) >= 0 and sum(sizes) <= MOST_SERIALS, "fold keys")
        _require(_within(strata, 0, len(sizes)) and _within(serials, 0, MOST_SERIALS), "fold keys")
        _require(len(added) <= MOST_ADDED and _within(added, 0, len(sizes)), "fold keys")
        fold_keys = FoldKeys(strata, serials, sizes, added)
        _require((fold_keys.place_among_added < len(added)).all(), "fold keys")
        return fold_keys

    def _saved_split(self, study: Study) -> Steps[SavedSplit]:
        split = DataSplit.of(study)
        held = (yield from self._array("held_out", "|u1", (len(study.dataset),))).astype(bool)
        _require(split.splitting.holdout or not held.any(), "held-out rows")
        split.splitter()  # refuses a group column that isn't there
        if "folds.npy" not in self._archive.namelist():
            return SavedSplit(split.splitting, held, None)
        folds = yield from self._array("folds", "<i4", (None, int((~held).sum())))
        least = -1 if split.splitting.scheme is Scheme.SUBSAMPLE else 0
        _require(0 < len(folds) <= MAX_REPEATS and folds.size, "folds")
        _require(_within(folds, least, len(held) + split.splitting.folds), "folds")
        _require((folds.max(axis=1) >= 0).all(), "folds")
        return SavedSplit(split.splitting, held, folds)

    def _values(
        self, name: str, columns: tuple[Column, ...], rows: int | None, *, unseen_allowed: bool = False
    ) -> Steps[Array]:
        values = yield from self._array(name, FLOATS, (rows, len(columns)))
        check_extent(*values.shape)
        _require(not (np.abs(values) > MAX_MAGNITUDE).any(), "numbers")
        for column, codes in zip(columns, values.T, strict=True):
            if column.categorical:
                beyond = codes >= (MOST_SERIALS if unseen_allowed else len(column.levels))
                _require(not ((codes < 0) | beyond | (codes % 1 > 0)).any(), "categories")
        return values

    def _targets(self, name: str, classes: tuple[str, ...], rows: int) -> Steps[Array]:
        y = yield from self._array(name, INTEGERS if classes else FLOATS, (rows,))
        _require(_within(y, 0, len(classes)) if classes else (np.abs(y) <= MAX_MAGNITUDE).all(), "targets")
        return y

    def _array(self, name: str, dtype: str, shape: tuple[int | None, ...]) -> Steps[Array]:
        """A None in `shape` allows any length. Nothing is allocated beyond what the archive declares."""
        with self._archive.open(f"{name}.npy") as member:
            _require(np.lib.format.read_magic(member) == (1, 0), "arrays")
            found, column_major, kind = np.lib.format.read_array_header_1_0(member)
            fits = len(found) == len(shape) and all(n in (None, found[at]) for at, n in enumerate(shape))
            size = self._archive.getinfo(f"{name}.npy").file_size - member.tell()
            _require(fits and kind.str == dtype and not column_major, "arrays")
            _require(math.prod(found) * kind.itemsize == size, "arrays")
            raw = np.empty(size, np.uint8)
            for part in blocks(size, 1, schema.CHUNK_BYTES):
                raw[part] = np.frombuffer(member.read(part.stop - part.start), np.uint8)
                self._done += part.stop - part.start
                yield Progress(self._done / self._total)
        return raw.view(kind).reshape(found)
