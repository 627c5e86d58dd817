"""The window's export commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from knnstudio.gui.context import AppContext
from knnstudio.gui.exporting import jobs
from knnstudio.gui.exporting.render import ExportSize
from knnstudio.gui.play_speed import play_speed
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.tasks.workflows import EXPORTING, Workflow, Workflows
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets import dialogs
from knnstudio.gui.widgets.basic import action, literal
from knnstudio.study.files.saving import protect_inputs
from knnstudio.study.numbers import FORMATS


class Exporter(QObject):
    """The export commands and their menus. Each asks for a file, and starts a workflow that writes it."""

    popping_up = Signal(object, object)  # a plot and its menu, for other commands to join

    def __init__(
        self, context: AppContext, workflows: Workflows, window: QWidget, page: Callable[[], Page]
    ) -> None:
        super().__init__(window)
        self._context, self._workflows, self._window, self._page = context, workflows, window, page
        context.plot_menu_requested.connect(self._pop_up)
        self.figure = action(window, "Export &Figure…", lambda: self._with_plot(self.choose_figure), "Ctrl+E")
        self.copy = action(window, "&Copy Figure", lambda: self._with_plot(self._copy), "Ctrl+Shift+C")
        choose_folder = partial(dialogs.ask_for_folder, window, "Export All", self.export_all)
        self.everything = action(window, "Export &All…", choose_folder, "Ctrl+Shift+E")
        self._row_files = [
            action(window, "&Data as CSV…", partial(self._choose_rows, "data.csv")),
            action(window, "&Predictions as CSV…", partial(self._choose_rows, "predictions.csv")),
        ]
        self.sweep = action(window, "Sweep over k as &GIF…", self._choose_sweep)
        window.addActions([self.figure, self.copy, self.everything])

    def fill(self, menu: QMenu) -> None:
        """The Export menu, for the open tab."""
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        page = self._page()
        for plot in page.shown_plots:
            if plot.figure:
                self._offer(plot, menu.addMenu(literal(plot.sketch.title)))
        for name in page.tables():
            if name != "predictions":
                text = f"{name.replace('_', ' ').capitalize()} as CSV…"
                menu.addAction(text, partial(self._choose_table, name))
        menu.addSeparator()
        menu.addActions([self.figure, self.copy] if page.shown_plots else [])
        menu.addActions([self.sweep, *self._row_files, self.everything])

    def choose_figure(self, plot: Plot) -> None:
        from knnstudio.gui.exporting.dialog import FigureDialog

        dialog = FigureDialog(plot, self._window)
        dialog.chosen.connect(partial(self._choose_file, plot))
        dialog.open()

    def _offer(self, plot: Plot, menu: QMenu) -> None:
        menu.addAction("&Copy Image", lambda: self._copy(plot))
        menu.addAction("Save as &PNG, SVG or PDF…", lambda: self.choose_figure(plot))
        menu.addAction("Save &Numbers as CSV…", lambda: self._choose_file(plot, jobs.size_of(plot), "csv"))

    def _pop_up(self, plot: Plot, position: QPoint) -> None:
        if plot.figure:
            menu = QMenu(self._window)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._offer(plot, menu)
            menu.addSeparator()
            self.popping_up.emit(plot, menu)
            menu.popup(position)

    def _with_plot(self, run: Callable[[Plot], None]) -> None:
        """The plot that was clicked last, or else the tab's first."""
        if plots := [plot for plot in self._page().shown_plots if plot.figure]:
            run(next(filter(Plot.hasFocus, plots), plots[0]))
        else:
            self._context.said.emit("This tab has no figure to export.")

    def _copy(self, plot: Plot) -> None:
        def copy() -> Workflow:
            yield from jobs.copy_plot(self._page(), plot)
            self._context.said.emit("Copied the figure.")

        self._workflows.start(EXPORTING, copy())

    def ask(self, name: str, workflow: Callable[[Path], Workflow]) -> None:
        def save(path: Path) -> Workflow:
            protect_inputs([path], self._context.inputs)
            yield from workflow(path)
            self._context.said.emit(f"Saved {path}.")

        if name in (path.name for path in self._context.inputs):
            name = f"exported-{name}"
        start = partial(self._workflows.start, EXPORTING)
        dialogs.ask_to_save(self._window, "Export", name, lambda path: start(save(path)))

    def _choose_file(self, plot: Plot, size: ExportSize, suffix: str) -> None:
        self.ask(f"{plot.name}.{suffix}", lambda path: jobs.export_plot(self._page(), plot, size, [path]))

    def _choose_table(self, name: str) -> None:
        self.ask(f"{name}.csv", lambda path: jobs.export_table(self._page(), name, path))

    def _choose_rows(self, name: str) -> None:
        self.ask(name, partial(jobs.ROW_FILES[name], self._context.study))

    def _choose_sweep(self) -> None:
        from knnstudio.gui.exporting.sweep import export_sweep

        self.ask(jobs.SWEEP_FILE, partial(export_sweep, self._context, speed=play_speed()))

    def export_all(self, parent: Path) -> None:
        """Into the folder if it is empty, else into a new one inside it: nothing is overwritten."""
        from knnstudio.gui.exporting.everything import export_all

        folders = (parent / f"knn-export{f'-{number}' if number > 1 else ''}" for number in range(1, 10_000))
        folder = next(f for f in folders if not f.exists()) if any(parent.iterdir()) else parent

        def fill() -> Workflow:
            written: list[Path] = []
            problems: list[str] = []
            yield from export_all(self._context, folder, FORMATS, written, problems)
            self._context.said.emit(" ".join([f"Saved {len(written)} files in {folder}.", *problems]))

        self._workflows.start(EXPORTING, fill())
