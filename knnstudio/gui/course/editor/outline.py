"""The course as a tree of chapters, lessons and steps."""

import re

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from knnstudio.course.course import Step
from knnstudio.course.editing import STEP, Position, part_at, positions
from knnstudio.gui.course.draft import Draft

LONGEST_LABEL = 80


class Outline(QTreeWidget):
    """Shows the draft's parts, and selects the one that is clicked."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self.items: dict[Position, QTreeWidgetItem] = {}
        self.setAccessibleName("Outline")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setIndentation(14)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentItemChanged.connect(self._select)
        self.itemClicked.connect(self._select)  # also the selected one, to show it again

    def refresh(self) -> None:
        course, wanted = self._draft.course, positions(self._draft.course)
        with QSignalBlocker(self):
            if wanted != list(self.items):
                self._rebuild(wanted)
            for position, item in self.items.items():
                part = part_at(course, position)
                item.setText(0, _label(part, position[-1] + 1) if isinstance(part, Step) else part.title)
            if (selected := self.items[self._draft.selected]) is not self.currentItem():
                self.setCurrentItem(selected)
                self.scrollToItem(selected)

    def showEvent(self, _: object) -> None:
        self.scrollToItem(self.items[self._draft.selected])

    def _rebuild(self, wanted: list[Position]) -> None:
        self.clear()
        self.items = {}
        for position in wanted:
            self.items[position] = item = QTreeWidgetItem(self.items[position[:-1]] if position else self)
            font = item.font(0)
            font.setBold(len(position) < STEP)
            item.setFont(0, font)
        self.expandAll()

    def _select(self, item: QTreeWidgetItem | None) -> None:
        for position, each in self.items.items():
            if each is item:
                self._draft.select(position)
                return


def _label(step: Step, number: int) -> str:
    text = step.text.strip() or (step.question.prompt if step.question else "") or "(no text yet)"
    words = re.sub(r"[*#$]|\{\{|\}\}", "", text[:LONGEST_LABEL]).split()
    return " ".join([f"{number}.", *words])
