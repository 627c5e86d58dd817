"""One function for each command."""

import os
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from knnstudio.cli import studies
from knnstudio.cli.arguments import COURSE_FORMAT
from knnstudio.cli.console import print_lines, print_numbers, run, say
from knnstudio.course.course import StepRef
from knnstudio.data.tables.wording import listed
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import require_rows
from knnstudio.engine.progress import drain
from knnstudio.gui.shell.system import require_qt
from knnstudio.study.analyses.advice import advise
from knnstudio.study.analyses.curves import Curves, error_curves
from knnstudio.study.analyses.new_rows import predict_new
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.data_split import DataSplit, fitted, split_rows
from knnstudio.study.files.saving import is_exported, protect_inputs, quoted_folder
from knnstudio.study.study import Study


def window(options: Namespace) -> int:
    lesson = None
    if options.lesson:  # pydantic is slow to import
        from knnstudio.course.builtin import builtin_course, lesson_named
        from knnstudio.course.opening import open_unanswered

        lesson = drain(open_unanswered(builtin_course(), StepRef(lesson_named(options.lesson).name)))
    require_qt(display=True)
    from knnstudio.gui.shell.app import run_window

    return run_window(options.file, lesson)


def lessons(_: Namespace) -> None:
    from knnstudio.course.builtin import builtin_course

    print_lines(f"{lesson.name:<20}{lesson.title}" for lesson in builtin_course().lessons.values())


def evaluate(options: Namespace) -> None:
    print_numbers(_curves(studies.study_from(options)[0], options).numbers())


def predict(options: Namespace) -> None:
    study, k = studies.study_from(options)[0], studies.single_k(options)
    if k is None:
        k = _curves(study, options).best_k if options.k or studies.is_table(options) else study.k
    if k is None:
        raise InputError(
            "Cross-validation gave no best k, as it is off or has too few rows. Give one k with --k."
        )
    predicted = run("Predicting", predict_new(replace(study, k=k), options.new))
    say(*predicted.notes)
    print_numbers(predicted.columns)


def export(options: Namespace) -> None:
    from knnstudio.cli import courses

    protect = partial(_protect, options)
    if studies.is_course(options):
        print_lines([courses.save_handout(options, protect)])
        return
    lessons = [courses.lesson_path(options)] if COURSE_FORMAT in options.format else []
    protect(lessons)
    formats = [each for each in options.format if each != COURSE_FORMAT]
    written = _export_study(options, formats) if formats else []
    print_lines([*written, *(courses.save_lesson(options.lesson, path) for path in lessons)])


def _export_study(options: Namespace, formats: list[str]) -> list[Path]:
    require_qt(display=False)
    from knnstudio.gui.exporting.headless import export_study

    study, view_state = studies.study_from(options)
    if (k := studies.single_k(options)) is not None:
        study = replace(study, k=k)
    elif options.k:
        study = replace(study, k_limit=max(each[-1] for each in options.k))
        study = replace(study, k=_curves(study, options).best_k or study.k)
    say(f"Drawing at k = {study.k:,}.")
    require_rows(study.k, len(fitted(DataSplit.of(study), study.model).sample))
    protect = partial(_protect, options)
    written, problems = export_study(study, view_state, options.out, formats, protect)
    say(*problems)
    return written


def _protect(options: Namespace, paths: list[Path]) -> None:
    """Refuse to replace the user's own files, which an earlier export's are once they have been changed."""
    protect_inputs(paths, filter(None, (options.file, options.test)))
    paths = [Path(os.path.realpath(path.parent), path.name) for path in paths]
    others = [path.name for path in paths if path.exists() and not is_exported(path)]
    if others and not options.replace:
        raise InputError(
            f"The export would replace {listed(others)} in {quoted_folder(options.out)}. "
            "Choose another folder, or add --replace."
        )


def _curves(study: Study, options: Namespace) -> Curves:
    setup = ValidationSetup.of(study)
    curves = run("Scoring", error_curves(setup, studies.ks_from(options, study)))
    task = f"{len(study.dataset.classes)} classes" if study.dataset.classes else "regression"
    rows = f"{curves.training_rows:,} training and {len(split_rows(setup.split).test):,} test rows"
    say(f"{rows}; features: {len(study.features):,}; {task}; {study.model.description}.")
    say(curves.sample_note, *curves.notes)
    if curves.best_k is not None:
        say(f"By cross-validation the best k is {curves.best_k:,}, and the one-SE k is {curves.one_se_k:,}.")
    if curves.could_try_more and len(curves.ks) > 1:
        say("The best k is the largest tried. A longer range in --k may do better.")
    say(*(advice.text for advice in run("Checking", advise(setup.split, study.model, curves.best_k))))
    return curves
