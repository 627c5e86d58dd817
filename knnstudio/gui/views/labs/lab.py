"""What the labs' pages share: a strip of controls, the plots, and a sentence on what they show."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QSizePolicy, QWidget

from knnstudio.engine.options import Choice
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.dragging import Dragging
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.plotting.sketch import Figure
from knnstudio.gui.tasks.worker import CANCELLED, Channel
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import LEFT, Picker, PickerItem, boxed, button, column, label, row
from knnstudio.gui.widgets.forms import Form, When, always, options_of
from knnstudio.labs.monte_carlo import Requests
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.study import Study

# The least height, at normal text size, for one plot above another.
STACKING_HEIGHT = 440


class Simulation(Protocol):
    """A lab's `simulation` module, which says why it can't run on a study, or else what to compute."""

    def obstacle(self, study: Study) -> Advice | None: ...
    def requests(self, study: Study) -> Requests: ...


@dataclass(frozen=True)
class LabContent:
    """A lab's plots, in order and by name, and its sentence. None keeps a plot's place for its result."""

    figures: dict[str, Figure | None]
    sentence: str = ""


def generator_of(study: Study) -> Hashable:
    """A key that stays equal for as long as old results may still be shown."""
    recipe = study.dataset.recipe
    return recipe and (recipe.generator, recipe.class_count)


@dataclass
class _LabJob:
    """One request's channel, with its latest result or the reason why it failed."""

    channel: Channel
    result: Any = None
    failure: str = ""


class StripForm(Form):
    """One row of a form, without the side panel's column of captions."""

    label_width = 0

    def add(self, *arguments: Any, **options: Any) -> None:
        super().add(*arguments, **options)
        for caption in self.findChildren(QLabel):
            caption.setIndent(14)


class LabPage(Page):
    """A lab's page: a strip of controls, up to three plots, and a sentence on what they show.

    key: its name in the registry, which also begins its plots' names. work: the progress bar's label.
    reseed_text: empty for a lab that draws nothing at random.
    """

    key: str
    lab: Simulation
    work: str
    seed_path = "labs.seed"
    reseed_text = "New draws"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._jobs: dict[str, _LabJob] = {}
        self._named: dict[str, Plot] = {}
        self._subject: Hashable = None
        self._obstacle: Advice | None = None
        self._arranged: tuple[list[Plot], bool] = [], False
        self._asking = False

        self.strip, self._grid = QHBoxLayout(), QGridLayout()
        self.strip.setSpacing(0)
        self._grid.setSpacing(2)
        reseed = button(self.reseed_text, "Run the lab again with other random numbers.", self._reseed)
        strip = boxed(row(self.strip, None, reseed, margins=(0, 4, 10, 4)))
        reseed.setVisible(bool(self.reseed_text))
        # A narrow window squeezes the controls, rather than being widened by them.
        strip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.sentence = label(wrap=True)
        self.sentence.setContentsMargins(12, 2, 12, 4)
        self.sentence.setAlignment(LEFT)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self._blank = self.named("")
        self.offer = button("", "", self._take_offer)
        self.offer.setProperty("role", "primary")
        over = column(None, row(None, self.offer, None), None)
        over.setStretch(0, 3)
        over.setStretch(2, 2)
        self._blank.setLayout(over)
        self._body = row(self._grid, spacing=4)
        self._body.setStretch(0, 100)
        self._aside: QWidget | None = None
        layout = column(strip, self._body, self.sentence, margins=(2, 0, 2, 0), spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def subject(self, study: Study) -> Hashable:
        """While this stays the same, old results are shown until new ones come."""
        return None

    def content(self, study: Study) -> LabContent:
        raise NotImplementedError

    def result(self, name: str) -> Any:
        """The latest result of a request, perhaps partial, or None."""
        return self._jobs[name].result if name in self._jobs else None

    def named(self, name: str) -> Plot:
        if name not in self._named:
            self._named[name] = plot = self.plot(f"{self.key}_{name}".rstrip("_"))
            plot.setParent(self)
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            plot.hide()
        return self._named[name]

    def control(self) -> Form:
        """A place in the strip for one control."""
        form = StripForm(self.context)
        self.strip.addWidget(form, 0, Qt.AlignmentFlag.AlignVCenter)
        return form

    def add_aside(self, widget: QWidget, width: float) -> None:
        """Show a widget right of the plots, `width` times as wide, whenever the lab can run."""
        self._aside = widget
        widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._body.addWidget(widget, round(100 * width))

    def add_number(self, text: str, name: str, hint: str, when: When = always, **shape: Any) -> None:
        """A box for the lab's own setting `name`, within its range."""
        limits = self.context.study.setting(f"labs.{self.key}").limits(name)
        self.control().number(text, f"labs.{self.key}.{name}", limits, hint, when, **shape)

    def add_choice(self, text: str, path: str, options: list[PickerItem], hint: str) -> None:
        picker = self.control().choice(text, path, options, hint)
        picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)

    def add_views(self, views: Iterable[Choice]) -> None:
        self.add_choice("Show", f"labs.{self.key}.view", options_of(views), "The part of the lab to show.")

    def drag_k(self, name: str, k_at: Callable[[float], float]) -> None:
        """Dragging on this plot sets k. `k_at` gives the k for a place on its horizontal axis."""

        def dragged(x: float, gesture: Hashable) -> None:
            self.context.document.set("k", max(1, round(k_at(x))), "Change k", gesture)

        self.named(name).pointer = Dragging(self.named(name), dragged)

    def refresh(self) -> None:
        study = self.context.study
        self._obstacle, subject = self.lab.obstacle(study), self.subject(study)
        requests = {} if self._obstacle else self.lab.requests(study)
        self._asking = True  # cached results arrive at once, and are drawn together below
        for name, job in self._jobs.items():
            if name not in requests or subject != self._subject:
                job.channel.cancel()
                job.result, job.failure = None, ""
        self._subject = subject
        for name, request in requests.items():
            self._job(name).channel.request(*request)
        self._asking = False
        self._draw()

    def resizeEvent(self, _: Any) -> None:
        self._arrange(self._arranged[0])

    def _job(self, name: str) -> _LabJob:
        if name not in self._jobs:
            self._jobs[name] = job = _LabJob(self.channel(self.work))
            job.channel.drawable.connect(partial(self._take, job))
            job.channel.failed.connect(partial(self._take, job, None))
            job.channel.changed.connect(partial(self._note_retry, job))
        return self._jobs[name]

    def _take(self, job: _LabJob, result: Any, failure: str = "") -> None:
        job.result, job.failure = result, failure
        self._draw()

    def _note_retry(self, job: _LabJob) -> None:
        if job.failure == CANCELLED and job.channel.busy:
            self._take(job, None)

    def _draw(self) -> None:
        if self._asking:
            return
        obstacle = self._obstacle or next((Advice(j.failure) for j in self._jobs.values() if j.failure), None)
        if obstacle:
            self._blank.show_figure(None, obstacle.text)
            self.offer.setText(obstacle.action)
            self.offer.setVisible(obstacle.fix is not None)
        if self._aside:
            self._aside.setHidden(bool(obstacle) or any(plot.maximised for plot in self.plots))
        content = LabContent({}) if obstacle else self.content(self.context.study)
        # Two lines high throughout, or the plots would jump as the sentence changes.
        self.sentence.setFixedHeight(2 * self.sentence.fontMetrics().lineSpacing() + 10)
        self.sentence.setText("" if self.context.withholding else content.sentence)
        self._arrange(self.maximised_among([self.named(name) for name in content.figures] or [self._blank]))
        for name, figure in content.figures.items():
            self.named(name).show_figure(figure)

    def _arrange(self, plots: list[Plot]) -> None:
        """Side by side; of three, the last two share a column where it is high enough."""
        height = (self.height() - 80) / self.context.appearance.theme.scale
        stacked = len(plots) == 3 and height >= STACKING_HEIGHT
        if (plots, stacked) == self._arranged:
            return
        for plot in self._arranged[0]:
            self._grid.removeWidget(plot)
            plot.setVisible(plot in plots)
        self._arranged = plots, stacked
        cells = [(0, 0, 2, 1), (0, 1, 1, 1), (1, 1, 1, 1)] if stacked else [(0, c, 2, 1) for c in range(3)]
        for plot, cell in zip(plots, cells, strict=False):
            self._grid.addWidget(plot, *cell)
            plot.show()
        for index in range(3):
            self._grid.setColumnStretch(index, int(index < len(plots) - stacked))
            self._grid.setRowStretch(index, int(index < 2))
        self._grid.activate()

    def _reseed(self) -> None:
        seed = self.context.study.setting(self.seed_path)
        self.context.document.set(self.seed_path, (seed + 1) % 2**31, self.reseed_text)

    def _take_offer(self) -> None:
        if self._obstacle and self._obstacle.fix:
            self.context.document.edit(self._obstacle.action, self._obstacle.fix)
