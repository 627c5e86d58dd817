"""The form for a step's question."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QMenu, QPushButton, QWidget

from knnstudio.course.course import Question, QuestionKind
from knnstudio.data.tables.wording import counted
from knnstudio.gui.course.editor.fields import TextBox, lines_of
from knnstudio.gui.widgets.basic import LEFT, Picker, PickerItem, label, literal, named, tip
from knnstudio.gui.widgets.forms import NumberBox, options_of

CURVES: list[PickerItem] = [
    ("Test error", "test_error"),
    ("CV error", "cv_error"),
    ("Training error", "train_error"),
]
# What gives away where each of these is least.
GIVEAWAYS = ("test", "cv")
BY_SCORE, BY_VALUE = "the least score", "a live value"


class QuestionForm(QWidget):
    """Shows the fields that the question's kind needs. `parts` gives the labelled ids that can be hidden."""

    def __init__(
        self, edited: Callable[[Question | None, Hashable], object], parts: Callable[[], dict[str, str]]
    ) -> None:
        super().__init__()
        self._edited, self._parts = edited, parts
        self._question: Question | None = None
        self.kind, self.right = Picker(self._choose_kind), Picker(self._choose_right)
        self.curve = Picker(partial(self._set, "answer"))
        self.prompt = TextBox("Ask", "What to ask", partial(self._set, "prompt"))
        self.options = TextBox("Options", "One on each line", self._set_options, 3)
        self.scores = TextBox("Scores", "One for each option", self._set_scores)
        self.answer = TextBox("Answer", "Such as {{best_k}}", self._set_answer, 1)
        self.why = TextBox("Why", "Shown after the answer", partial(self._set, "why"))
        self.tolerance = NumberBox(lambda percent: self._set("tolerance", percent / 100), 0, 1000, 5, 1)
        self.tolerance.setSuffix(" %")
        self.hides, self._hideable = QPushButton(), QMenu(self)
        self.hides.setMenu(self._hideable)
        self._hideable.aboutToShow.connect(self._list_parts)
        self._form = QFormLayout(self)
        self._fields: list[QWidget] = []
        self._form.setContentsMargins(6, 6, 6, 6)
        self._form.setSpacing(4)
        self._form.setLabelAlignment(LEFT)
        for text, field, hint in (
            ("Kind", self.kind, "How the student answers."),
            ("Ask", self.prompt, "The question. It follows the step's text."),
            ("Options", self.options, "What the student picks from."),
            ("Right", self.right, "The right option, or how the study decides it."),
            ("Scores", self.scores, "The option with the least score is right."),
            ("Answer", self.answer, "A live value follows the study. A plain number or text stays as it is."),
            ("Least", self.curve, "The error that the student's k should make least."),
            ("Within", self.tolerance, "How far off an answer may be, as a share of the right value."),
            ("Why", self.why, "Shown once the student has answered."),
            ("Hide", self.hides, "The parts of the picture that wait for the answer."),
        ):
            self._form.addRow(caption := label(text, "muted"), named(field, text, hint))
            caption.setToolTip(tip(hint))
            self._fields.append(field)

    def show_question(self, question: Question | None) -> None:
        self._question = question
        self.kind.offer([("No question", None), *options_of(QuestionKind)], question and question.kind)
        shown: list[QWidget] = [self.kind]
        if question:
            shown += [self.prompt, self.why, self.hides, *self._show_answer(question)]
            self.prompt.show_text(question.prompt)
            self.why.show_text(question.why)
            self.tolerance.show_value(100 * question.tolerance)
            count = len(question.hides)
            self.hides.setText(f"{counted(count, 'part')}, until answered" if count else "Nothing")
        for field in self._fields:
            self._form.setRowVisible(field, field in shown)

    def _show_answer(self, question: Question) -> list[QWidget]:
        """Fill the fields that decide the right answer, and return them."""
        if question.kind is QuestionKind.K:
            self.curve.offer(CURVES, question.answer)
            return [self.curve, self.tolerance]
        if question.answer != self.answer.toPlainText().strip():
            self.answer.show_text(question.answer)
        if question.kind is QuestionKind.NUMBER:
            return [self.answer, self.tolerance]
        self.options.show_lines(question.options)
        self.scores.show_lines(question.scores)
        right = self._right_of(question)
        ways = [("Equal to a live value", BY_VALUE), ("With the least score", BY_SCORE)]
        self.right.offer([*((option, index) for index, option in enumerate(question.options)), *ways], right)
        extra: dict[object, list[QWidget]] = {BY_SCORE: [self.scores], BY_VALUE: [self.answer]}
        return [self.options, self.right, *extra.get(right, [])]

    def _right_of(self, question: Question) -> int | str | None:
        """A box that is being typed in stays, even while it is empty."""
        if question.scores or self.scores.hasFocus():
            return BY_SCORE
        if question.answer in question.options and not self.answer.hasFocus():
            return question.options.index(question.answer)
        return BY_VALUE if question.answer or self.answer.hasFocus() else None

    def _change(self, gesture: Hashable, **fields: Any) -> None:
        if self._question:
            self._edited(replace(self._question, **fields), gesture)

    def _set(self, field: str, value: object) -> None:
        self._change(field, **{field: value})

    def _set_answer(self, text: str) -> None:
        self._set("answer", text.strip())

    def _set_scores(self, text: str) -> None:
        self._set("scores", lines_of(text))

    def _set_options(self, text: str) -> None:
        """The right option stays right while it is reworded."""
        assert self._question
        old, new, answer = self._question.options, lines_of(text), self._question.answer
        if answer in old and answer not in new:
            answer = new[old.index(answer)] if len(new) == len(old) else ""
        self._change("options", options=new, answer=answer)

    def _choose_kind(self, kind: QuestionKind | None) -> None:
        old = self._question
        if kind is None:
            self._edited(None, None)
        elif old is None or kind is not old.kind:
            placing = kind is QuestionKind.K
            prompt, why, hides = (old.prompt, old.why, old.hides) if old else ("", "", ())
            hides = hides or GIVEAWAYS * placing
            self._edited(Question(kind, prompt, why, "test_error" * placing, hides=hides), None)

    def _choose_right(self, right: int | str) -> None:
        assert self._question
        options = self._question.options
        if isinstance(right, int):
            self._change(None, answer=options[right], scores=())
        elif right == BY_VALUE:
            self._change(None, answer="{{prediction}}", scores=())
        elif not self._question.scores:
            examples = (f"{{{{test_error k={1 + 10 * index}}}}}" for index in range(max(len(options), 1)))
            self._change(None, answer="", scores=tuple(examples))

    def _list_parts(self) -> None:
        assert self._question
        hidden, parts = self._question.hides, self._parts()
        self._hideable.clear()
        for part, text in (parts | {each: each for each in hidden if each not in parts}).items():
            entry = self._hideable.addAction(literal(text), partial(self._toggle_part, part))
            entry.setCheckable(True)
            entry.setChecked(part in hidden)

    def _toggle_part(self, part: str) -> None:
        assert self._question
        hides = self._question.hides
        others = tuple(each for each in hides if each != part)
        self._change(None, hides=others if part in hides else (*hides, part))
