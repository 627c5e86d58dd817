"""The Help window: the guide and the glossary, with a search through both."""

import re
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QKeySequence,
    QShortcut,
    QTextCursor,
    QTextTable,
)
from PySide6.QtWidgets import QLineEdit, QListWidget, QTabBar, QTextBrowser, QTextEdit, QWidget

from knnstudio.gui.widgets import dialogs
from knnstudio.gui.widgets.basic import column, named, row
from knnstudio.manual import page
from knnstudio.manual.glossary import terms

BOOKS = ("Guide", "Glossary")


@dataclass(frozen=True)
class Topic:
    """A section of the guide or an entry of the glossary, as Markdown. `aliases` also find it."""

    title: str
    text: str
    aliases: str = ""

    def mentions(self, words: list[str]) -> bool:
        content = f"{self.title} {self.text} {self.aliases}".casefold()
        return all(word in content for word in words)


def guide_topics() -> list[Topic]:
    """Without the screenshots and the links to other pages, which stay in the repository."""
    text = re.sub(r"!\[[^]]*\]\([^)]*\)", "", page("guide"))
    text = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text)
    parts = re.split(r"^##? (.+)\n", text, flags=re.M)[1:]
    return [Topic(title, body) for title, body in zip(parts[::2], parts[1::2], strict=True)]


def glossary_topics() -> list[Topic]:
    entries = sorted(terms(), key=lambda term: term.name.casefold())
    labels = (re.sub(r"\{\w+\}|@\w+", "", " ".join(term.labels)) for term in entries)
    return [Topic(term.name, term.text, each) for term, each in zip(entries, labels, strict=True)]


class ManualWindow(dialogs.Dialog):
    """A list of topics beside their text. A search keeps the topics that have all its words."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "kNN Studio Help", dialogs.Button.Close)
        self._topics = guide_topics(), glossary_topics()
        self._starts: list[int] = []
        self.books = QTabBar(drawBase=False, expanding=False)
        for book in BOOKS:
            self.books.addTab(book)
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.contents = named(QListWidget(), "Topics")
        self.contents.setWordWrap(True)
        self.contents.setFixedWidth(14 * self.fontMetrics().height())
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text = named(QTextBrowser(openLinks=False), "Text")
        self.text.document().setDocumentMargin(14)
        top = row(self.books, self.search, spacing=16, stretch=self.search)
        self.setLayout(column(top, row(self.contents, self.text), margins=10))
        self.resize(860, 600)
        self.books.currentChanged.connect(self._fill)
        self.search.textChanged.connect(self._find)
        self.contents.currentRowChanged.connect(self._go_to)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)

    def show_book(self, book: str) -> None:
        self.search.clear()
        self.books.setCurrentIndex(BOOKS.index(book))
        self._fill()
        self.show()
        self.raise_()
        self.activateWindow()
        self.search.setFocus()

    def _matches(self) -> list[list[Topic]]:
        """For each book, with the topics that are named by the search first."""
        words = self.search.text().casefold().split()
        found = ([topic for topic in topics if topic.mentions(words)] for topics in self._topics)
        return [
            sorted(each, key=lambda t: not Topic(t.title, "", t.aliases).mentions(words)) for each in found
        ]

    def _find(self) -> None:
        found, other = self._matches(), 1 - self.books.currentIndex()
        if found[other] and not found[1 - other]:
            self.books.setCurrentIndex(other)
        self._fill()

    def _fill(self) -> None:
        found, words = self._matches(), self.search.text().split()
        for index, book in enumerate(BOOKS):
            self.books.setTabText(index, f"{book} ({len(found[index])})" if words else book)
        topics = found[self.books.currentIndex()]
        self.contents.clear()
        self.contents.addItems([topic.title for topic in topics])
        sections = (f"## {topic.title}\n\n{topic.text}" for topic in topics)
        self.text.setMarkdown("\n\n".join(sections) or "Nothing was found.")
        self._style()
        self._highlight(words)

    def _style(self) -> None:
        """Qt sets Markdown tight, with bare tables."""
        document, self._starts = self.text.document(), []
        cursor = QTextCursor(document)
        cursor.beginEditBlock()
        block = document.begin()
        while block.isValid():
            style, inside = block.blockFormat(), QTextCursor(block)
            if not inside.currentTable():
                style.setTopMargin(18 if style.headingLevel() else 7)
                style.setLineHeight(115, style.LineHeightTypes.ProportionalHeight.value)
                inside.setBlockFormat(style)
            if style.headingLevel() == 2:
                self._starts.append(block.position())
            block = block.next()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(4)
                look.setBorder(0)
                look.setTopMargin(8)
                look.setBackground(self.palette().alternateBase())
                table.setFormat(look)
        cursor.endEditBlock()

    def _highlight(self, words: list[str]) -> None:
        marks = []
        for word in filter(lambda each: len(each) > 1, words):
            cursor = QTextCursor(self.text.document())
            while not (cursor := self.text.document().find(word, cursor)).isNull():
                mark: Any = QTextEdit.ExtraSelection()
                mark.cursor = cursor
                mark.format.setBackground(self.palette().highlight())
                mark.format.setForeground(self.palette().highlightedText())
                marks.append(mark)
        self.text.setExtraSelections(marks)

    def _go_to(self, topic: int) -> None:
        if topic >= 0:
            document = self.text.document()
            heading = document.documentLayout().blockBoundingRect(document.findBlock(self._starts[topic]))
            self.text.verticalScrollBar().setValue(round(heading.top()) - 8)
