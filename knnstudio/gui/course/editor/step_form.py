"""The form for one step: its text, its question and its controls, and what is wrong with them."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QFrame, QMenu, QPushButton, QScrollArea, QTabWidget, QWidget

from knnstudio.course.course import Question, Step
from knnstudio.course.editing import changed
from knnstudio.course.limits import texts_of
from knnstudio.course.live_text import placeholders
from knnstudio.course.problems import malformed_values, step_problems
from knnstudio.data.tables.wording import shortened
from knnstudio.engine.progress import Steps
from knnstudio.gui.context import AppContext
from knnstudio.gui.course.draft import Draft
from knnstudio.gui.course.editor import inserts, offers
from knnstudio.gui.course.editor.fields import TextBox, TickList
from knnstudio.gui.course.editor.question_form import QuestionForm
from knnstudio.gui.course.typesetting import broken_formulas
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import boxed, column, label, named, row, tip

CHECK_MILLISECONDS = 500
EXAMPLE = (
    "One idea, in a few sentences.\n\n**bold**, $x_i$ and {{test_error}} appear over the picture as you type."
)


class StepForm(QWidget):
    """Edits the draft's selected step. `page` gives the page that shows it."""

    def __init__(self, context: AppContext, draft: Draft, page: Callable[[], Page]) -> None:
        super().__init__()
        self._context, self._draft, self._page = context, draft, page
        self.text = TextBox("Text", EXAMPLE, lambda text: self._change("Write", "text", text=text), 4)
        self.question = QuestionForm(self._set_question, lambda: offers.parts_of(page()))
        self.controls = TickList("Controls", lambda ids: self._change("Offer controls", controls=ids))
        self.draws = QCheckBox("A click adds a point")
        self.draws.clicked.connect(lambda draws: self._change("Allow drawing", draws=draws))
        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setFrameShape(QFrame.Shape.NoFrame)
        scrolled.setWidget(self.question)
        offered = label("On offer when presenting, beside k:", "muted")
        self.tabs = QTabWidget()
        self.tabs.addTab(boxed(column(self.text, margins=6)), "Text")
        self.tabs.addTab(scrolled, "Question")
        self.tabs.addTab(
            boxed(column(offered, self.controls, self.draws, margins=6, stretch=self.controls)), "Controls"
        )

        self.values, self.formulas = QMenu(self), QMenu(self)
        self.values.aboutToShow.connect(self._list_values)
        inserts.fill_with_formulas(self.formulas, self._insert)
        value = _menu_button("Insert Value", "A number that follows the picture.", self.values)
        formula = _menu_button(
            "Insert Formula", "LaTeX between dollar signs, to change as you like.", self.formulas
        )
        self._inserts = boxed(row(value, formula))
        self.tabs.currentChanged.connect(lambda index: self._inserts.setVisible(index < 2))
        self.problem = label(wrap=True)
        self._notice = boxed(column(self.problem, margins=6), "notice")
        self._notice.hide()
        self.setLayout(column(self.tabs, self._inserts, self._notice, spacing=4, stretch=self.tabs))

        self._checked: tuple[Any, ...] = ()
        self._problems: dict[str, list[str]] = {"writing": [], "values": []}
        self._channels = {kind: context.worker.channel("", cached=False) for kind in self._problems}
        for kind, channel in self._channels.items():
            channel.on(finished=partial(self._take_problems, kind)).quiet = True
        # A pause, since a value or a formula is wrong until it is typed to its end.
        self.timer = QTimer(self, singleShot=True, interval=CHECK_MILLISECONDS)
        self.timer.timeout.connect(self._check)
        draft.refused.connect(self._refuse)

    def show_step(self, step: Step) -> None:
        self.text.show_text(step.text)
        self.question.show_question(step.question)
        self.controls.offer(offers.controls_for(self._page()), step.controls)
        self.draws.setChecked(step.draws)

    def start_writing(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.text.setFocus()

    def _change(self, text: str, gesture: Hashable = None, /, **fields: Any) -> None:
        draft = self._draft
        draft.edit(
            text, changed(draft.course, draft.selected, **fields), gesture and (draft.selected, gesture)
        )

    def _set_question(self, question: Question | None, gesture: Hashable) -> None:
        self._change("Change the question", gesture, question=question)

    def _list_values(self) -> None:
        inserts.fill_with_values(self.values, self._context.document.view_state.page, self._insert)

    def _insert(self, text: str) -> None:
        """Into the box that was typed in last on this tab."""
        tab = self.tabs.currentWidget()
        boxes = [box for box in tab.findChildren(TextBox) if box.isVisible()]
        if boxes:
            box = next((box for box in boxes if box is tab.focusWidget()), boxes[0])
            box.setFocus()
            box.insertPlainText(text)

    def _check(self) -> None:
        if not isinstance(step := self._draft.part, Step):
            return
        texts = texts_of(step)
        self._channels["writing"].request(_writing_problems, texts)
        asked = step.question and replace(step.question, prompt=step.question.prompt.strip()[:1], why="")
        computed = placeholders(*texts), replace(step, text="", question=asked)
        if computed != self._checked:
            self._checked, self._problems["values"] = computed, []
            self._channels["values"].request(partial(step_problems, self._draft.course, self._draft.ref))

    def _take_problems(self, kind: str, problems: list[str]) -> None:
        self._problems[kind] = problems
        self._say(*self._problems["writing"], *self._problems["values"])

    def _refuse(self, problem: str) -> None:
        self.timer.stop()
        self._say(problem)

    def _say(self, *problems: str) -> None:
        more = f" ({len(problems) - 1} more)" * (len(problems) > 1)
        self.problem.setText(problems[0] + more if problems else "")
        self.problem.setToolTip(tip(" ".join(problems)))
        self._notice.setVisible(bool(problems))


def _writing_problems(texts: tuple[str, ...]) -> Steps[list[str]]:
    problems = malformed_values(*texts)
    for text in texts:
        for formula in (yield from broken_formulas(text)):
            problems.append(
                f"The formula {shortened(formula, 40)} can't be typeset. Check its braces and commands."
            )
    return problems


def _menu_button(text: str, hint: str, menu: QMenu) -> QPushButton:
    opener = named(QPushButton(text), text, hint)
    opener.setMenu(menu)
    return opener
