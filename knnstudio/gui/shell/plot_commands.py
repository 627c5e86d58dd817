"""The commands that maximise a plot and that hide its parts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from knnstudio.data.tables.wording import shortened
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.plot import MAXIMISE_KEY, Plot
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import action, literal


class PlotCommands:
    """The View menu's actions for the open page's plots, and their entries in a plot's own menu."""

    def __init__(self, context: AppContext, window: QWidget, page: Callable[[], Page]) -> None:
        self._document, self._page = context.document, page
        self.maximise = action(window, "&Maximise or Restore a Plot", self._maximise, MAXIMISE_KEY)
        self.show_all = action(window, "Show &Hidden Parts", partial(self._document.look, hidden=()))
        self._document.changed.connect(self._refresh)
        self._refresh()

    def offer(self, plot: Plot, menu: QMenu) -> None:
        menu.addAction("&Restore" if plot.maximised else "&Maximise", plot.maximise_requested.emit)
        parts = menu.addMenu("&Show")
        for key in plot.sketch.keys:
            if key.ids:
                name = literal(shortened(key.text))
                entry = parts.addAction(name, partial(plot.key_clicked.emit, key.ids, False))
                entry.setCheckable(True)
                entry.setChecked(not key.dimmed)
        parts.addSeparator()
        parts.addAction(self.show_all)

    def _maximise(self) -> None:
        """The plot under the pointer, or else the one that was clicked last, or else the first."""
        if plots := self._page().shown_plots:
            max(plots, key=lambda plot: (plot.underMouse(), plot.hasFocus())).maximise_requested.emit()

    def _refresh(self) -> None:
        self.show_all.setEnabled(bool(self._document.view_state.hidden))
