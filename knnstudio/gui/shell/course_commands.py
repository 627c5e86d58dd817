"""The commands for writing a course. The editor's panel is built when it is first needed."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMainWindow, QMenu

from knnstudio.course.course import Course
from knnstudio.course.editing import STEP
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.bookmarks import set_last_file
from knnstudio.gui.course.player import Player, builtin
from knnstudio.gui.course.preview import Preview
from knnstudio.gui.exporting.exporter import Exporter
from knnstudio.gui.shell.course_files import CourseFiles, TrackedCourse
from knnstudio.gui.shell.study_files import StudyFiles
from knnstudio.gui.tasks.workflows import Workflow
from knnstudio.gui.views.tabs import Tabs
from knnstudio.gui.widgets.basic import action, literal

if TYPE_CHECKING:
    from knnstudio.gui.course.editor.panel import EditorPanel


class CourseCommands(QObject):
    """Add This View as a Step and its companions. Save is the course's while it is being edited."""

    docked_changed = Signal()

    def __init__(
        self,
        context: AppContext,
        window: QMainWindow,
        player: Player,
        tabs: Tabs,
        exporter: Exporter,
        studies: StudyFiles,
        courses: CourseFiles,
    ) -> None:
        super().__init__(window)
        self._context, self._window, self._player, self._tabs = context, window, player, tabs
        self._exporter, self._studies, self._courses = exporter, studies, courses
        self._preview = Preview(context, courses.draft, player)
        self._preview.captured.connect(studies.note_kept)
        self.panel: EditorPanel | None = None
        self.docked = False  # the panel takes room in the window
        self._wanted = False  # it is out of sight only while presenting
        self.add = action(window, "&Add This View as a Step", self._add, "Ctrl+T")
        self.edit = action(window, "Show the &Editor", self._edit, "Ctrl+Shift+T")
        new = action(window, "&New Course from This View", lambda: courses.offer_to_save(self._start))
        copy = action(
            window, "Edit a &Copy of the Built-in Course", lambda: courses.offer_to_save(self._copy)
        )
        handout = action(window, "Export the &Handout…", lambda: self._export(player.course))
        self._files = [
            action(window, "&Save the Course", courses.save),
            action(window, "Save the Course &As…", courses.save_as),
            action(window, "Export the &Handout…", lambda: self._export(courses.draft.course)),
        ]
        self.menu = QMenu("&Write a Course", window)
        self.menu.addActions([self.edit, new, copy])
        self.entries = self.add, self.menu, handout
        window.addAction(self.edit)
        courses.changed.connect(self._refresh)
        courses.changed.connect(self._note_file)
        player.changed.connect(self._note_file)
        player.file_wanted.connect(courses.open)
        courses.restored.connect(self._show_panel)
        context.appearance.changed.connect(self._follow_presenting)
        self._refresh()

    def save(self) -> None:
        self._files_in_use.save()

    def save_as(self) -> None:
        self._files_in_use.save_as()

    @property
    def _files_in_use(self) -> StudyFiles | CourseFiles:
        editing = (self.panel and self.panel.isVisible()) or self._courses.current.needs_saving
        writing = (self.panel and self.panel.has_focus) or (editing and self.on_screen)
        return self._courses if writing else self._studies

    @property
    def on_screen(self) -> bool:
        return self._preview.on_screen

    def _add(self) -> None:
        if self._courses.draft.course.chapters:
            self._preview.add(STEP)
            self._show_panel().start_writing()
        else:
            self._start()

    def _start(self) -> None:
        self._courses.take(TrackedCourse(self._preview.new_course(), None))
        self._show_panel().start_writing()

    def _copy(self) -> None:
        copy = Course(builtin().title, builtin().chapters, builtin().stored)
        self._courses.take(TrackedCourse(copy, copy))
        self._show_panel()

    def _edit(self) -> None:
        self._show_panel()
        self._preview.show()

    def _export(self, course: Course) -> None:
        from knnstudio.gui.exporting.handout import FILE_NAME, export_handout

        def export(path: Path) -> Workflow:
            return export_handout(self._context, course, path)

        self._exporter.ask(FILE_NAME, export)

    def _show_panel(self) -> "EditorPanel":
        self._set_docked(not (self.panel and self.panel.isFloating()))  # first, or the window would widen
        if self.panel is None:
            from knnstudio.gui.course.editor.panel import WIDTH, EditorPanel

            draft = self._courses.draft
            self.panel = EditorPanel(
                self._context, draft, self._preview, lambda: self._tabs.page, self._files
            )
            self._window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
            self._window.resizeDocks([self.panel], [WIDTH], Qt.Orientation.Horizontal)
            self.panel.visibilityChanged.connect(self._follow_panel)
            self.panel.topLevelChanged.connect(self._follow_panel)
            self._refresh()
        self.panel.show()
        self._follow_presenting()
        return self.panel

    def _follow_panel(self) -> None:
        self._set_docked(bool(self.panel and not self.panel.isHidden() and not self.panel.isFloating()))

    def _set_docked(self, docked: bool) -> None:
        if docked != self.docked:
            self.docked = docked
            self.docked_changed.emit()

    def _follow_presenting(self) -> None:
        if self.panel and self._context.appearance.presenting:
            self._wanted |= self.panel.isVisible()
            self.panel.hide()
        elif self.panel and self._wanted:
            self._wanted = False
            self._show_panel()

    def _note_file(self) -> None:
        """For Resume in the next run."""
        if self._player.stop and self._player.is_played:
            set_last_file(self._courses.current.path if self._preview.on_screen else None)

    def _refresh(self) -> None:
        work = self._courses.current
        self.edit.setEnabled(bool(work.course.chapters))
        self.edit.setText(f"&Edit {literal(work.name)}" if work.course.chapters else "&Edit the Open Course")
        if self.panel:
            self.panel.setWindowTitle(f"{literal(work.name)}{'*' * work.needs_saving}")
