"""Where the student answers a step's question, and then reads the mark and the reason."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QSizePolicy, QStackedWidget

from knnstudio.course.course import Question, QuestionKind
from knnstudio.course.live_text import Value, filled
from knnstudio.course.questions import Solution, in_percent, typed_number
from knnstudio.engine.errors import InputError
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.player import Answer, Player
from knnstudio.gui.course.reader import Passage, Reader, Reading
from knnstudio.gui.course.text_view import TextView, likely_size
from knnstudio.gui.widgets.basic import boxed, button, column, label, named, row

GAP = 4
OPTION_MARGINS = (8, 5, 8, 4)
PERCENT_HINT = "Type a percentage, such as 25, or a fraction, such as 1/4."
HINTS = {
    QuestionKind.NUMBER: "Type a number, such as 12, 0.25 or 1/4.",
    QuestionKind.K: "Move k with the slider below, and then check it.",
}


class AnswerPanel(QStackedWidget):
    """Offers the options, a box for a number, or a button that takes the current k."""

    def __init__(self, context: AppContext, player: Player) -> None:
        super().__init__()
        self._context, self._player = context, player
        self._question: Question | None = None
        self._answer: Answer | None = None
        self._reading: Reading | None = None
        self._marked: Solution | str | None = None
        self._marker = Reader(context.worker, self)
        self._marker.read.connect(self._take_mark)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

        self.options: list[tuple[QPushButton, TextView]] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self.number = named(QLineEdit(maxLength=40), "Your answer")
        self.number.returnPressed.connect(self._check)
        self._unit, self.hint = label("%"), label("", "muted", wrap=True)
        self.check = button("", "Mark this answer, and show the result.", self._check)
        self.check.setProperty("role", "primary")
        self.result = TextView(context.appearance)
        choosing = column(self._grid, None, spacing=0)
        choosing.setStretch(0, 1000)  # the options take their full height first
        self._choosing = boxed(choosing)
        self._entering = boxed(column(row(self.number, self._unit, self.check, None), self.hint, None))
        for each in (self._choosing, self._entering, self.result):
            self.addWidget(each)
        context.document.changed.connect(self._name_check)

    def likely_height(self, question: Question, width: int) -> float:
        """The room that it needs for this question, before the answer or after."""
        theme = self._context.appearance.theme
        longest = max(question.options, key=len, default="0.000")
        mark = f"**✗ Not quite.** You said {longest}. The answer is {longest}."
        result = likely_size(f"{mark}\n\n{question.why}", width, theme)
        if question.kind is not QuestionKind.CHOICE:
            return max(result[1], 48 * theme.scale)
        columns, height = self._option_shape(question, width)
        return max(result[1], -(-len(question.options) // columns) * (height + GAP) - GAP)

    def pose(self, question: Question | None, answer: Answer | None) -> None:
        """Show a question, or once it has an answer, have that marked."""
        self._question, self._answer, self._reading, self._marked = question, answer, None, None
        self._marker.request(Passage((), answer.study, answer.view_state, question) if answer else None)
        self.setVisible(question is not None)
        self.result.show_text("", {})
        if question is None:
            return
        if answer:
            if self.isAncestorOf(self.window().focusWidget() or self):
                self.setFocus()  # or it could pass to a table, which keeps Page Down for itself
            self.setCurrentWidget(self.result)
        elif question.kind is QuestionKind.CHOICE:
            self._offer(question)
            self.setCurrentWidget(self._choosing)
        else:
            self.number.clear()
            self.number.setVisible(question.kind is QuestionKind.NUMBER)
            self._unit.setVisible(in_percent(question))
            self.hint.setText(PERCENT_HINT if in_percent(question) else HINTS[question.kind])
            self._name_check()
            self.setCurrentWidget(self._entering)

    def show_reading(self, reading: Reading) -> None:
        self._reading, question = reading, self._question
        if question and self._answer:
            self._show_result(question, self._answer, reading)
        elif question and question.kind is QuestionKind.CHOICE:
            for option, (chooser, text) in zip(question.options, self.options, strict=True):
                chooser.setAccessibleName(filled(option, reading.values))
                text.show_text(option, reading.values)

    def arrange(self, width: int) -> None:
        if self._question and self._question.kind is QuestionKind.CHOICE and not self._answer:
            columns, height = self._option_shape(self._question, width)
            for index, (chooser, _) in enumerate(self.options):
                chooser.setMaximumHeight(round(height))
                self._grid.addWidget(chooser, *divmod(index, columns))

    def _option_shape(self, question: Question, width: int) -> tuple[int, float]:
        """As many columns as keep each option on one line, and the height of the tallest option."""
        left, top, right, bottom = OPTION_MARGINS
        theme, count = self._context.appearance.theme, len(question.options)
        sizes = [likely_size(each, width - left - right, theme) for each in question.options] or [(0, 0)]
        fitting = width // (max(size[0] for size in sizes) + left + right + 2 * GAP)
        columns = next((each for each in (count, 2) if 0 < each <= fitting), 1)
        return columns, max(size[1] for size in sizes) + top + bottom + 4

    def _offer(self, question: Question) -> None:
        for chooser, _ in self.options:
            self._grid.removeWidget(chooser)
            chooser.hide()
            chooser.deleteLater()
        self.options = []
        for index in range(len(question.options)):
            chooser, text = (
                button("", "", partial(self._player.give, index)),
                TextView(self._context.appearance),
            )
            text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            text.centre()
            chooser.setProperty("role", "option")
            chooser.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
            chooser.setLayout(column(text, margins=OPTION_MARGINS))
            self.options.append((chooser, text))

    def _name_check(self) -> None:
        placing = self._question and self._question.kind is QuestionKind.K
        self.check.setText(f"Check k = {self._context.study.k:,}" if placing else "Check")

    def _check(self) -> None:
        if self._question and self._question.kind is QuestionKind.NUMBER:
            try:
                self._player.give(typed_number(self.number.text(), self._question))
            except InputError as error:
                self.hint.setText(str(error))
        else:
            self._player.give(self._context.study.k)

    def _take_mark(self, reading: Reading) -> None:
        self._marked = reading.solution
        if self._reading:
            self.show_reading(self._reading)

    def _show_result(self, question: Question, answer: Answer, reading: Reading) -> None:
        """The mark is for the study as it was answered. If the answer has changed since, it says so."""
        marked, now = self._marked, reading.solution
        values: dict[str, Value] = dict(reading.values)

        def quoted(name: str, text: str, options: tuple[float, ...]) -> str:
            """Options are Markdown. Anything else goes in as a value, and so stays text."""
            if question.kind is QuestionKind.CHOICE:
                return " or ".join(f"“{question.options[int(each)].strip()}”" for each in options)
            values[f"mark.{name}"] = text.replace(" ", "\N{NO-BREAK SPACE}")
            return f"{{{{mark.{name}}}}}"

        if isinstance(marked, Solution):
            right, given = quoted("right", marked.text, marked.accepted), answer.given
            changed = isinstance(now, Solution) and now.text != marked.text
            mark = f"The answer {'was' if changed else 'is'} {right}."
            if given is not None:
                typed = f"k = {given:,.0f}" if question.kind is QuestionKind.K else f"{given:g}"
                said = quoted("given", typed + "%" * in_percent(question), (given,))
                if not marked.accepts(given):
                    mark = f"**✗ Not quite.** You said {said}. {mark}"
                elif question.kind is QuestionKind.CHOICE or values["mark.given"] == values["mark.right"]:
                    mark = f"**✓ Right.** {mark}"
                else:
                    mark = f"**✓ Right:** {said} is close enough. {mark}"
            if changed and isinstance(now, Solution):
                mark += f" After your change it is {quoted('now', now.text, now.accepted)}."
        else:
            values["mark.problem"] = marked and f"This can't be marked. {marked}"
            mark = "{{mark.problem}}" if marked else "…"
        self.result.show_text(f"{mark}\n\n{question.why}", values)
