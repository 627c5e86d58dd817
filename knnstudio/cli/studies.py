"""Building a study from the command line's options, with the window's defaults for the rest."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from knnstudio.cli.console import run, say
from knnstudio.course.files import SUFFIX as COURSE_SUFFIX
from knnstudio.data.dataset import Kind
from knnstudio.data.tables.matching import read_like, with_test_table
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.roles import Roles, guess_target, to_dataset
from knnstudio.data.tables.table import ReadOptions, find_names
from knnstudio.data.tables.wording import listed, quoted
from knnstudio.engine.errors import InputError
from knnstudio.engine.estimator import require_rows
from knnstudio.engine.metrics.definitions import Metric, Minkowski
from knnstudio.engine.params import OPTIONS
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import Scheme
from knnstudio.study.analyses.advice import without_copies
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.files import SUFFIX
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

READ_OPTIONS = ("separator", "decimal", "encoding", "header_row", "sheet")
TABLE_OPTIONS = ("target", "task", *READ_OPTIONS, "numbers", "categories")


def is_course(options: Namespace) -> bool:
    return options.file is not None and options.file.suffix.lower() == COURSE_SUFFIX


def is_table(options: Namespace) -> bool:
    return options.file is not None and options.file.suffix.lower() != SUFFIX


def study_from(options: Namespace) -> tuple[Study, ViewState]:
    """The study to work on. A table is scored on all its rows; a saved study keeps its other settings."""
    if is_course(options):
        raise InputError(
            f"{options.file.name} is a course, and `{options.command}` needs a table or a study. "
            "Open it in the window, and save one of its steps as a study."
        )
    if is_table(options):
        study = replace(_from_table(options), score_all=True)
        if options.in_order or options.repeats not in (None, 1):  # these need folds, on a tiny table too
            study = study.with_folds()
        return _with_options(study, options), ViewState()
    for name in TABLE_OPTIONS:
        if getattr(options, name) not in (None, ()):
            raise InputError(f"--{name.replace('_', '-')} is for tables, not for a study or a lesson.")
    from knnstudio.course.builtin import open_lesson
    from knnstudio.study.files.reading import load_study

    saved, view_state = run(
        "Opening", open_lesson(options.lesson) if options.lesson else load_study(options.file)
    )
    study = saved
    if options.features is not None:
        names = study.dataset.feature_names
        places = find_names(options.features, names)
        if not places or None in places:
            raise InputError(f"--features must be some of {listed(names, 30)}.")
        study = study.with_features(tuple(sorted({place for place in places if place is not None})))
    if options.holdout is not None and study.dataset.test is not None:
        study = replace(study, dataset=study.dataset.without_test())
    study = _with_options(study, options)
    return study, view_state.after(saved, study)


def _with_options(study: Study, options: Namespace) -> Study:
    if options.drop_duplicates:
        rows, study = len(study.dataset), without_copies(study)
        say(f"Copies dropped: {rows - len(study.dataset):,}.")
    if options.test:
        table = run("Reading", read_like(options.test, study.dataset))
        study = replace(study, dataset=with_test_table(study.dataset, table, study.features))
    scheme = Scheme.FOLDS if isinstance(options.cv, int) else Scheme(options.cv or study.splitting.scheme)
    _refuse_contradictions(options, scheme, bool(study.dataset.classes))
    named = {name: kind.named(given) for name, kind in OPTIONS.items() if (given := getattr(options, name))}
    settings: dict[str, Any] = {
        **({} if options.p is None else {"model.metric": Minkowski(), "model.p": options.p}),
        **{f"model.{name}": option for name, option in named.items()},
        "score": options.score and Score(options.score),
        "splitting.scheme": scheme,
        "splitting.folds": options.cv if isinstance(options.cv, int) else None,
        "splitting.draws" if scheme is Scheme.SUBSAMPLE else "splitting.repeats": options.repeats,
        "score_all": options.score_all or None,
        "splitting.seed": options.seed,
        "splitting.holdout": options.holdout,
        "splitting.in_order": options.in_order or None,
    }
    if options.group or options.in_order:
        study = study.with_group(_column_name(study, options.group) if options.group else None)
    for path, value in settings.items():
        if value is not None:
            study = study.with_setting(path, value)
    say(*study.dataset.notes)
    return study


def _refuse_contradictions(options: Namespace, scheme: Scheme, classes: bool) -> None:
    if options.p is not None and options.metric and not Metric.named(options.metric).takes_p:
        raise InputError(f"--p is the power of the Minkowski distance, but --metric is {options.metric}.")
    if options.score == Score.BALANCED and not classes:
        raise InputError("--score balanced is for classification.")
    if options.repeats not in (None, 1) and scheme not in (Scheme.FOLDS, Scheme.SUBSAMPLE):
        raise InputError(f"--repeats has no meaning with --cv {scheme}.")
    if options.repeats not in (None, 1) and options.in_order and scheme is Scheme.FOLDS:
        raise InputError("--repeats has no meaning with --in-order, whose blocks are always the same.")


def ks_from(options: Namespace, study: Study) -> tuple[int, ...] | int | None:
    """The values of k to try. A range may run past the training rows, and then stops at them."""
    if options.k is None:
        return study.k_limit
    rows = len(split_rows(DataSplit.of(study)).training)
    require_rows(max(each.start for each in options.k), rows)
    if any(each[-1] > rows for each in options.k):
        say(f"k stops at {rows:,}, the number of training rows.")
    return tuple(sorted({k for each in options.k for k in range(each.start, min(each.stop, rows + 1))}))


def single_k(options: Namespace) -> int | None:
    ranges: list[range] = options.k or []
    return ranges[0].start if len(ranges) == 1 and len(ranges[0]) == 1 else None


def _from_table(options: Namespace) -> Study:
    kinds = [(name, Kind.NUMBER) for name in options.numbers]
    kinds += [(name, Kind.CATEGORY) for name in options.categories]
    given = {name: getattr(options, name) for name in READ_OPTIONS}
    reading = ReadOptions(**given, kinds=tuple(kinds) or None)
    table = run("Reading", read_table(options.file, reading))
    table.places([name for name, _ in kinds])
    target = options.target
    if target is None:
        guess = guess_target(table)
        if not guess.sure:
            raise InputError(
                f"Say which column to predict with --target. It may be {quoted(guess.name)}; "
                f"the columns are {listed(table.names, 30)}."
            )
        target = guess.name
        say(f"The target is {quoted(target)}.")
    task = None if options.task is None else options.task == "classification"
    return Study.of(*to_dataset(table, Roles(target, options.features, task)))


def _column_name(study: Study, wanted: str) -> str:
    names = [column.name for column in (*study.dataset.features, *study.dataset.extras)]
    [place] = find_names([wanted], names)
    if place is None:
        raise InputError(
            f"There is no column called {quoted(wanted)} to group by. Choose from {listed(names, 30)}."
        )
    return names[place]
