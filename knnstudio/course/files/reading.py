"""Opening a course. The file is not trusted: it runs no code, and all of it is checked before any is used."""

from dataclasses import replace
from pathlib import Path

from knnstudio.course.course import Course
from knnstudio.course.files.schema import COURSE, DataRef, Description
from knnstudio.course.limits import check_course
from knnstudio.data.dataset import Dataset
from knnstudio.engine.progress import Progress, Steps, portion
from knnstudio.engine.validation.splits import Splitting
from knnstudio.study.data_split import DataSplit
from knnstudio.study.files.migrations import migrated
from knnstudio.study.files.reading import ArchiveReader, check_version, read_archive, require
from knnstudio.study.files.schema import STUDY
from knnstudio.study.settings import from_plain, settings_of, to_plain, with_settings
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


def load_course(path: Path) -> Steps[Course]:
    return read_archive(path, COURSE, _course)


def _course(reader: ArchiveReader) -> Steps[Course]:
    plain = reader.description()
    check_version(plain["study_version"], STUDY.version, "study format")
    description = from_plain(Description, plain)
    course = Course(description.title, description.chapters)
    check_course(course)
    places = {ref: from_plain(DataRef, step.data) for ref, step in course.steps.items()}
    keys = {place.stored for place in places.values()}
    require(keys == set(description.stored) and all(map(str.isdecimal, keys)), "datasets")
    stored: dict[str, Dataset] = {}
    splittings: dict[DataRef, Splitting] = {}
    steps = {}
    for done, (ref, step) in enumerate(course.steps.items()):
        place, share = places[ref], (done / len(places), (done + 1) / len(places))
        if (key := place.stored) not in stored:
            stored[key] = yield from portion(
                reader.dataset(description.stored[key], place.data_folder), *share
            )
        parts = migrated({"version": description.study_version, "settings": step.settings, "view": step.view})
        study = with_settings(Study(stored[key], ()), parts["settings"])
        splitting = DataSplit.of(study).splitting
        if place not in splittings:
            stored[key] = yield from portion(reader.with_saved_split(study, place.split_folder), *share)
        require(splittings.setdefault(place, splitting) == splitting, "folds")
        view = to_plain(from_plain(ViewState, parts["view"]))
        steps[ref] = replace(step, data={"stored": key}, settings=settings_of(study), view=view)
        yield Progress(share[1])
    return replace(course.with_steps(steps), stored=stored)
