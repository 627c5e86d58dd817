"""The line that tells a newcomer what the first picture shows, and where to go next."""

from collections.abc import Callable

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFrame

from knnstudio.gui.context import AppContext
from knnstudio.gui.widgets.basic import action, action_button, button, label, row

DISMISSED = "welcome_dismissed"
TEXT = (
    "Each place is coloured by the vote of its k nearest points, and the curves show the errors. "
    "Try dragging k."
)


def is_dismissed() -> bool:
    return bool(QSettings().value(DISMISSED, False, bool))


class WelcomeLine(QFrame):
    """Shown while the canvas has a map of generated classes, until it is closed or the course is begun."""

    def __init__(
        self, context: AppContext, start_course: Callable[[], object], open_table: Callable[[], object]
    ) -> None:
        super().__init__()
        self._context = context
        self.setProperty("role", "lesson")
        text = label(TEXT, wrap=True)
        course = button("Start the course", "Learn kNN step by step, from a worked example.", start_course)
        course.clicked.connect(self._dismiss)
        table = button("Open a table…", "Try kNN on a CSV file or a spreadsheet of your own.", open_table)
        for each in (course, table):  # a click leaves the focus on the slider of k
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        close = action(self, "Dismiss", self._dismiss, hint="Don't show this line again")
        parts = text, course, table, action_button(context.set_icon(close, "close"))
        self.setLayout(row(*parts, margins=(10, 3, 4, 3), stretch=text))
        context.document.changed.connect(self.refresh)
        context.appearance.changed.connect(self.refresh)

    def refresh(self) -> None:
        study, view = self._context.study, self._context.document.view_state
        is_map = study.dataset.recipe and study.dataset.classes and "map" not in view.hidden_in("canvas")
        elsewhere = study.lesson or view.maximised or self._context.appearance.presenting
        self.setVisible(bool(is_map and not elsewhere) and not is_dismissed())

    def _dismiss(self) -> None:
        QSettings().setValue(DISMISSED, True)
        self.hide()
