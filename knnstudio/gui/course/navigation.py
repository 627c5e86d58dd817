"""The ways through a course: its menu, its keys and the step bar."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from knnstudio.course.course import Course, StepRef
from knnstudio.data.tables.wording import shortened
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.clicker import Clicker
from knnstudio.gui.course.player import Player, builtin
from knnstudio.gui.widgets.basic import action, column, literal

LONGEST_TITLE = 70


class CourseNavigation(QWidget):
    """The place of the step bar, which is built when a step is first shown, and the course's commands."""

    def __init__(self, context: AppContext, player: Player, window: QWidget) -> None:
        super().__init__(window)
        self._context, self._player = context, player
        self.previous = action(window, "&Previous Step", player.back, "Alt+Left")
        self.next = action(window, "&Next Step", player.forward, "Alt+Right")
        self.resume = action(window, "&Resume", player.resume)
        for each, icon in ((self.previous, "previous"), (self.next, "next")):
            context.set_icon(each, icon).setIconVisibleInMenu(False)
        self._chapters: list[QMenu] = []
        self._column = column(margins=(6, 2, 6, 2))
        self.setLayout(self._column)
        Clicker(window, context, self.previous, self.next)
        player.changed.connect(self._refresh)
        self._refresh()

    def fill(self, menu: QMenu) -> None:
        """List the chapters at the end of the menu: those of the course in play, then the built-in ones."""
        for chapter in self._chapters:
            menu.removeAction(chapter.menuAction())
            chapter.deleteLater()
        self._chapters = self._chapter_menus(course := self._player.course, menu)
        if course is not builtin():
            self._chapters.append(other := menu.addMenu("&Built-in Course"))
            self._chapter_menus(builtin(), other)
        stop, path = self._player.bookmark, self._player.file_to_resume
        self.resume.setVisible(path is not None or stop not in (None, self._player.stop))
        if path:
            self.resume.setText(f"&Resume: {_entry(path.name)}")
        elif stop:
            title = _entry(stop.course.lessons[stop.ref.lesson].title)
            self.resume.setText(f"&Resume: {title}, step {stop.ref.step + 1}")

    def _chapter_menus(self, course: Course, menu: QMenu) -> list[QMenu]:
        menus, stop = [], self._player.stop
        for number, chapter in enumerate(course.chapters, 1):
            menus.append(lessons := menu.addMenu(f"{number}.  {_entry(chapter.title)}"))
            for lesson in chapter.lessons:
                play = partial(self._player.play, course, StepRef(lesson.name))
                entry = action(lessons, _entry(lesson.title), play)
                entry.setEnabled(bool(lesson.steps))
                entry.setCheckable(
                    stop is not None and (stop.course, stop.ref.lesson) == (course, lesson.name)
                )
                entry.setChecked(True)
                lessons.addAction(entry)
        return menus

    def _refresh(self) -> None:
        stop = self._player.stop
        if stop and not self._column.count():
            from knnstudio.gui.course.step_bar import StepBar  # it needs pydantic, which is slow to import

            self.bar = StepBar(self._context, self._player, self.previous, self.next)
            self._column.addWidget(self.bar)
        self.setVisible(stop is not None)
        self.previous.setEnabled(stop is None or stop.moved(-1) is not None)
        self.next.setEnabled(stop is None or self._player.asking or stop.moved(1) is not None)


def _entry(title: str) -> str:
    return literal(shortened(title, LONGEST_TITLE))
