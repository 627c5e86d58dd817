"""The command line's options, and their parsing."""

import csv
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from knnstudio import __version__
from knnstudio.cli.console import print_lines
from knnstudio.engine.errors import InputError
from knnstudio.engine.params import OPTIONS
from knnstudio.study.numbers import FORMATS, GIF

COURSE_FORMAT = "knncourse"
KNOWN_FORMATS = (*FORMATS, GIF, COURSE_FORMAT)
COMMANDS = {
    "evaluate": "print the errors against k as CSV",
    "predict": "print new rows with their predictions as CSV",
    "export": "save the plots and their numbers in a folder",
    "lessons": "list the lessons",
}


class _ArgumentParser(ArgumentParser):
    """An argument parser that raises `InputError` where argparse would exit or stay silent."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")

    def _print_message(self, message: str, file: Any = None) -> None:
        """The help and the version, whose failed write argparse would ignore."""
        print_lines(message.splitlines())


def command_in(arguments: Sequence[str]) -> str | None:
    return arguments[0] if arguments and arguments[0] in COMMANDS else None


def parse(arguments: Sequence[str]) -> Namespace:
    command = command_in(arguments)
    if command is None:
        return _window_parser().parse_args(arguments)
    summary = COMMANDS[command]
    parser = _ArgumentParser(f"knnstudio {command}", description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(command=command)
    if command == "lessons":
        return parser.parse_args(arguments[1:])
    _add_source(parser, required=True)
    if command == "predict":
        parser.add_argument("--new", type=Path, required=True, metavar="FILE", help="the rows to predict")
    if command == "export":
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="made if it doesn't exist")
        parser.add_argument(
            "--format",
            type=_formats,
            default=FORMATS,
            metavar=",".join(KNOWN_FORMATS),
            help=f"default: {','.join(FORMATS)}",
        )
        parser.add_argument(
            "--replace", action="store_true", help="replace files in DIR that aren't from an earlier export"
        )
    _add_study_options(parser)
    return parser.parse_args(arguments[1:])


def study_options_given(options: Namespace) -> list[str]:
    _add_study_options(parser := ArgumentParser())
    given = (
        name for name, default in vars(parser.parse_args([])).items() if getattr(options, name) != default
    )
    return [f"--{name.replace('_', '-')}" for name in given]


def _window_parser() -> ArgumentParser:
    listing = "; ".join(f"`knnstudio {name}`: {summary}" for name, summary in COMMANDS.items())
    parser = _ArgumentParser(
        "knnstudio", description="Open the kNN Studio window.", epilog=f"Commands: {listing}."
    )
    parser.set_defaults(command="window")
    _add_source(parser, required=False)
    parser.add_argument("--version", action="version", version=f"kNN Studio {__version__}")
    return parser


def _add_source(parser: ArgumentParser, *, required: bool) -> None:
    source = parser.add_mutually_exclusive_group(required=required)
    source.add_argument("file", type=Path, nargs="?", metavar="FILE", help="a table, a study or a course")
    source.add_argument("--lesson", metavar="NAME", help="one of `knnstudio lessons`")


def _add_study_options(parser: ArgumentParser) -> None:
    data = parser.add_argument_group("data")
    data.add_argument("--target", metavar="COLUMN", help="the column to predict")
    data.add_argument(
        "--features", type=_names, metavar="A,B", help="default: all but IDs, dates and free text"
    )
    data.add_argument("--task", choices=["classification", "regression"])
    data.add_argument("--drop-duplicates", action="store_true", help="keep one of each set of equal rows")
    test = data.add_mutually_exclusive_group()
    test.add_argument("--test", type=Path, metavar="FILE", help="test rows, in place of a hold-out")
    test.add_argument(
        "--holdout", type=float, metavar="FRACTION", help="default: 0.25, or 0 for a tiny table"
    )

    reading = parser.add_argument_group("reading FILE (all detected by default)")
    reading.add_argument("--separator", type=lambda text: {"tab": "\t", "space": " "}.get(text, text))
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK")
    reading.add_argument("--encoding")
    reading.add_argument("--header-row", type=int, metavar="LINE", help="0 for no header")
    reading.add_argument("--sheet", metavar="NAME")
    reading.add_argument("--numbers", type=_names, default=(), metavar="A,B", help="read these as numbers")
    reading.add_argument(
        "--categories", type=_names, default=(), metavar="A,B", help="read these as categories"
    )

    model = parser.add_argument_group("model")
    model.add_argument("--k", type=_ranges, metavar="1-100|1,5,15")
    for name, kind in OPTIONS.items():
        names = [option.name for option in kind.all()]
        model.add_argument(f"--{name.replace('_', '-')}", type=str.lower, choices=names)
    model.add_argument("--p", type=float, metavar="POWER", help="of the Minkowski distance, from 1")

    validation = parser.add_argument_group("validation")
    validation.add_argument(
        "--cv", type=_scheme, metavar="FOLDS|loo|subsample|none", help="default: 10, or loo for a tiny table"
    )
    validation.add_argument("--repeats", type=int, metavar="N", help="default: 1, or 10 for sub-sampling")
    validation.add_argument("--seed", type=int, metavar="N", help="default: 0")
    validation.add_argument("--score", choices=["error", "balanced"])
    validation.add_argument("--score-all", action="store_true", help="every row of a study, not a sample")
    splits = validation.add_mutually_exclusive_group()
    splits.add_argument("--group", metavar="COLUMN", help="keep rows with the same value together")
    splits.add_argument("--in-order", action="store_true", help="split in unshuffled blocks")


def _names(text: str) -> tuple[str, ...]:
    return tuple(name for name in next(csv.reader([text], skipinitialspace=True), []) if name)


def _ranges(text: str) -> list[range]:
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,15})\s*(?:-\s*(\d{1,15})\s*)?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise ArgumentTypeError(f"“{text}” is not like 1-100 or 1,5,15, with k from 1")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return ranges


def _formats(text: str) -> tuple[str, ...]:
    formats = tuple(dict.fromkeys(_names(text.lower())))
    if not formats or not set(formats) <= set(KNOWN_FORMATS):
        raise ArgumentTypeError(f"“{text}” is not a list of {', '.join(KNOWN_FORMATS)}")
    return formats


def _scheme(text: str) -> int | str:
    if text.isdecimal():
        return int(text)
    if text.lower() not in ("loo", "subsample", "none"):
        raise ArgumentTypeError(f"“{text}” is not a number of folds, loo, subsample or none")
    return text.lower()
