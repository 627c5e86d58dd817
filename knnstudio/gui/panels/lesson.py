"""The open lesson's few sentences, with the way to the next and the previous."""

from functools import partial

from PySide6.QtWidgets import QFrame, QMenu

from knnstudio.gui.context import AppContext
from knnstudio.gui.widgets.basic import action, action_button, column, label, literal, row
from knnstudio.study.lessons import Lesson, lessons, open_lesson


class LessonBar(QFrame):
    """The bar over the tabs that shows a lesson's title and text, and opens other lessons."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.setProperty("role", "lesson")
        self.title, self.text = label("", "strong"), label(wrap=True)
        self.previous = action(self, "&Previous Lesson", partial(self._step, -1), "Alt+Left")
        self.next = action(self, "&Next Lesson", partial(self._step, 1), "Alt+Right")
        leave = partial(context.document.set, "lesson", None, "Close the lesson")
        close = action(self, "Close the lesson's text", leave)
        texts = column(self.title, self.text, spacing=1)
        layout = row(texts, margins=(10, 5, 4, 6), spacing=2, stretch=texts)
        for each, icon in ((self.previous, "previous"), (self.next, "next"), (close, "close")):
            each.setIconVisibleInMenu(False)
            layout.addWidget(action_button(context.set_icon(each, icon)))
        self.setLayout(layout)
        context.document.changed.connect(self._refresh)
        self._refresh()

    def open(self, name: str) -> None:
        lesson = lessons()[name]
        show = partial(self._context.document.open, f"Open {lesson.title}")
        self._context.loader.load("Opening the lesson", open_lesson(name), lambda found: show(*found), lesson)

    def fill(self, menu: QMenu) -> None:
        menu.clear()
        for number, lesson in enumerate(lessons().values(), 1):
            entry = menu.addAction(literal(f"{number}.  {lesson.title}"), partial(self.open, lesson.name))
            entry.setCheckable(lesson.name == self._context.study.lesson)
            entry.setChecked(True)
        menu.addSeparator()
        menu.addActions([self.previous, self.next])

    def _place(self) -> int:
        """The open lesson's index; −1 outside a lesson, so that the next one is the first."""
        name = self._context.study.lesson
        return list(lessons()).index(name) if name and name in lessons() else -1

    def _step(self, by: int) -> None:
        """From the lesson that is still loading, if any, so that every press counts."""
        names, pending = list(lessons()), self._context.loader.pending
        place = by + (names.index(pending.name) if isinstance(pending, Lesson) else self._place())
        if 0 <= place < len(names):
            self.open(names[place])

    def _refresh(self) -> None:
        place = self._place()
        self.setHidden(place < 0)
        self.previous.setEnabled(place > 0)
        self.next.setEnabled(place < 0 or place < len(lessons()) - 1)
        if place >= 0:
            lesson = list(lessons().values())[place]
            self.title.setText(f"{place + 1} of {len(lessons())}:  {lesson.title}")
            self.text.setText(lesson.text)
