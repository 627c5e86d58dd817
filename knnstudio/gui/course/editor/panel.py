"""The editor's panel: the outline, its commands, and the form for what is selected."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDockWidget, QLineEdit, QMenu, QSplitter, QStackedWidget, QToolBar, QWidget

from knnstudio.course import editing
from knnstudio.course.course import Step
from knnstudio.course.editing import CHAPTER, LESSON, STEP
from knnstudio.course.limits import LONGEST_TITLE
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.draft import Draft
from knnstudio.gui.course.editor.outline import Outline
from knnstudio.gui.course.editor.step_form import StepForm
from knnstudio.gui.course.preview import Preview
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import action, add_menu, boxed, button, column, label, named, row

WIDTH = 300
NOUNS = "course", "chapter", "lesson", "step"


class EditorPanel(QDockWidget):
    """A panel beside the picture, which can also float. `files` are the course's file commands."""

    def __init__(
        self,
        context: AppContext,
        draft: Draft,
        preview: Preview,
        page: Callable[[], Page],
        files: list[QAction],
    ) -> None:
        super().__init__()
        self._context, self._draft, self._preview = context, draft, preview
        self.setAllowedAreas(Qt.DockWidgetArea.LeftDockWidgetArea | Qt.DockWidgetArea.RightDockWidgetArea)
        self.outline, self.step = Outline(draft), StepForm(context, draft, page)
        self.title, self._title_of = named(QLineEdit(maxLength=LONGEST_TITLE), "Title"), label("", "muted")
        self.title.textEdited.connect(self._rename)
        self.title.returnPressed.connect(self._go_within)
        self._titling = boxed(column(self._title_of, self.title, None, margins=(0, 6, 0, 0)))
        self._forms = QStackedWidget()
        self._forms.addWidget(self.step)
        self._forms.addWidget(self._titling)
        add = button(
            "Add This View", "Add what the window shows as a new step (Ctrl+T).", partial(self.add, STEP)
        )
        hint = "Give the selected step the data, settings and view that the window shows now."
        self.update_step = button("Update from View", hint, preview.update_step)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(
            boxed(column(self.outline, row(add, self.update_step), margins=(0, 0, 0, 6), spacing=4))
        )
        splitter.addWidget(self._forms)
        splitter.setSizes([3400, 6600])
        self.setWidget(
            boxed(column(self._toolbar(files), splitter, margins=(2, 0, 6, 4), spacing=0, stretch=splitter))
        )
        self.widget().setMinimumWidth(WIDTH)
        for child in self.findChildren(QWidget):
            child.installEventFilter(self)
        draft.changed.connect(self._refresh)
        draft.changed.connect(self.step.timer.start)
        preview.shown.connect(self._refresh)  # the controls on offer depend on the page
        self._refresh()
        self.step.timer.start()

    @property
    def has_focus(self) -> bool:
        return self.isVisible() and self.widget().isAncestorOf(self.window().focusWidget())

    def add(self, level: int) -> None:
        self._preview.add(level)
        self.start_writing()

    def start_writing(self) -> None:
        self.activateWindow()
        if isinstance(self._draft.part, Step):
            self.step.start_writing()
        else:
            self.title.setFocus()
            self.title.selectAll()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """While the focus is in here, Undo and Redo are the course's and not the study's."""
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        history, keys = self._draft.history, QKeySequence(event.keyCombination()).toString()
        command = {"Ctrl+Z": history.undo, "Ctrl+Shift+Z": history.redo, "Ctrl+Y": history.redo}.get(keys)
        if command and event.type() == QEvent.Type.KeyPress:
            command()
        elif command:
            event.accept()
        return command is not None

    def _toolbar(self, files: list[QAction]) -> QToolBar:
        bar, history = QToolBar(iconSize=QSize(16, 16)), self._draft.history
        bar.setStyleSheet("QToolBar { padding: 2px 0; spacing: 0; }")
        self.file_menu, self.new_menu = QMenu("Course", self), QMenu("New", self)
        self.file_menu.addActions(files)
        for level in (LESSON, CHAPTER):
            self.new_menu.addAction(f"{NOUNS[level].title()}, from This View", partial(self.add, level))
        add_menu(bar, self.file_menu, "Save the course, or export its handout.")
        add_menu(bar, self.new_menu, "Start a lesson or a chapter, with this view as its first step.")
        self.up = action(self, "Move Up", partial(self._move, -1))
        self.down = action(self, "Move Down", partial(self._move, 1))
        self.delete = action(self, "Delete", self._delete, hint="Delete what is selected")
        self.undo = action(self, "Undo", history.undo, hint="Undo the last change to the course")
        self.redo = action(self, "Redo", history.redo, hint="Redo the last change to the course")
        history.canUndoChanged.connect(self.undo.setEnabled)
        history.canRedoChanged.connect(self.redo.setEnabled)
        self.undo.setEnabled(history.canUndo())
        self.redo.setEnabled(history.canRedo())
        icons = {
            self.up: "up",
            self.down: "down",
            self.delete: "delete",
            self.undo: "undo",
            self.redo: "redo",
        }
        for entry, icon in icons.items():
            if entry in (self.up, self.undo):
                bar.addSeparator()
            bar.addAction(self._context.set_icon(entry, icon))
        return bar

    def _move(self, by: int) -> None:
        self._draft.edit("Move", editing.moved(self._draft.course, self._draft.selected, by))

    def _delete(self) -> None:
        noun = NOUNS[len(self._draft.selected)]
        self._draft.edit("Delete", editing.removed(self._draft.course, self._draft.selected))
        self._context.said.emit(f"Deleted the {noun}. The editor's Undo brings it back.")

    def _rename(self, title: str) -> None:
        course, selected = self._draft.course, self._draft.selected
        self._draft.edit("Rename", editing.changed(course, selected, title=title), (selected, "title"))

    def _go_within(self) -> None:
        """Enter leads from a title to the first thing under it."""
        self._draft.select((*self._draft.selected, 0))
        self.start_writing()

    def _refresh(self) -> None:
        course, selected, part = self._draft.course, self._draft.selected, self._draft.part
        self.outline.refresh()
        self.up.setEnabled(editing.can_move(course, selected, -1))
        self.down.setEnabled(editing.can_move(course, selected, 1))
        self.delete.setEnabled(editing.can_remove(course, selected))
        self.update_step.setEnabled(isinstance(part, Step))
        self._forms.setCurrentWidget(self.step if isinstance(part, Step) else self._titling)
        if isinstance(part, Step):
            self.step.show_step(part)
        else:
            self._title_of.setText(f"The {NOUNS[len(selected)]}'s title")
            if part.title != self.title.text():
                self.title.setText(part.title)
