"""Fill a folder from a study, with pages of its own that never reach the screen."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from PySide6.QtCore import QSize

from knnstudio.gui.context import AppContext
from knnstudio.gui.exporting.jobs import ROW_FILES, SWEEP_FILE, export_page, page_paths
from knnstudio.gui.tasks.workflows import Workflow
from knnstudio.gui.views.pages import PAGES, page_type
from knnstudio.gui.widgets.basic import show_offscreen
from knnstudio.study.files.saving import make_folder, mark_as_export
from knnstudio.study.numbers import GIF

PAGE_SIZE = QSize(1200, 640)


def export_all(
    context: AppContext,
    folder: Path,
    formats: Sequence[str],
    written: list[Path],
    problems: list[str],
    check: Callable[[list[Path]], None] = lambda _: None,
) -> Workflow:
    """The first tab, the results, the rows, and whatever tab is open; as "gif", the sweep over k.

    `check` gets every path before anything is written, and may refuse them with an `InputError`.
    """
    sweeps = [folder / SWEEP_FILE] * (GIF in formats)
    formats = [each for each in formats if each != GIF]
    with ExitStack() as cleanup:
        frozen = context.snapshot()
        frozen.document.look(maximised=None)
        cleanup.callback(frozen.deleteLater)
        pages = []
        for key in dict.fromkeys(("explore", "results", frozen.document.view_state.page)):
            if formats and key in PAGES and key != "rows":  # its table is among the row files
                pages.append(page_type(key)(frozen))
                show_offscreen(pages[-1], PAGE_SIZE * frozen.appearance.theme.scale)
                cleanup.callback(pages[-1].dispose)
        yield lambda: not any(page.busy for page in pages)
        rows = {folder / name: export for name, export in ROW_FILES.items() if "csv" in formats}
        check([*(path for page in pages for path in page_paths(page, folder, formats)), *rows, *sweeps])
        make_folder(folder)
        cleanup.callback(mark_as_export, written)
        for page in pages:
            yield from export_page(page, folder, formats, written, problems)
        for path, export in rows.items():
            yield from export(frozen.study, path)
            written.append(path)
        for path in sweeps:
            from knnstudio.gui.exporting.sweep import export_sweep  # it loads Pillow

            yield from export_sweep(frozen, path)
            written.append(path)
