"""The tabs, and within a shared tab the row of buttons that chooses its page."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QTableView, QTabWidget, QToolBar, QWidget

from knnstudio.gui.context import AppContext
from knnstudio.gui.views.page import Page
from knnstudio.gui.views.pages import PAGES, page_type
from knnstudio.gui.widgets.basic import action, column, tab_after, tip


class Tabs(QTabWidget):
    """The window's tabs. A page is built when it is first shown."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.pages: dict[str, Page] = {}
        self._tabs = list(dict.fromkeys(entry.tab for entry in PAGES.values()))
        self._last: dict[str, str] = {}
        self._choices: dict[str, QAction] = {}
        self.choosers: list[QToolBar] = []
        self._shown = ""
        for index, tab in enumerate(self._tabs):
            keys = [key for key, entry in PAGES.items() if entry.tab == tab]
            self._last[tab] = keys[0]
            holder = QWidget()
            holder.setLayout(column(*([self._chooser(keys)] if len(keys) > 1 else []), spacing=0))
            self.addTab(holder, tab)
            summary = (
                PAGES[keys[0]].summary if len(keys) == 1 else ", ".join(PAGES[key].title for key in keys)
            )
            self.setTabToolTip(index, tip(f"{summary} (Ctrl+{index + 1})"))
            self.addAction(action(self, tab, partial(self._go_to_tab, index), f"Ctrl+{index + 1}"))
        self.currentChanged.connect(self._open_tab)
        context.document.changed.connect(self._refresh)
        self._refresh()

    @property
    def page(self) -> Page:
        return self.pages[self._shown]

    def lock(self, locked: bool) -> None:
        """Keep to the open page, while the others would give away the answer to a question."""
        for index in range(self.count()):
            self.setTabEnabled(index, not locked or index == self.tabBar().currentIndex())
        for each in (*self._choices.values(), *self.actions()):
            each.setEnabled(not locked)

    def _chooser(self, keys: list[str]) -> QToolBar:
        bar, group = QToolBar(), QActionGroup(self)
        for key in keys:
            choose = partial(self._context.document.look, page=key)
            self._choices[key] = each = action(bar, PAGES[key].title, choose, hint=PAGES[key].summary)
            each.setCheckable(True)
            bar.addAction(group.addAction(each))
        self.choosers.append(bar)
        return bar

    def _go_to_tab(self, index: int) -> None:
        """By key: the focus follows, to the page's table if it has one."""
        self._open_tab(index)
        (self.page.findChild(QTableView) or self.tabBar()).setFocus(Qt.FocusReason.TabFocusReason)

    def _open_tab(self, index: int) -> None:
        self._context.document.look(page=self._last[self._tabs[index]])

    def _refresh(self) -> None:
        key = self._context.document.view_state.page
        key = key if key in PAGES else "explore"
        if key == self._shown:
            return
        if self._shown:
            self.page.hide()
        self._shown = self._last[PAGES[key].tab] = key
        index = self._tabs.index(PAGES[key].tab)
        if key not in self.pages:
            self.pages[key] = page_type(key)(self._context)
            self.widget(index).layout().addWidget(self.page, 1)  # type: ignore[union-attr, call-arg]
        if key in self._choices:
            self._choices[key].setChecked(True)
        with QSignalBlocker(self):
            self.setTabEnabled(index, True)
            self.setCurrentIndex(index)
        self.page.show()
        tab_after(self.tabBar(), self.currentWidget())
