"""The menus and the main toolbar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar

from knnstudio.data.generators import GENERATORS
from knnstudio.gui.appearance import Mode
from knnstudio.gui.shell import help
from knnstudio.gui.shell.recent import fill_with_recent
from knnstudio.gui.widgets.basic import action, add_menu, tip

if TYPE_CHECKING:
    from knnstudio.gui.shell.window import MainWindow

Standard = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._context = window, window.context
        self.toolbar = QToolBar("Main")
        self.toolbar.setIconSize(QSize(18, 18))
        self.toolbar.setStyleSheet("QToolBar { padding: 0; }")
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._file_menu()
        self._edit_menu()
        self._view_menu()
        self._lessons_menu()
        self._help_menu()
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

    def _file_menu(self) -> None:
        window, tables = self._window, self._window.tables
        self.export = QMenu("&Export", window)
        self.export.aboutToShow.connect(lambda: window.exporter.fill(self.export))
        recent = QMenu("Open &Recent", window)
        recent.aboutToShow.connect(lambda: fill_with_recent(recent, window.open))
        opening = action(window, "&Open…", window.choose_file, Standard.Open, "Open a table or a study")
        predict = action(
            window, "Pre&dict New Rows…", tables.choose_new_rows, "Ctrl+D", "Predict the rows of another file"
        )
        self._menu(
            "&File",
            action(window, "&New", window.studies.new, Standard.New),
            self._tool(opening, "open"),
            recent,
            action(window, "&Paste a Table", tables.paste, Standard.Paste),
            None,
            self._tool(action(window, "&Save", window.studies.save, Standard.Save, "Save the study"), "save"),
            action(window, "Save &As…", window.studies.save_as, "Ctrl+Shift+S"),
            None,
            self._tool(predict, "predict", "Predict"),
            self.export,
            None,
            action(window, "&Quit", window.close, "Ctrl+Q"),
        )
        self._context.set_icon(add_menu(self.toolbar, self.export, "Save figures and numbers."), "export")

    def _edit_menu(self) -> None:
        window, history = self._window, self._context.document.history
        undo, redo = history.createUndoAction(window), history.createRedoAction(window)
        undo.setShortcuts(Standard.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        undo.setToolTip(tip("Undo (Ctrl+Z)"))
        redo.setToolTip(tip("Redo (Ctrl+Shift+Z)"))
        data, k_bar = window.sidebar.data, window.k_bar
        sample = action(window, "&New Sample", data.new_sample, "N")
        population = action(window, "New P&opulation", data.new_population, "Shift+N")

        def enable() -> None:
            recipe = self._context.study.dataset.recipe
            sample.setEnabled(recipe is not None)
            population.setEnabled(recipe is not None and GENERATORS[recipe.generator].random_truth)

        self._context.document.changed.connect(enable)
        enable()
        self.toolbar.addSeparator()
        self._menu(
            "&Edit",
            self._tool(undo, "undo"),
            self._tool(redo, "redo"),
            None,
            sample,
            population,
            None,
            k_bar.smaller,
            k_bar.larger,
            k_bar.play,
            None,
            window.status.cancel,
            window.status.resume,
        )

    def _view_menu(self) -> None:
        modes = QActionGroup(self._window)
        for mode in Mode:
            choice = modes.addAction(action(self._window, mode.label, partial(self._set_mode, mode)))
            choice.setCheckable(True)
            choice.setChecked(mode is self._context.appearance.mode)
        self.toolbar.addSeparator()
        self._menu("&View", *modes.actions(), None, self._tool(self._window.presentation.toggle, "present"))

    def _lessons_menu(self) -> None:
        lesson = self._window.lesson
        self.lessons = self._menu("&Lessons", lesson.previous, lesson.next)
        self.lessons.aboutToShow.connect(lambda: lesson.fill(self.lessons))

    def _set_mode(self, mode: Mode) -> None:
        self._context.appearance.set_mode(mode)
        QSettings().setValue("appearance", mode.value)

    def _help_menu(self) -> None:
        window = self._window
        self._menu(
            "&Help",
            action(window, "&Shortcuts", lambda: help.show_shortcuts(window), "F1"),
            action(window, "&About kNN Studio", lambda: help.show_about(window)),
        )
