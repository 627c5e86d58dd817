"""The menus and the main toolbar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar

from knnstudio.course.files import SUFFIX as COURSE_SUFFIX
from knnstudio.data.generators import GENERATORS
from knnstudio.gui.appearance import Mode
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.navigation import CourseNavigation
from knnstudio.gui.exporting.exporter import Exporter
from knnstudio.gui.importing.table_files import TABLE_PATTERNS, TableFiles
from knnstudio.gui.panels.data import DataPanel
from knnstudio.gui.panels.k_bar import KBar
from knnstudio.gui.panels.status import StatusBar
from knnstudio.gui.recent import fill_with_recent
from knnstudio.gui.shell import help
from knnstudio.gui.shell.course_commands import CourseCommands
from knnstudio.gui.shell.plot_commands import PlotCommands
from knnstudio.gui.shell.sizing import Sizing
from knnstudio.gui.shell.study_files import StudyFiles
from knnstudio.gui.widgets.basic import action, add_menu, tip
from knnstudio.gui.widgets.dialogs import ask_to_open
from knnstudio.study.files import SUFFIX

StandardKey = QKeySequence.StandardKey


class Menus:
    """Builds a window's menu bar and toolbar. Each `add_` method takes the parts that its menu commands."""

    def __init__(self, window: QMainWindow, context: AppContext) -> None:
        self._window, self._context = window, context
        self.toolbar = QToolBar("Main")
        self.toolbar.setStyleSheet("QToolBar { padding: 0; }")
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        if window.menuBar().isNativeMenuBar():
            window.addToolBar(self.toolbar)
        else:  # beside the menus it takes no height from the plots
            window.menuBar().setCornerWidget(self.toolbar)

    def _menu(self, title: str, *entries: QAction | QMenu | None) -> QMenu:
        menu = self._window.menuBar().addMenu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QMenu):
                menu.addMenu(entry)
            else:
                menu.addAction(entry)
                self._window.addAction(entry)  # its key must work while the menu bar is hidden
        return menu

    def _tool(self, entry: QAction, icon: str, text: str = "") -> QAction:
        self._context.set_icon(entry, icon)
        entry.setIconVisibleInMenu(False)
        if text:
            entry.setIconText(text)
        else:
            entry.setPriority(QAction.Priority.LowPriority)
        self.toolbar.addAction(entry)
        return entry

    def add_file(
        self,
        studies: StudyFiles,
        authoring: CourseCommands,
        tables: TableFiles,
        exporter: Exporter,
        open_file: Callable[[Path], None],
    ) -> None:
        window, kinds = (
            self._window,
            f"Studies, courses and tables (*{SUFFIX} *{COURSE_SUFFIX} {TABLE_PATTERNS})",
        )
        export, recent = QMenu("&Export", window), QMenu("Open &Recent", window)
        export.aboutToShow.connect(lambda: exporter.fill(export))
        recent.aboutToShow.connect(lambda: fill_with_recent(recent, open_file))
        choose = partial(ask_to_open, window, "Open", kinds, open_file)
        hint, saved = "Predict the rows of another file", "Save the study, or the course that you are editing"
        predict = action(window, "Pre&dict New Rows…", tables.choose_new_rows, "Ctrl+D", hint)
        self._menu(
            "&File",
            action(window, "&New", studies.new, StandardKey.New),
            self._tool(
                action(window, "&Open…", choose, StandardKey.Open, "Open a table, a study or a course"),
                "open",
            ),
            recent,
            action(window, "&Paste a Table", tables.paste, StandardKey.Paste),
            None,
            self._tool(action(window, "&Save", authoring.save, StandardKey.Save, saved), "save"),
            action(window, "Save &As…", authoring.save_as, "Ctrl+Shift+S"),
            None,
            self._tool(predict, "predict", "Predict"),
            export,
            None,
            action(window, "&Quit", window.close, "Ctrl+Q"),
        )
        self._context.set_icon(add_menu(self.toolbar, export, "Save figures and numbers."), "export")

    def add_edit(self, data: DataPanel, k_bar: KBar, status: StatusBar) -> None:
        window, history = self._window, self._context.document.history
        undo, redo = history.createUndoAction(window), history.createRedoAction(window)
        undo.setShortcuts(StandardKey.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        undo.setToolTip(tip("Undo (Ctrl+Z)"))
        redo.setToolTip(tip("Redo (Ctrl+Shift+Z)"))
        sample = action(window, "&New Sample", data.new_sample, "N")
        population = action(window, "New P&opulation", data.new_population, "Shift+N")

        def enable() -> None:
            recipe = self._context.study.dataset.recipe
            sample.setEnabled(recipe is not None)
            population.setEnabled(recipe is not None and GENERATORS[recipe.generator].random_truth)

        self._context.document.changed.connect(enable)
        enable()
        self.toolbar.addSeparator()
        steps = self._tool(undo, "undo"), self._tool(redo, "redo")
        k = k_bar.smaller, k_bar.larger, k_bar.play, k_bar.speeds
        self._menu("&Edit", *steps, None, sample, population, None, *k, None, status.cancel, status.resume)

    def add_view(self, present: QAction, plots: PlotCommands, sizing: Sizing) -> None:
        modes = QActionGroup(self._window)
        for mode in Mode:
            choice = modes.addAction(action(self._window, mode.label, partial(self._set_mode, mode)))
            choice.setCheckable(True)
            choice.setChecked(mode is self._context.appearance.mode)
        self.toolbar.addSeparator()
        sizes = sizing.larger, sizing.smaller, sizing.normal
        entries = *modes.actions(), None, *sizes, None, plots.maximise, plots.show_all
        self._menu("&View", *entries, None, self._tool(present, "present"))

    def add_course(self, navigation: CourseNavigation, authoring: CourseCommands) -> None:
        steps = navigation.resume, navigation.next, navigation.previous
        self.course = self._menu("&Course", *steps, None, *authoring.entries, None)
        self.course.aboutToShow.connect(lambda: navigation.fill(self.course))

    def add_help(self) -> None:
        shortcuts = action(self._window, "&Shortcuts", partial(help.show_shortcuts, self._window), "F1")
        about = action(self._window, "&About kNN Studio", partial(help.show_about, self._window))
        show = partial(help.show_manual, self._window)
        guide = action(self._window, "&Guide", partial(show, "Guide"), "Shift+F1")
        glossary = action(self._window, "G&lossary", partial(show, "Glossary"))
        self._menu("&Help", guide, glossary, shortcuts, None, about)

    def _set_mode(self, mode: Mode) -> None:
        self._context.appearance.set_mode(mode)
        QSettings().setValue("appearance", mode.value)
