"""Workflows that export. They wait for finished results, so that no preview is ever saved."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication, QImage

from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps
from knnstudio.gui.exporting import render
from knnstudio.gui.exporting.render import ExportSize
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.plotting.sketch import Figure
from knnstudio.gui.tasks.threads import FAILED
from knnstudio.gui.tasks.workflows import Workflow
from knnstudio.gui.views.page import Page
from knnstudio.study.analyses.row_table import data_numbers, row_table
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.files.saving import save_bytes, save_csv
from knnstudio.study.numbers import Numbers
from knnstudio.study.study import Study


def size_of(plot: Plot) -> ExportSize:
    return ExportSize(plot.width(), plot.height(), 200)


def export_plot(page: Page, plot: Plot, size: ExportSize, paths: Sequence[Path]) -> Workflow:
    """One file for each path, in the format that its suffix names."""
    yield from _finished(page, plot)
    with render.offscreen_copy(plot, size) as copy:
        pictures = [path for path in paths if path.suffix.lower() != ".csv"]
        if pictures:
            copy.show_figure((yield from refined(plot, copy, size.scale)))
        for path in pictures:
            if path.suffix.lower() == ".png":
                yield _save_png(path, render.image_of(copy, size))
            else:
                encode = render.svg_of if path.suffix.lower() == ".svg" else render.pdf_of
                yield save_bytes(path, encode(copy, size))
        for path in paths:
            if path not in pictures:
                yield save_numbers(path, (yield from refined(plot, copy, 1.0)).numbers)


def copy_plot(page: Page, plot: Plot) -> Workflow:
    yield from _finished(page, plot)
    size = size_of(plot)
    with render.offscreen_copy(plot, size) as copy:
        copy.show_figure((yield from refined(plot, copy, size.scale)))
        QGuiApplication.clipboard().setImage(render.image_of(copy, size))


def export_page(
    page: Page, folder: Path, formats: Sequence[str], written: list[Path], problems: list[str]
) -> Workflow:
    """Every plot and table of a page. What has nothing to show is left out, and `problems` say so."""
    yield lambda: not page.busy
    if page.sample_note and page.sample_note not in problems:
        problems.append(page.sample_note)
    for plot in page.shown_plots:
        if plot.problem.startswith(FAILED):
            raise InputError(plot.problem)
        if not _is_drawn(plot):
            problems.append(f"Left out {plot.name}: {plot.problem or 'there is nothing to show.'}")
            continue
        paths = _paths(plot.name, folder, formats)
        yield from export_plot(page, plot, size_of(plot), paths)
        written += paths
    if "csv" in formats:
        for name, numbers in page.tables().items():
            written.append((yield save_numbers(folder / f"{name}.csv", numbers)))


def page_paths(page: Page, folder: Path, formats: Sequence[str]) -> list[Path]:
    """The files that `export_page` writes for a finished page."""
    drawn = filter(_is_drawn, page.shown_plots)
    tables = [folder / f"{name}.csv" for name in page.tables() if "csv" in formats]
    return [path for plot in drawn for path in _paths(plot.name, folder, formats)] + tables


def export_data(study: Study, path: Path) -> Workflow:
    yield save_numbers(path, partial(data_numbers, study.dataset))


def export_predictions(study: Study, path: Path) -> Workflow:
    """Every row, even where the window scores a sample."""
    table = yield row_table(ValidationSetup.of(replace(study, score_all=True)), study.k)
    yield save_numbers(path, table.numbers)


ROW_FILES = {"predictions.csv": export_predictions, "data.csv": export_data}
SWEEP_FILE = "sweep.gif"


def save_numbers(path: Path, numbers: Callable[[], Numbers]) -> Steps[Path]:
    return (yield from save_csv(path, numbers()))


def export_table(page: Page, name: str, path: Path) -> Workflow:
    yield from _finished(page)
    if name not in page.tables():
        raise InputError("There is nothing to export.")
    yield save_numbers(path, page.tables()[name])


def _is_drawn(plot: Plot) -> bool:
    return plot.figure is not None and not plot.problem


def _paths(name: str, folder: Path, formats: Sequence[str]) -> list[Path]:
    return [folder / f"{name}.{suffix}" for suffix in formats]


def _finished(page: Page, plot: Plot | None = None) -> Workflow:
    page.resume()
    yield lambda: not page.busy
    if not page.isVisible():
        raise InputError("The export stopped, because its tab was left before the result was ready.")
    if plot and plot.figure is None:
        raise InputError(f"There is nothing to export. {plot.problem}")


def refined(plot: Plot, copy: Plot, scale: float) -> Generator[Any, Any, Figure]:
    assert copy.figure
    if plot.refine is None:
        return copy.figure
    figure: Figure = yield plot.refine(copy.grid(scale))
    return figure


def _save_png(path: Path, image: QImage) -> Steps[Path]:
    yield Progress(0.0)
    return (yield from save_bytes(path, render.png_of(image)))
