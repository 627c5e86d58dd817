"""What a course file holds."""

from dataclasses import dataclass

from knnstudio.course.course import Chapter
from knnstudio.study.files.schema import DataDescription, FileKind

COURSE = FileKind("course", 1)


@dataclass(frozen=True)
class Description:
    """The content of course.json. A step's `data` is a `DataRef`, and its settings and view are whole.

    study_version: the study format that the settings, the views and the datasets follow.
    """

    format: str
    version: int
    study_version: int
    title: str
    chapters: tuple[Chapter, ...]
    stored: dict[str, DataDescription]


@dataclass(frozen=True)
class DataRef:
    """Where a step's arrays are: the key of its dataset, and the number of its hold-out and folds there."""

    stored: str
    split: int

    @property
    def data_folder(self) -> str:
        return f"data/{self.stored}/"

    @property
    def split_folder(self) -> str:
        return f"{self.data_folder}split{self.split}/"
