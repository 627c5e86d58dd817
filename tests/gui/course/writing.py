"""What a lecturer does in the editor."""

from PySide6.QtTest import QTest

from tests.gui.driver import LEFT, NO_KEYS


def type_into(app, box, text):
    app.activate()
    box.setFocus()
    QTest.keyClicks(box, text)
    app.settle()


def add_step(app, text):
    app.key("Ctrl+T")
    type_into(app, app.window.focusWidget(), text)


def choose(app, menu, text):
    menu.aboutToShow.emit()
    next(entry for entry in menu.actions() if entry.text() == text).trigger()
    app.settle()


def click_on(app, position):
    outline = app.window.authoring.panel.outline
    outline.scrollToItem(outline.items[position])
    QTest.mouseClick(
        outline.viewport(), LEFT, NO_KEYS, outline.visualItemRect(outline.items[position]).center()
    )
    app.settle()


def texts(app):
    return [step.text for step in app.window.courses.draft.course.steps.values()]


def shown_text(app):
    app.settle()
    return app.window.navigation.bar.text.document().toPlainText()
