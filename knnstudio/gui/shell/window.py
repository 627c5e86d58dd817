"""The main window: where the parts sit, and how it closes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from knnstudio.gui.context import AppContext
from knnstudio.gui.course.navigation import CourseNavigation
from knnstudio.gui.course.player import Player
from knnstudio.gui.exporting.exporter import Exporter
from knnstudio.gui.importing.table_files import TableFiles
from knnstudio.gui.panels.k_bar import KBar
from knnstudio.gui.panels.sidebar import Sidebar
from knnstudio.gui.panels.status import StatusBar
from knnstudio.gui.panels.welcome import WelcomeLine, is_dismissed
from knnstudio.gui.shell.autosave import Autosave
from knnstudio.gui.shell.course_commands import CourseCommands
from knnstudio.gui.shell.course_files import CourseFiles
from knnstudio.gui.shell.menus import Menus
from knnstudio.gui.shell.plot_commands import PlotCommands
from knnstudio.gui.shell.presentation import Presentation
from knnstudio.gui.shell.sizing import Sizing
from knnstudio.gui.shell.study_files import StudyFiles
from knnstudio.gui.tasks.workflows import EXPORTING, SAVING, Workflow, Workflows
from knnstudio.gui.views.inspector import Inspector
from knnstudio.gui.views.pages import PAGES
from knnstudio.gui.views.tabs import Tabs
from knnstudio.gui.widgets import dialogs
from knnstudio.gui.widgets.basic import action, boxed, column, commit_typing, row, split

TITLE_BAR_HEIGHT = 40
FIRST_SIZE = QSize(1280, 720)
SIDEBAR_WIDTH, INSPECTOR_WIDTH, LEAST_INSPECTOR_WIDTH = 250, 300, 250
ROOM_FOR_BOTH = 1500  # in a narrower window, the course editor takes the inspector's place


class MainWindow(QMainWindow):
    """The application's window. It creates the panels, tabs and commands, and connects them."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.player: Player = Player(context, has_file=lambda: self.studies.current.path is not None)
        self.sizing = Sizing(self, context)
        # A save or an export must include a number of points that was typed just before it.
        self.workflows = Workflows(context.worker, self, ready=lambda: context.pending_recipe is None)
        self.tables = TableFiles(context, self.workflows, self)
        self.sidebar, self.tabs, self.k_bar = Sidebar(context, self.tables), Tabs(context), KBar(context)
        self.status = StatusBar(context, self.workflows)
        self.exporter = Exporter(context, self.workflows, self, lambda: self.tabs.page)
        self.plot_commands = PlotCommands(context, self, lambda: self.tabs.page)
        self.exporter.popping_up.connect(self.plot_commands.offer)
        self.studies = StudyFiles(context, self.workflows, self)
        self.courses = CourseFiles(context, self.workflows, self)
        self.autosave = Autosave(context, (self.studies, self.courses), self)
        self.authoring = CourseCommands(
            context, self, self.player, self.tabs, self.exporter, self.studies, self.courses
        )
        self.navigation = CourseNavigation(context, self.player, self)
        self.inspector: Inspector | None = None
        self._may_close = False

        self.strip = row(self.k_bar, stretch=self.k_bar)
        parts = self.tabs, self.strip
        centre = column(*parts, margins=(4, 2, 6, 0), spacing=2, stretch=self.tabs)
        self.splitter = split(self.sidebar, boxed(centre), handleWidth=0)
        self.splitter.setStretchFactor(1, 1)
        self.setCentralWidget(boxed(column(self.navigation, self.splitter, spacing=0, stretch=self.splitter)))
        self.setStatusBar(self.status)
        self.menus = menus = Menus(self, context)
        bars = self.menuBar(), menus.toolbar, self.status
        self.presentation = Presentation(self, context.appearance, self.splitter, *bars)
        self.strip.addWidget(self.presentation.buttons)
        menus.add_file(self.studies, self.authoring, self.tables, self.exporter, self.open)
        menus.add_edit(self.sidebar.data, self.k_bar, self.status)
        menus.add_view(self.presentation.toggle, self.plot_commands, self.sizing)
        menus.add_course(self.navigation, self.authoring)
        menus.add_help()
        self.setAcceptDrops(True)
        self._restore_layout()
        self.k_bar.slider.setFocus()

        self.workflows.failed.connect(self.tell)
        context.document.refused.connect(self.tell)
        context.document.changed.connect(self._refresh)
        context.appearance.changed.connect(self._refresh)
        context.maximised_changed.connect(self._refresh)
        self.player.changed.connect(self._refresh)
        self.authoring.docked_changed.connect(self._refresh)
        self.presentation.panels_changed.connect(self._refresh)
        self.studies.changed.connect(self._retitle)
        self.courses.changed.connect(self._retitle)
        self.player.changed.connect(self._retitle)
        self.addAction(action(self, "Unpin, or Stop Presenting", self._escape, "Esc"))
        self._refresh()
        self._retitle()

    def open(self, path: Path) -> None:
        self.context.inputs.add(path)
        openers = {files.suffix: files.open for files in (self.studies, self.courses)}
        openers.get(path.suffix.lower(), self.tables.open)(path)

    @property
    def has_unsaved(self) -> bool:
        return bool(self.studies.unsaved or self.courses.unsaved)

    def welcome(self) -> None:
        """Put the line for newcomers over the canvas, unless it has been dismissed."""
        if not is_dismissed():
            line = WelcomeLine(self.context, self.player.resume, self.tables.choose_file)
            self.tabs.widget(0).layout().insertWidget(0, line)  # type: ignore[union-attr]
            line.refresh()

    def tell(self, message: str) -> None:
        dialogs.tell(self, message)

    def _escape(self) -> None:
        if self.context.document.view_state.pinned is None:
            self.presentation.show(False)
        self.context.document.look(pinned=None)

    def _retitle(self) -> None:
        in_course = self.authoring.on_screen and not self.studies.current.path
        work = self.courses.current if in_course else self.studies.current
        self.setWindowTitle(f"{work.name}{'*' * work.needs_saving} – kNN Studio")

    def _refresh(self) -> None:
        view_state, step = self.context.document.view_state, self.context.step
        lecturing, presentation = self.context.lecturing, self.presentation
        self.sidebar.keep_only(step.controls if step and lecturing else None, self.strip)
        filled = self.tabs.page.has_maximised and not (step and step.controls)  # a step's controls stay
        for bar in (self.tabs.tabBar(), *self.tabs.choosers):
            bar.setHidden(lecturing)
        self.tabs.lock(self.context.withholding)
        self.k_bar.offer(self.tabs.page.uses_k)
        info = PAGES.get(view_state.page)
        self.sidebar.leave_out(self.tabs.page.unused_controls)
        pinned = view_state.pinned is not None and view_state.page in ("explore", "rows")
        crowded = self.authoring.docked and self.width() < ROOM_FOR_BOTH * self.context.appearance.theme.scale
        inspecting = pinned and presentation.wants(presentation.neighbours) and not crowded
        # At a presentation's size there is room for one panel beside the plots.
        tight = inspecting and self.context.appearance.presenting
        has_room = not (lecturing or filled or tight)
        presentation.offer(controls=has_room, neighbours=pinned)
        self.sidebar.setVisible(has_room and presentation.wants(presentation.controls))
        if inspecting and self.inspector is None:
            self.inspector = Inspector(self.context)
            self.splitter.addWidget(self.inspector)
            left = self.splitter.sizes()[0]
            self.splitter.setSizes([left, self.splitter.width() - left - INSPECTOR_WIDTH, INSPECTOR_WIDTH])
        if self.inspector:
            self.inspector.setMinimumWidth(round(LEAST_INSPECTOR_WIDTH * self.context.appearance.theme.scale))
            self.inspector.setVisible(inspecting)
        # Labs have sizes of their own, and beside a large inspector the slider needs the room.
        in_lab = info is not None and info.tab == "Labs"
        self.k_bar.sizes.setHidden(in_lab or tight)

    def show_on_screen(self) -> None:
        """On a first start, fill a screen that has no room for the title bar as well."""
        crowded = self.height() + TITLE_BAR_HEIGHT > self.screen().availableSize().height()
        (self.showMaximized if crowded and not QSettings().contains("geometry") else self.show)()

    def _restore_layout(self) -> None:
        settings = QSettings()
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self.splitter.setSizes([SIDEBAR_WIDTH, self.width() - SIDEBAR_WIDTH])
        if settings.contains("geometry"):
            self.restoreGeometry(settings.value("geometry"))
            self.splitter.restoreState(settings.value("columns"))
            self.sidebar.validation.heading.setChecked(bool(settings.value("validation", False, bool)))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        commit_typing(self)
        writing = self.workflows.running(SAVING) or self.workflows.running(EXPORTING)
        if not self._may_close and (writing or self.context.pending_recipe or self.has_unsaved):
            event.ignore()
            self.workflows.start("Closing", self._confirm_closing())
            return
        self.presentation.show(False)
        self.autosave.clear()
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("columns", self.splitter.saveState())
        settings.setValue("validation", self.sidebar.validation.heading.isChecked())
        self.k_bar.timer.stop()
        self.workflows.abandon()
        event.accept()

    def _confirm_closing(self) -> Workflow:
        yield lambda: not self.workflows.running(SAVING)
        go_on = partial(self.courses.offer_to_save, partial(self.studies.offer_to_save, self._close_for_good))
        if self.workflows.running(EXPORTING):
            dialogs.ask(self, "An export is still running.", risky=("&Stop It and Close", go_on))
        else:
            go_on()

    def _close_for_good(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)  # not from within the workflow that has just saved

    def dispose(self) -> bool:
        """Cancel all work, join the threads and destroy the pages. False if a thread is stuck."""
        self.hide()
        self.autosave.timer.stop()
        self.workflows.abandon()
        stopped = self.context.worker.shut_down()
        for page in self.tabs.pages.values():
            page.dispose()
        self.deleteLater()
        return stopped
