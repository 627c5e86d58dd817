"""Advice on the model or the data, shown with a button that applies it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from knnstudio.engine.params import Params
from knnstudio.gui.document import Document
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import boxed, button, column, label, literal, row
from knnstudio.study.analyses.advice import Advice, advise
from knnstudio.study.data_split import DataSplit

MOST = 3
HINT = "Follow this advice. Undo takes it back."


class Notices(QWidget):
    """A stack of up to three pieces of advice, each with the button that applies its fix."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.shown: Sequence[Advice] = ()
        self.buttons = [button("", HINT, partial(self._follow, index)) for index in range(MOST)]
        self._texts = [label(wrap=True) for _ in range(MOST)]
        self._frames = [
            boxed(row(text, fix, margins=(8, 5, 5, 5), stretch=text), "notice")
            for text, fix in zip(self._texts, self.buttons, strict=True)
        ]
        self.setLayout(column(*self._frames, spacing=4))
        self.show_all(())

    def show_all(self, notices: Sequence[Advice]) -> None:
        self.shown = notices[:MOST]
        for advice, text, fix in zip(self.shown, self._texts, self.buttons, strict=False):
            text.setText(advice.text)
            fix.setText(literal(advice.action))
            fix.setVisible(advice.fix is not None)
        for index, frame in enumerate(self._frames):
            frame.setVisible(index < len(self.shown))
        self.setHidden(not self.shown)

    def _follow(self, index: int) -> None:
        advice = self.shown[index]
        if advice.fix:
            self._document.edit(advice.action, advice.fix)


class AdviceNotices(Notices):
    """The advice on a model, for pages that evaluate it without the error curves."""

    def __init__(self, page: Page) -> None:
        super().__init__(page.context.document)
        self._advising = page.channel("Checking the data")
        self._advising.on(finished=self.show_all, failed=lambda _: self.show_all(()))

    def ask(self, split: DataSplit, model: Params, k: int) -> None:
        self._advising.request(advise, split, model, k)
