"""The bar over the plots that shows the step: its place in the course, its text and its question."""

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QSpacerItem

from knnstudio.course.course import Step
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.answer_panel import AnswerPanel
from knnstudio.gui.course.player import Player, Stop
from knnstudio.gui.course.reader import Passage, Reader, Reading
from knnstudio.gui.course.text_view import TextView, likely_size
from knnstudio.gui.widgets.basic import action, action_button, boxed, button, column, label, row

MARGINS = (12, 2, 8, 6)
GAP = 18
ANSWER_PERCENT = 42
MOST_OF_WINDOW = 0.27


class StepBar(QFrame):
    """Its height suits the lesson's longest step, so that the plots stay still from first to last."""

    def __init__(self, context: AppContext, player: Player, previous: QAction, following: QAction) -> None:
        super().__init__()
        self._context, self._player = context, player
        self._shown: Stop | None = None
        self._reader = Reader(context.worker, self)
        self._reader.read.connect(self._show_reading)
        self.setProperty("role", "lesson")
        self.chapter, self.title, self.count = label("", "muted"), label("", "strong"), label("", "muted")
        titles = boxed(row(self.chapter, self.title, None))
        titles.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reveal = button("Show the Answer", "Show it without answering.", lambda: player.give(None))
        self.reveal.setFlat(True)
        close = context.set_icon(action(self, "Close the lesson", player.leave), "close")
        steering = action_button(previous), self.count, action_button(following), action_button(close)
        self.text, self.answers = TextView(context.appearance), AnswerPanel(context, player)
        self.text.setAccessibleName("The step's text")
        sides = row(self.text, self.answers, spacing=GAP)
        sides.setStretch(0, 100 - ANSWER_PERCENT)
        sides.setStretch(1, ANSWER_PERCENT)
        # It asks for the height, but yields it rather than push the window beyond the screen.
        self._strut = QSpacerItem(0, 0)
        self._body = row(sides, spacing=0, stretch=sides)
        self._body.addItem(self._strut)
        room = self.reveal.sizePolicy()
        room.setRetainSizeWhenHidden(True)
        self.reveal.setSizePolicy(room)
        heading = row(titles, self.reveal, *steering, spacing=4, stretch=titles)
        self.setLayout(column(heading, self._body, margins=MARGINS, spacing=3, stretch=self._body))
        player.changed.connect(self._show_step)
        context.document.changed.connect(self._read)
        context.appearance.changed.connect(self._size)
        self._show_step()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._size()

    def _show_step(self) -> None:
        stop, before = self._player.stop, self._shown
        self._shown = stop
        self._reader.request(None)
        self.answers.pose(stop.step.question if stop else None, self._player.answer)
        if stop is not before:
            self.text.show_text("", {})
        if stop:
            lesson = stop.course.lessons[stop.ref.lesson]
            chapter = next(each for each in stop.course.chapters if lesson in each.lessons)
            self.chapter.setText(f"{chapter.title}  ›" if chapter.title else "")
            self.title.setText(lesson.title)
            self.count.setText(f"Step {stop.ref.step + 1} of {len(lesson.steps)}")
            self.reveal.setVisible(self._player.asking)
            self._size()
            self._read()

    def _size(self) -> None:
        if (stop := self._player.stop) is None:
            return
        width = self.contentsRect().width() - MARGINS[0] - MARGINS[2]
        beside, theme = (width - GAP) * ANSWER_PERCENT // 100, self._context.appearance.theme

        def height(step: Step) -> float:
            if step.question is None:
                return likely_size(step.text, width, theme)[1]
            text = likely_size(_with_prompt(step), width - beside - GAP, theme)[1]
            return max(text, self.answers.likely_height(step.question, beside))

        # The nearest steps, so that a lesson of hundreds opens as quickly as any.
        first = stop.ref.step // 12 * 12
        tallest = max(map(height, stop.course.lessons[stop.ref.lesson].steps[first : first + 12]))
        wanted = round(min(tallest + 1, MOST_OF_WINDOW * self.window().height()))
        self._strut.changeSize(0, wanted, QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Maximum)
        self._body.invalidate()
        self.updateGeometry()
        self.answers.arrange(beside)

    def _read(self) -> None:
        if (stop := self._player.stop) is None:
            return
        question, answered = stop.step.question, self._player.answer is not None
        beside = (*question.options, *[question.why] * answered) if question else ()
        texts, document = (_with_prompt(stop.step), *beside), self._context.document
        self._reader.request(
            Passage(texts, document.study, document.view_state, question if answered else None)
        )

    def _show_reading(self, reading: Reading) -> None:
        self.text.show_text(reading.passage.texts[0], reading.values)
        self.answers.show_reading(reading)


def _with_prompt(step: Step) -> str:
    return f"{step.text}\n\n**Question.** {step.question.prompt}" if step.question else step.text
