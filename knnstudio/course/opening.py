"""From a step to its study and view, and back."""

from dataclasses import fields, replace
from itertools import count
from typing import Any

import numpy as np

from knnstudio.course.course import Course, Step, StepRef
from knnstudio.data.dataset import Column, Dataset
from knnstudio.data.examples import load_example
from knnstudio.data.generators import default_recipe, generate
from knnstudio.data.recipe import Recipe
from knnstudio.engine.progress import Progress, Steps
from knnstudio.engine.sample import sorted_names
from knnstudio.study.settings import from_plain, settings_of, to_plain, with_settings
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


def open_step(course: Course, ref: StepRef) -> Steps[tuple[Study, ViewState]]:
    step = course.steps[ref]
    study = yield from _study_of(course, step.data)
    place = {"lesson": ref.lesson, "step": ref.step}
    return with_settings(study, step.settings | place), from_plain(ViewState, step.view)


def open_steps(course: Course) -> Steps[dict[StepRef, tuple[Study, ViewState]]]:
    """Every step's study and view, outside any lesson. Steps with the same data share their dataset."""
    defaults: dict[str, Study] = {}
    opened = {}
    for ref, step in course.steps.items():
        if (source := repr(step.data)) not in defaults:
            defaults[source] = yield from _study_of(course, step.data)
        opened[ref] = with_settings(defaults[source], step.settings), from_plain(ViewState, step.view)
        yield Progress(len(opened) / len(course.steps))
    return opened


def captured(course: Course, study: Study, view_state: ViewState) -> tuple[Course, Step]:
    """A step without text that shows this view, and the course with its data stored."""
    known = (key for key, dataset in course.stored.items() if _has_same_rows(dataset, study.dataset))
    key = next(known, None) or next(str(number) for number in count(1) if str(number) not in course.stored)
    step = Step("", {"stored": key}, settings_of(replace(study, lesson=None, step=0)), to_plain(view_state))
    return replace(course, stored={key: study.dataset} | course.stored), step


def _has_same_rows(one: Dataset, other: Dataset) -> bool:
    """Playing a step gives its dataset new IDs, and shares all the rest."""
    names = (field.name for field in fields(Dataset) if field.name not in ("origin_id", "series_id"))
    return all(getattr(one, name) is getattr(other, name) for name in names)


def open_unanswered(course: Course, ref: StepRef) -> Steps[tuple[Study, ViewState]]:
    """A step as a student first sees it, without what its question hides."""
    study, view_state = yield from open_step(course, ref)
    question = course.steps[ref].question
    hidden = dict.fromkeys((*view_state.hidden, *(question.concealed if question else ())))
    return study, replace(view_state, hidden=tuple(hidden))


def _study_of(course: Course, data: dict[str, Any]) -> Steps[Study]:
    if "stored" in data:
        return Study.of(course.stored[data["stored"]])
    if "example" in data:
        return Study.of(*(yield from load_example(data["example"])))
    if "rows" in data:
        return Study.of(_typed_in(data.get("name", "Example"), data["columns"], data["rows"]))
    return Study.of(generate(from_plain(Recipe, to_plain(default_recipe(data["generator"])) | data)))


def _typed_in(name: str, columns: list[str], rows: list[list[Any]]) -> Dataset:
    """A drawing of numeric features. Targets that are text are classes."""
    x, targets = np.array([row[:-1] for row in rows], float), [row[-1] for row in rows]
    classes = tuple(sorted_names({target for target in targets if isinstance(target, str)}))
    y = np.array([classes.index(target) for target in targets] if classes else targets)
    return Dataset.of(name, tuple(map(Column, columns[:-1])), x, columns[-1], y, classes)
