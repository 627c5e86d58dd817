"""What a study file holds, and its limits."""

from dataclasses import dataclass
from typing import Any

from knnstudio.data.dataset import Column
from knnstudio.data.recipe import Recipe
from knnstudio.study.view_state import ViewState

FORMAT = "knnstudy"
VERSION = 2
DESCRIPTION = "study.json"
MAX_DESCRIPTION_BYTES = 256 << 20
MAX_DESCRIPTION_VALUES = 300_000
MAX_ARRAY_BYTES = 1536 << 20
MAX_PACKING_RATIO = 30
# Larger studies are stored as they are, since packing them would take seconds.
MOST_PACKED_BYTES = 16 << 20
CHUNK_BYTES = 1 << 20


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
