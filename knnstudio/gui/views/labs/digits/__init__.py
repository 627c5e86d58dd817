"""The Digits lab: images and their neighbours, under the Euclidean and the tangent distance."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QToolButton

from knnstudio.data.dataset import Dataset
from knnstudio.data.examples import load_example
from knnstudio.gui.context import AppContext
from knnstudio.gui.panels.model import DISTANCE
from knnstudio.gui.plotting.axis import Scale, count_scale
from knnstudio.gui.plotting.sketch import DASHED, Figure, Sketch
from knnstudio.gui.views.labs.digits_gallery import Gallery
from knnstudio.gui.views.labs.digits_neighbours import neighbours_figure
from knnstudio.gui.views.labs.digits_pad import Pad
from knnstudio.gui.views.notices import Notices
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import action, boxed, button, column, label, row
from knnstudio.labs.digits import Stroke
from knnstudio.study import digits
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.digits import CURVE_LIMIT, METRICS, Contest, Reading, Rivals
from knnstudio.study.study import Study


class DigitsPage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.contest: Contest | None = None
        self.reading: Reading | None = None
        self._rivals: Rivals | None = None
        self._image: int | None = None
        self._contesting = self.channel("Reading the test images")
        self._contesting.drawable.connect(self._take_contest)
        self._contesting.failed.connect(partial(self._take_contest, None))
        self._reading = self.channel("Finding neighbours", canvas=True)
        self._reading.drawable.connect(self._take_reading)
        self._reading.failed.connect(partial(self._take_reading, None))

        self.neighbours = self.plot("digits_neighbours")
        self.gallery = Gallery(self.plot("digits_mistakes"), self._choose)
        self.errors = self.plot("digits_errors")
        self.pad = Pad(self.plot("digits_pad"), self._follow_choice, self._add_stroke)
        self.notices = Notices(context.document)
        self._lab, self._refusal = boxed(self._lay_out_lab()), boxed(self._lay_out_refusal())
        self.setLayout(column(self._lab, self._refusal))

    @property
    def unused_controls(self) -> tuple[str, ...]:
        return (*DISTANCE, "Scaling")

    def _lay_out_lab(self) -> QGridLayout:
        wipe = partial(self.context.document.look, strokes=())
        self._clear = button("Clear", "Wipe the pad (Delete).", wipe)
        key = action(self, "Clear the digit pad", wipe, "Del")
        key.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.addAction(key)
        steppers = self._stepper("previous", -1), self._stepper("next", 1)
        controls = row(
            self._clear, None, label("Test image", "muted"), *steppers, margins=(8, 0, 12, 2), spacing=2
        )
        grid = QGridLayout()
        grid.setContentsMargins(2, 2, 2, 2)
        grid.setSpacing(2)
        grid.addLayout(column(self.pad.plot, controls, spacing=0), 0, 0)
        grid.addWidget(self.neighbours, 0, 1)
        grid.addWidget(self.errors, 1, 0)
        grid.addWidget(self.gallery.plot, 1, 1)
        grid.addWidget(self.notices, 2, 0, 1, 2)
        for index, (across, down) in enumerate(((1, 4), (3, 5))):
            grid.setColumnStretch(index, across)
            grid.setRowStretch(index, down)
        return grid

    def _stepper(self, direction: str, by: int) -> QToolButton:
        stepper, name = QToolButton(), f"{direction.capitalize()} test image"
        stepper.setAccessibleName(name)
        stepper.setToolTip(name)
        stepper.clicked.connect(lambda: self._choose(0 if self._image is None else self._image + by))
        self.context.set_icon(stepper, direction)
        return stepper

    def _lay_out_refusal(self) -> QBoxLayout:
        self.reason = label(wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._fix = button("", "", self._remove_obstacle)

        def load() -> None:
            self.context.loader.load("Reading the digits", load_example("digits"), self._adopt)

        example = button("Open the bundled digits", "Handwritten digits of 8 × 8 pixels.", load)
        example.setProperty("role", "primary")
        buttons = row(None, self._fix, example, None)
        return column(None, self.reason, buttons, None, margins=(120, 0, 120, 0), spacing=14)

    def refresh(self) -> None:
        study = self.context.study
        obstacle = digits.obstacle(study)
        self._lab.setVisible(obstacle is None)
        self._refusal.setVisible(obstacle is not None)
        rivals, old = None if obstacle else Rivals.of(study), self._rivals
        self._rivals = rivals
        if old and (rivals is None or rivals.split != old.split):
            self._contesting.cancel()
            self._take_contest(None)
        if obstacle:
            self.reason.setText(obstacle.text)
            self._fix.setText(obstacle.action)
            self._fix.setVisible(obstacle.fix is not None)
            return
        self._contesting.request(digits.contest, rivals, digits.reach_for(study.k), study.score_all)
        self._show_contest()

    def _take_contest(self, contest: Contest | None, problem: str = "") -> None:
        # Once both distances are shown, half of the next result would only make the gallery flicker.
        if contest and self.contest and len(contest.predicted) < len(self.contest.predicted):
            return
        self.contest = contest
        if contest:
            self._show_contest()
            return
        self._reading.cancel()
        self._take_reading(None)
        self.gallery.show(None, None, problem)
        self.errors.show_figure(None)
        self.notices.show_all(())

    def _show_contest(self) -> None:
        contest, k = self.contest, self.context.study.k
        if contest:
            self.errors.show_figure(Figure(partial(_draw_errors, contest, k), contest.numbers))
            score_all = Advice(contest.sample_note, "Score all", partial(replace, score_all=True))
            self.notices.show_all([score_all] if contest.sample_note else [])
        self._follow_choice()

    def _follow_choice(self) -> None:
        """Show the drawing's neighbours, or else the chosen row's, or else an example's."""
        view_state, contest, k = self.context.document.view_state, self.contest, self.context.study.k
        strokes = tuple(filter(None, (*view_state.strokes, self.pad.wet)))
        self.pad.show(strokes)
        self._clear.setEnabled(bool(strokes))
        ref = view_state.row
        if contest:
            # Until a far k has been scored, the gallery stays at the last one.
            mistakes = contest.at(k if k in contest.ks else int(contest.ks[-1]))
            ref = ref or contest.ref(mistakes.example)
            self._image = contest.index_of(ref)
            self.gallery.show(mistakes, None if strokes else self._image)
        if strokes:
            self._reading.request(digits.read_drawing, self._rivals, k, strokes)
        elif ref:
            self._reading.request(digits.read_row, self._rivals, k, ref)

    def _take_reading(self, reading: Reading | None, problem: str = "") -> None:
        self.reading = reading
        self.neighbours.show_figure(neighbours_figure(reading) if reading else None, problem)

    def _choose(self, image: int) -> None:
        if self.contest:
            self.context.document.look(row=self.contest.ref(image % len(self.contest.actual)), strokes=())

    def _add_stroke(self, stroke: Stroke) -> None:
        self.context.document.look(strokes=(*self.context.document.view_state.strokes, stroke))

    def _remove_obstacle(self) -> None:
        if (obstacle := digits.obstacle(self.context.study)) and obstacle.fix:
            self.context.document.edit(obstacle.action, obstacle.fix)

    def _adopt(self, example: tuple[Dataset, tuple[int, ...]]) -> None:
        self.context.document.edit(f"Open {example[0].name}", lambda _: Study.of(*example))


def _draw_errors(contest: Contest, k: int, sketch: Sketch) -> None:
    theme, ks = sketch.theme, contest.ks
    sketch.title = "Test error (%) against k"
    sketch.x, sketch.y = count_scale(int(ks[-1]), ""), Scale(span=(0, np.nan), whole=100)
    sketch.upright(k, sketch.pen(theme.muted, 1, DASHED))
    for metric, errors, colour in zip(METRICS, contest.errors, (theme.train, theme.accent), strict=False):
        curve = ks <= CURVE_LIMIT
        sketch.line(ks[curve], 100 * errors[curve], sketch.pen(colour), metric.label)
        sketch.dots(np.column_stack([ks, 100 * errors])[ks == k], colour, size=8)
