"""A tab of the window. A hidden one computes nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.tasks.worker import Channel
from knnstudio.study.hidden import toggled
from knnstudio.study.numbers import Numbers

FRAME_MILLISECONDS = 14


class Page(QWidget):
    """A view of the study, which asks for analyses while it is shown and draws their results."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.plots: list[Plot] = []
        self.has_maximised = False
        self._channels: list[Channel] = []
        self._timers: list[QTimer] = []
        context.document.changed.connect(self._refresh_if_shown)
        context.appearance.changed.connect(self._retheme)

    def refresh(self) -> None:
        """Ask for whatever the study and the view state now call for."""
        raise NotImplementedError

    def tables(self) -> dict[str, Callable[[], Numbers]]:
        """What the page shows in tables, by file stem, for exporting."""
        return {}

    @property
    def sample_note(self) -> str:
        """Empty unless the page's numbers come from a sample of the rows."""
        return ""

    @property
    def uses_k(self) -> bool:
        """Whether moving k would change what the page shows or offers."""
        return True

    @property
    def unused_controls(self) -> tuple[str, ...]:
        """The ids of the model's controls that change nothing here."""
        return ()

    @property
    def busy(self) -> bool:
        return any(channel.busy for channel in self._channels) or any(t.isActive() for t in self._timers)

    @property
    def shown_plots(self) -> list[Plot]:
        return [plot for plot in self.plots if plot.isVisibleTo(self)]

    def maximised_among(self, plots: list[Plot]) -> list[Plot]:
        """The plots to show, of these: the maximised one if it is among them, or else all."""
        return [plot for plot in plots if plot.maximised] or plots

    def plot(self, name: str, *, self_framing: bool = True) -> Plot:
        plot = Plot(name, self.context.appearance.theme, self_framing=self_framing)
        plot.while_painting = self.context.worker.painting
        plot.menu_requested.connect(self.context.plot_menu_requested)
        plot.key_clicked.connect(partial(self._toggle_part, plot))
        plot.maximise_requested.connect(partial(self._toggle_maximised, plot))
        plot.show_figure(None)
        self._follow_view_state(plot)
        self.plots.append(plot)
        return plot

    def channel(self, label: str, *, canvas: bool = False, cached: bool = True) -> Channel:
        self._channels.append(self.context.worker.channel(label, canvas=canvas, cached=cached))
        return self._channels[-1]

    def throttled(self, draw: Callable[[], None]) -> Callable[[], None]:
        """A way to ask for one `draw` a frame from now. Till then, the canvas has the GIL to itself."""
        timer = QTimer(
            self, singleShot=True, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer
        )
        timer.timeout.connect(draw)
        timer.timeout.connect(self.context.worker.changed)  # for whoever waits until the page isn't busy
        self._timers.append(timer)
        return lambda: None if timer.isActive() else timer.start()

    def resume(self) -> None:
        for channel in self._channels:
            channel.resume()

    def dispose(self) -> None:
        self.hide()
        for channel in self._channels:
            self.context.worker.release(channel)
        for plot in self.plots:
            plot.dispose()
        for timer in self._timers:
            timer.stop()
        self._channels, self.plots = [], []
        self.deleteLater()

    def showEvent(self, _: Any) -> None:
        if layout := self.layout():
            layout.activate()
        self._update()

    def hideEvent(self, _: Any) -> None:
        for channel in self._channels:
            channel.cancel()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self._update()

    def _update(self) -> None:
        for plot in self.plots:
            self._follow_view_state(plot)
        self.refresh()
        if self.has_maximised != any(plot.maximised for plot in self.shown_plots):
            self.has_maximised = not self.has_maximised
            self.context.maximised_changed.emit()

    def _follow_view_state(self, plot: Plot) -> None:
        view_state = self.context.document.view_state
        plot.hide_parts(view_state.hidden_in(plot.scope))
        plot.set_maximised(plot.name == view_state.maximised)

    def _toggle_part(self, plot: Plot, ids: tuple[str, ...], conceal: bool) -> None:
        document = self.context.document
        document.look(hidden=toggled(document.view_state.hidden, plot.scope, ids, conceal))

    def _toggle_maximised(self, plot: Plot) -> None:
        self.context.document.look(maximised=None if plot.maximised else plot.name)

    def _retheme(self) -> None:
        for plot in self.plots:
            plot.set_theme(self.context.appearance.theme)
        self._refresh_if_shown()
