"""The window's export commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from knnstudio.gui.context import AppContext
from knnstudio.gui.exporting import jobs
from knnstudio.gui.exporting.render import Sheet
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.tasks.workflows import EXPORTING, Workflow, Workflows
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets import dialogs
from knnstudio.gui.widgets.basic import action, literal
from knnstudio.study.files.saving import protect_inputs
from knnstudio.study.numbers import FORMATS


class Exporter(QObject):
    def __init__(
        self, context: AppContext, workflows: Workflows, window: QWidget, page: Callable[[], Page]
    ) -> None:
        super().__init__(window)
        self._context, self._workflows, self._window, self._page = context, workflows, window, page
        context.plot_menu_requested.connect(self._pop_up)
        self.figure = action(window, "Export &Figure…", lambda: self._with_plot(self.choose_figure), "Ctrl+E")
        self.copy = action(window, "&Copy Figure", lambda: self._with_plot(self._copy), "Ctrl+Shift+C")
        self.everything = action(window, "Export &All…", self._choose_folder, "Ctrl+Shift+E")
        self._data = action(window, "&Data as CSV…", self._choose_data)
        self._predictions = action(window, "&Predictions as CSV…", self._choose_predictions)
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
                menu.addAction(
                    f"{name.replace('_', ' ').capitalize()} as CSV…", partial(self._choose_table, name)
                )
        menu.addSeparator()
        menu.addActions([self.figure, self.copy] if page.shown_plots else [])
        menu.addActions([self._data, self._predictions, self.everything])

    def choose_figure(self, plot: Plot) -> None:
        from knnstudio.gui.exporting.dialog import FigureDialog

        dialog = FigureDialog(plot, self._window)
        dialog.chosen.connect(partial(self._choose_file, plot))
        dialog.open()

    def _offer(self, plot: Plot, menu: QMenu) -> None:
        menu.addAction("&Copy Image", lambda: self._copy(plot))
        menu.addAction("Save as &PNG, SVG or PDF…", lambda: self.choose_figure(plot))
        menu.addAction("Save &Numbers as CSV…", lambda: self._choose_file(plot, jobs.sheet_like(plot), "csv"))

    def _pop_up(self, plot: Plot, position: QPoint) -> None:
        if plot.figure:
            menu = QMenu(self._window)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._offer(plot, menu)
            menu.popup(position)

    def _with_plot(self, run: Callable[[Plot], None]) -> None:
        """The plot that was clicked last, or else the tab's first."""
        plots = sorted(
            (plot for plot in self._page().shown_plots if plot.figure), key=lambda plot: not plot.hasFocus()
        )
        if plots:
            run(plots[0])
        else:
            self._context.said.emit("This tab has no figure to export.")

    def _start(self, workflow: Workflow, done: str) -> None:
        def announced() -> Workflow:
            yield from workflow
            self._context.said.emit(done)

        self._workflows.start(EXPORTING, announced())

    def _copy(self, plot: Plot) -> None:
        self._start(jobs.copy_plot(self._page(), plot), "Copied the figure.")

    def _ask(self, name: str, workflow: Callable[[Path], Workflow]) -> None:
        def save(path: Path) -> Workflow:
            protect_inputs([path], self._context.inputs)
            yield from workflow(path)

        if name in (path.name for path in self._context.inputs):
            name = f"exported-{name}"
        dialogs.ask_to_save(
            self._window, "Export", name, lambda path: self._start(save(path), f"Saved {path}.")
        )

    def _choose_file(self, plot: Plot, sheet: Sheet, suffix: str) -> None:
        self._ask(f"{plot.name}.{suffix}", lambda path: jobs.export_plot(self._page(), plot, sheet, [path]))

    def _choose_table(self, name: str) -> None:
        self._ask(f"{name}.csv", lambda path: jobs.export_table(self._page(), name, path))

    def _choose_data(self) -> None:
        self._ask("data.csv", partial(jobs.export_data, self._context.study))

    def _choose_predictions(self) -> None:
        self._ask("predictions.csv", partial(jobs.export_predictions, self._context.study))

    def _choose_folder(self) -> None:
        dialogs.ask_for_folder(self._window, "Export All", self.export_all)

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
