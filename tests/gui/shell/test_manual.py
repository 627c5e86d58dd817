"""Help's guide and glossary."""

import re

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from knnstudio.gui.shell.manual import ManualWindow
from knnstudio.manual import page
from knnstudio.manual.glossary import terms


def opened(app):
    app.key("Shift+F1")
    return app.window.findChild(ManualWindow)


def listed(manual):
    return [manual.contents.item(row).text() for row in range(manual.contents.count())]


def test_the_guide_is_whole_with_nothing_to_fetch(app):
    manual = opened(app)
    assert manual.isVisible() and not manual.isModal() and opened(app) is manual
    assert listed(manual) == re.findall(r"^##? (.+)", page("guide"), re.M)
    assert "Sweep over points" in manual.text.toPlainText()
    assert not re.search("<img|href=", manual.text.toHtml())
    manual.contents.setCurrentRow(listed(manual).index("Saving"))
    assert (
        manual.text.cursorForPosition(manual.text.rect().topLeft() + QPoint(20, 16)).block().text()
        == "Saving"
    )


def test_the_glossary_has_the_words_of_every_tooltip(app):
    manual = opened(app)
    manual.books.setCurrentIndex(1)
    text = manual.text.toPlainText()
    assert all(f"{term.name}\n{term.text}" in text for term in terms())


def test_a_search_finds_the_book_and_marks_the_words(app):
    manual = opened(app)
    QTest.keyClicks(manual.search, "brier SCORE")
    assert listed(manual)[0] == "Brier score" and manual.books.tabText(1).startswith("Glossary (")
    assert {each.cursor.selectedText().lower() for each in manual.text.extraSelections()} == {
        "brier",
        "score",
    }
    manual.search.setText("autosave")
    assert "Saving" in listed(manual) and manual.books.currentIndex() == 0
    manual.search.setText("(.* zzz")
    assert not listed(manual) and manual.text.toPlainText() == "Nothing was found."
