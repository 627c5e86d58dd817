"""The Digits lab: images and their neighbours, under the Euclidean and the tangent distance."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QToolButton

from knnstudio.data.dataset import Dataset
from knnstudio.data.examples import load_example
from knnstudio.gui.context import AppContext
from knnstudio.gui.panels.model import DISTANCE, VOTES
from knnstudio.gui.plotting.axis import Scale, count_scale
from knnstudio.gui.plotting.sketch import DASHED, Figure, Sketch
from knnstudio.gui.views.labs.digits.gallery import Gallery
from knnstudio.gui.views.labs.digits.neighbours import draw_neighbours
from knnstudio.gui.views.labs.digits.pad import Pad
from knnstudio.gui.views.labs.digits.tangents import draw_tangents, move_text
from knnstudio.gui.views.labs.lab import StripForm
from knnstudio.gui.views.labs.marks import figure
from knnstudio.gui.views.labs.slider import add_slider
from knnstudio.gui.views.notices import Notices
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import action, boxed, button, column, label, row
from knnstudio.gui.widgets.forms import options_of
from knnstudio.labs.digits import DigitsView, comparison
from knnstudio.labs.digits.comparison import CURVE_LIMIT, METRICS, ClassifiedImage, ScoredImages, SharedSetup
from knnstudio.labs.digits.handwriting import Stroke
from knnstudio.labs.digits.tangents import MovedImage
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.study import Study

MOVES = np.arange(-15, 16) / 10


class DigitsPage(Page):
    """The drawing pad, an image's neighbours, the test errors and the mistakes; or the image's tangents."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.scored: ScoredImages | None = None
        self.classified: ClassifiedImage | None = None
        self._setup: SharedSetup | None = None
        self._image: int | None = None
        self._scoring = self.channel("Classifying the test images")
        self._scoring.drawable.connect(self._take_scored)
        self._scoring.failed.connect(partial(self._take_scored, None))
        self._classifying = self.channel("Finding neighbours", canvas=True)
        self._classifying.drawable.connect(self._take_classified)
        self._classifying.failed.connect(partial(self._take_classified, None))

        self.neighbours = self.plot("digits_neighbours")
        self.gallery = Gallery(self.plot("digits_mistakes"), self._choose)
        self.errors = self.plot("digits_errors")
        self.pad = Pad(self.plot("digits_pad"), self._follow_choice, self._add_stroke)
        self.tangents = self.plot("digits_tangents")
        self.notices = Notices(context.document)
        self._grid = self._lay_out_comparison()
        self._comparison = boxed(self._grid)
        views = column(self._lay_out_strip(), self._comparison, self.tangents, spacing=0)
        views.setStretch(1, 1)
        views.setStretch(2, 1)
        self._lab, self._obstacle_view = boxed(views), boxed(self._lay_out_obstacle())
        self.setLayout(column(self._lab, self._obstacle_view))

    @property
    def uses_k(self) -> bool:
        return not _shows_tangents(self.context.study)

    @property
    def unused_controls(self) -> tuple[str, ...]:
        return (*DISTANCE, "model.scaling", *(() if self.uses_k else VOTES))

    def _lay_out_strip(self) -> QBoxLayout:
        show, move = StripForm(self.context), StripForm(self.context)
        hint = "The part of the lab to show."
        picker = show.choice("Show", "labs.digits.view", options_of(DigitsView), hint)
        picker.setSizeAdjustPolicy(picker.SizeAdjustPolicy.AdjustToContents)
        hint = "How far the image moves along each tangent. At 1, a shift is about an eighth of its side."
        add_slider(self.context, move, "Move", "labs.digits.move", MOVES, move_text, hint, _shows_tangents)
        steppers = self._stepper("previous", -1), self._stepper("next", 1)
        return row(
            show, move, None, label("Test image", "muted"), *steppers, margins=(2, 4, 12, 2), spacing=2
        )

    def _lay_out_comparison(self) -> QGridLayout:
        wipe = partial(self.context.document.look, strokes=())
        self._clear = button("Clear", "Wipe the pad (Delete).", wipe)
        key = action(self, "Clear the digit pad", wipe, "Del")
        key.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.addAction(key)
        controls = row(self._clear, None, margins=(8, 0, 12, 2))
        grid = QGridLayout()
        grid.setContentsMargins(2, 2, 2, 2)
        grid.setSpacing(2)
        grid.addLayout(column(self.pad.plot, controls, spacing=0), 0, 0)
        grid.addWidget(self.neighbours, 0, 1)
        grid.addWidget(self.errors, 1, 0)
        grid.addWidget(self.gallery.plot, 1, 1)
        grid.addWidget(self.notices, 2, 0, 1, 2)
        return grid

    def _stepper(self, direction: str, by: int) -> QToolButton:
        stepper, name = QToolButton(), f"{direction.capitalize()} test image"
        stepper.setAccessibleName(name)
        stepper.setToolTip(name)
        stepper.clicked.connect(lambda: self._choose(0 if self._image is None else self._image + by))
        self.context.set_icon(stepper, direction)
        return stepper

    def _lay_out_obstacle(self) -> QBoxLayout:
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
        obstacle = comparison.obstacle(study)
        self._lab.setVisible(obstacle is None)
        self._obstacle_view.setVisible(obstacle is not None)
        self._comparison.setVisible(not _shows_tangents(study))
        self.tangents.setVisible(_shows_tangents(study))
        self._arrange()
        setup, old = None if obstacle else SharedSetup.of(study), self._setup
        self._setup = setup
        if old and (setup is None or setup.split != old.split):
            self._scoring.cancel()
            self._take_scored(None)
        if obstacle:
            self.reason.setText(obstacle.text)
            self._fix.setText(obstacle.action)
            self._fix.setVisible(obstacle.fix is not None)
            return
        extra_k = comparison.extra_k_for(study.k)
        self._scoring.request(comparison.score_images, setup, extra_k, study.score_all)
        self._show_scored()
        self._show_tangents()

    def _arrange(self) -> None:
        """Two rows of two plots, unless one is maximised."""
        plots = [self.pad.plot, self.neighbours, self.errors, self.gallery.plot]
        shown = self.maximised_among(plots)
        for plot in plots:
            plot.setVisible(plot in shown)
        self._clear.setVisible(self.pad.plot in shown)
        for index, (across, down) in enumerate(((1, 4), (3, 5))):
            self._grid.setColumnStretch(index, across * any(plot in shown for plot in plots[index::2]))
            self._grid.setRowStretch(index, down * any(plot in shown for plot in plots[2 * index :][:2]))

    def _take_scored(self, scored: ScoredImages | None, failure: str = "") -> None:
        # Once both distances are shown, half of the next result would only make the gallery flicker.
        if scored and self.scored and len(scored.predicted) < len(self.scored.predicted):
            return
        self.scored = scored
        if scored:
            self._show_scored()
            return
        self._classifying.cancel()
        self.gallery.show(None, None, failure)
        self._take_classified(None)
        self.errors.show_figure(None)
        self.notices.show_all(())

    def _show_scored(self) -> None:
        scored, k = self.scored, self.context.study.k
        if scored:
            self.errors.show_figure(Figure(partial(_draw_errors, scored, k), scored.numbers))
            score_all = Advice(scored.sample_note, "Score all", partial(replace, score_all=True))
            self.notices.show_all([score_all] if scored.sample_note else [])
        self._follow_choice()

    def _follow_choice(self) -> None:
        """Show the drawing's neighbours, or else the chosen row's, or else an example's."""
        view_state, scored, k = self.context.document.view_state, self.scored, self.context.study.k
        strokes = tuple(filter(None, (*view_state.strokes, self.pad.stroke)))
        self.pad.show(strokes)
        self._clear.setEnabled(bool(strokes))
        ref = view_state.row
        if scored:
            # Until a far k has been scored, the gallery stays at the last one.
            mistakes = scored.at(k if k in scored.ks else int(scored.ks[-1]))
            ref = ref or scored.ref(mistakes.example)
            self._image = scored.index_of(ref)
            self.gallery.show(mistakes, None if strokes else self._image)
        if strokes:
            self._classifying.request(comparison.classify_drawing, self._setup, k, strokes)
        elif ref:
            self._classifying.request(comparison.classify_row, self._setup, k, ref)

    def _take_classified(self, classified: ClassifiedImage | None, failure: str = "") -> None:
        self.classified = classified
        self.neighbours.show_figure(figure(draw_neighbours, ClassifiedImage.numbers, classified), failure)
        self._show_tangents()

    def _show_tangents(self) -> None:
        study, image = self.context.study, self.classified
        if image and _shows_tangents(study):
            moved = MovedImage.of(image.shades, study.labs.digits.move)
            self.tangents.show_figure(Figure(partial(draw_tangents, image.name, moved), moved.numbers))
        else:
            self.tangents.show_figure(None, self.neighbours.problem or self.gallery.plot.problem)

    def _choose(self, image: int) -> None:
        if self.scored:
            self.context.document.look(row=self.scored.ref(image % len(self.scored.actual)), strokes=())

    def _add_stroke(self, stroke: Stroke) -> None:
        self.context.document.look(strokes=(*self.context.document.view_state.strokes, stroke))

    def _remove_obstacle(self) -> None:
        if (obstacle := comparison.obstacle(self.context.study)) and obstacle.fix:
            self.context.document.edit(obstacle.action, obstacle.fix)

    def _adopt(self, example: tuple[Dataset, tuple[int, ...]]) -> None:
        self.context.document.edit(f"Open {example[0].name}", lambda _: Study.of(*example))


def _shows_tangents(study: Study) -> bool:
    return study.labs.digits.view is DigitsView.TANGENTS


def _draw_errors(scored: ScoredImages, k: int, sketch: Sketch) -> None:
    theme, ks = sketch.theme, scored.ks
    sketch.title = "Test error (%) against k"
    sketch.x, sketch.y = count_scale(int(ks[-1]), ""), Scale(span=(0, np.nan), whole=100)
    sketch.upright(k, sketch.pen(theme.muted, 1, DASHED))
    for index, (metric, errors) in enumerate(zip(METRICS, scored.errors, strict=False)):
        curve, colour = ks <= CURVE_LIMIT, theme.class_colour(index)
        with sketch.labelled(metric.label):
            sketch.line(ks[curve], 100 * errors[curve], sketch.pen(colour), metric.label)
            sketch.dots(np.column_stack([ks, 100 * errors])[ks == k], colour, size=8)
