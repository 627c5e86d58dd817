"""Exporting a course as a handout, and a built-in lesson as a course."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from knnstudio.cli.arguments import study_options_given
from knnstudio.cli.console import run
from knnstudio.course.builtin import builtin_course, lesson_named
from knnstudio.course.course import Chapter, Course
from knnstudio.course.files import SUFFIX
from knnstudio.course.files.reading import load_course
from knnstudio.course.files.writing import save_course
from knnstudio.engine.errors import InputError
from knnstudio.gui.shell.system import require_qt
from knnstudio.study.files.saving import make_folder
from knnstudio.study.numbers import FORMATS


def save_handout(options: Namespace, protect: Callable[[list[Path]], None]) -> Path:
    _refuse_study_options(options)
    if options.format not in (FORMATS, ("pdf",)):
        raise InputError("A course exports as one PDF handout, so --format can only be pdf.")
    require_qt(display=False)
    from knnstudio.gui.exporting.handout import FILE_NAME
    from knnstudio.gui.exporting.headless import export_course

    course, path = run("Opening", load_course(options.file)), options.out / FILE_NAME
    protect([path])
    make_folder(options.out)
    export_course(course, path)
    return path


def lesson_path(options: Namespace) -> Path:
    """Where `--format knncourse` writes, once the other options are found to allow it."""
    if options.lesson is None:
        raise InputError(
            "--format knncourse needs --lesson. To make a course of your own data, use the window."
        )
    _refuse_study_options(options)
    path: Path = options.out / f"{lesson_named(options.lesson).name}{SUFFIX}"
    return path


def save_lesson(name: str, path: Path) -> Path:
    lesson = lesson_named(name)
    chapter = next(each for each in builtin_course().chapters if lesson in each.lessons)
    make_folder(path.parent)
    run("Saving", save_course(path, Course(lesson.title, (Chapter(chapter.title, (lesson,)),))))
    return path


def _refuse_study_options(options: Namespace) -> None:
    for name in study_options_given(options):
        raise InputError(f"{name} has no meaning for a course, whose steps have their own settings.")
