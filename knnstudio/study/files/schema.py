"""What a study file holds, and the limits that it shares with a course file."""

from dataclasses import dataclass
from typing import Any

from knnstudio.data.dataset import Column
from knnstudio.data.recipe import Recipe
from knnstudio.study.view_state import ViewState

MAX_DESCRIPTION_BYTES = 256 << 20
MAX_DESCRIPTION_VALUES = 300_000
MAX_ARRAY_BYTES = 1536 << 20
MAX_PACKING_RATIO = 30
# Larger studies are stored as they are, since packing them would take seconds.
MOST_PACKED_BYTES = 16 << 20
CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class FileKind:
    """A kind of archive, named by the `noun` that messages use, and the `version` of its format."""

    noun: str
    version: int

    @property
    def format(self) -> str:
        return f"knn{self.noun}"

    @property
    def description(self) -> str:
        return f"{self.noun}.json"


STUDY = FileKind("study", 2)


@dataclass(frozen=True)
class DataDescription:
    """The `data` object of study.json: a dataset without its arrays."""

    name: str
    features: tuple[Column, ...]
    target: str
    classes: tuple[str, ...]
    extras: tuple[Column, ...]
    issued: tuple[int, ...]
    is_table: bool
    test_name: str | None
    recipe: Recipe | None
    notes: tuple[str, ...]


# The fields above that are a `Dataset`'s own, under the same names.
DATASET_FIELDS = ("name", "features", "target", "classes", "extras", "is_table", "recipe", "notes")


@dataclass(frozen=True)
class Description:
    """The content of study.json."""

    format: str
    version: int
    data: DataDescription
    settings: dict[str, Any]
    view: ViewState


def has_too_many_values(plain: object) -> bool:
    """Whether the JSON is over the limit, apart from columns' levels. Pydantic takes 1 kB for a wrong one."""
    values = [plain]
    for value in values:
        if isinstance(value, dict):
            values += (part for key, part in value.items() if not (key == "levels" and _are_texts(part)))
        elif isinstance(value, list):
            values += value
        if len(values) > MAX_DESCRIPTION_VALUES:
            return True
    return False


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and set(map(type, value)) <= {str}
