"""The built-in course. Each lesson is a TOML file here, called NN-name.toml, in teaching order.

A lesson opens a chapter by naming it. Its steps have the fields of `Step`. To spare repetition, a step
without `data` keeps the data of the one before, and lists only the `settings` and `view` that change.
The command line works on the first step, unless `result_step` gives another's number.
"""

import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files

from knnstudio.course.course import Chapter, Course, Lesson, Step, StepRef
from knnstudio.course.opening import open_step
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps
from knnstudio.engine.validation.splits import Scheme
from knnstudio.study.settings import Plain, from_plain, merged
from knnstudio.study.study import Study, default_splitting
from knnstudio.study.view_state import ViewState


@cache
def builtin_course() -> Course:
    chapters: list[tuple[str, list[Lesson]]] = []
    for name, content in _files().items():
        if "chapter" in content:
            chapters.append((content["chapter"], []))
        chapters[-1][1].append(Lesson(name, content["title"], _steps(content["steps"])))
    return Course("k-nearest neighbours", tuple(Chapter(title, tuple(each)) for title, each in chapters))


def lesson_named(name: str) -> Lesson:
    lessons = builtin_course().lessons
    if name not in lessons:
        raise InputError(f"There is no lesson called “{name}”. Choose from {', '.join(lessons)}.")
    return lessons[name]


def open_lesson(name: str) -> Steps[tuple[Study, ViewState]]:
    """What the command line takes of a lesson: its result step, with nothing hidden and with folds."""
    number = _files()[lesson_named(name).name].get("result_step", 1)
    study, view_state = yield from open_step(builtin_course(), StepRef(name, number - 1))
    if study.splitting.scheme is Scheme.NONE:
        study = study.with_setting("splitting.scheme", default_splitting(study.dataset).scheme)
    return study, replace(view_state, hidden=(), maximised=None)


@cache
def _files() -> dict[str, Plain]:
    """Each file's content, by its lesson's name."""
    return {
        file.name.removesuffix(".toml").split("-", 1)[1]: tomllib.loads(file.read_text(encoding="utf-8"))
        for file in sorted(files(__name__).iterdir(), key=lambda file: file.name)
        if file.name.endswith(".toml")
    }


def _steps(written: list[Plain]) -> tuple[Step, ...]:
    steps: list[Step] = []
    for plain in written:
        if "data" not in plain:
            plain = merged(
                {"data": steps[-1].data, "settings": steps[-1].settings, "view": steps[-1].view}, plain
            )
        steps.append(from_plain(Step, plain))
    return tuple(steps)
