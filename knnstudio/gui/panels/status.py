"""The status bar."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from knnstudio.gui.context import AppContext
from knnstudio.gui.tasks.workflows import SAVING, Workflows
from knnstudio.gui.widgets.basic import action, action_button, label

MESSAGE_MILLISECONDS = 8000


class StatusBar(QStatusBar):
    """Shows brief messages, and the progress of long work with buttons to cancel and resume it."""

    def __init__(self, context: AppContext, workflows: Workflows) -> None:
        super().__init__(sizeGripEnabled=False)
        self._worker, self._workflows = context.worker, workflows
        self._work = label("", "muted")
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setFixedWidth(140)
        self.cancel = action(self, "&Cancel Work", self._cancel, "Ctrl+.", "Stop the work in progress")
        self.resume = action(self, "&Resume Work", self._resume, "Ctrl+R", "Start the cancelled work again")
        self._buttons = {}
        self.addPermanentWidget(self._work)
        self.addPermanentWidget(self.progress)
        for each, text in ((self.cancel, "Cancel"), (self.resume, "Resume")):
            each.setIconText(text)
            self._buttons[each] = action_button(each)
            self.addPermanentWidget(self._buttons[each])
        self._fix_height()
        context.said.connect(lambda text: self.showMessage(text, MESSAGE_MILLISECONDS))
        context.appearance.changed.connect(self._fix_height)
        self._worker.changed.connect(self._refresh)
        self._refresh()

    def _fix_height(self) -> None:
        """Fix the bar's height, so that the plots don't jump when a button appears."""
        self.setFixedHeight(self.fontMetrics().height() + 14)

    def _slow_work(self) -> list[tuple[float, str]]:
        """How far each piece is, and its name. A workflow that reports progress speaks for its steps."""
        runs = {run.label: run.fraction for run in self._workflows.runs if run.fraction is not None}
        slow = [c for c in self._worker.channels if c.slow and c.label not in runs]
        return [*((c.fraction or 0, c.label) for c in slow), *((done, name) for name, done in runs.items())]

    def _refresh(self) -> None:
        slow = self._slow_work()
        interrupted = any(channel.interrupted for channel in self._worker.channels)
        if slow:
            fraction, name = min(slow)
            self.progress.setValue(round(1000 * fraction))
            self._work.setText(name)
        self._work.setVisible(bool(slow))
        self.progress.setVisible(bool(slow))
        for each, wanted in ((self.cancel, bool(slow)), (self.resume, interrupted)):
            each.setEnabled(wanted)
            self._buttons[each].setVisible(wanted)

    def _cancel(self) -> None:
        """A save is stopped only when it is the only slow work, and so must be what is meant."""
        slow = {name for _, name in self._slow_work()}
        self._workflows.abandon(spared=None if slow == {SAVING} else SAVING)
        for channel in list(self._worker.channels):
            if channel.label != SAVING:
                channel.interrupt()

    def _resume(self) -> None:
        for channel in list(self._worker.channels):
            channel.resume()
