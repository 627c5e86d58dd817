"""Ready studies in teaching order. Each is a TOML file here, called NN-name.toml."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from knnstudio.data.examples import load_example
from knnstudio.data.generators import default_recipe, generate
from knnstudio.data.recipe import Recipe
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


@dataclass(frozen=True, eq=False)
class Lesson:
    """A ready study, with a few sentences on what to try.

    data: an `example`, or a `generator` and what differs from its default recipe.
    settings, view_state: what differs from the defaults for that data.
    controls: the ids of the side panel's controls that stay in presentation mode.
    """

    name: str
    title: str
    text: str
    data: dict[str, Any]
    settings: dict[str, Any] = field(default_factory=dict)
    view_state: dict[str, Any] = field(default_factory=dict)
    controls: list[str] = field(default_factory=list)


@cache
def lessons() -> dict[str, Lesson]:
    found = {}
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            name = file.name.removesuffix(".toml").split("-", 1)[1]
            content = tomllib.loads(file.read_text(encoding="utf-8"))
            content["text"] = " ".join(content["text"].split())
            found[name] = Lesson(name, **content)
    return found


def lesson_named(name: str) -> Lesson:
    if name not in lessons():
        raise InputError(f"There is no lesson called “{name}”. Choose from {', '.join(lessons())}.")
    return lessons()[name]


def open_lesson(name: str) -> Steps[tuple[Study, ViewState]]:
    from knnstudio.study.settings import from_plain, to_plain, with_settings  # pydantic is slow to import

    lesson = lesson_named(name)
    if "example" in lesson.data:
        study = Study.of(*(yield from load_example(lesson.data["example"])))
    else:
        recipe = from_plain(Recipe, to_plain(default_recipe(lesson.data["generator"])) | lesson.data)
        study = Study.of(generate(recipe))
    return with_settings(study, lesson.settings | {"lesson": name}), from_plain(ViewState, lesson.view_state)
