"""The Results tab: how the model does at the current k, beside the baselines."""

from collections.abc import Callable
from functools import partial

import numpy as np

from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.sketch import DASHED, Figure, Sketch
from knnstudio.gui.theme import faded
from knnstudio.gui.views.notices import AdviceNotices
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import Picker, boxed, column, label, named, row
from knnstudio.gui.widgets.table_view import EVERY_COLUMN, SmallTable
from knnstudio.manual.glossary import explanation
from knnstudio.study.analyses.results import Evaluation, Results, results
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.scene import MAX_MARKERS
from knnstudio.study.data_split import DataSplit
from knnstudio.study.numbers import Numbers

MOST_NUMBERED_CLASSES = 26
SHADES = 32
SIDE_WIDTH = 350
POOLED = "Pooled over the folds, each predicted by a model that didn't see it."


class ResultsPage(Page):
    """A page with the confusion matrix, or predicted against actual values, and tables of scores."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._results: Results | None = None
        self.evaluation: Evaluation | None = None
        self._evaluating = self.channel("Evaluating the model")
        self._evaluating.on(drawable=self._take, failed=partial(self._take, None))
        self.rows = Picker(lambda on_test: context.document.look(on_test=on_test), 18)
        named(self.rows, "Rows to evaluate on", "Which rows the predictions are checked on.")
        self.models, self.classes = SmallTable("Models", most_rows=3), SmallTable("Classes", most_rows=10)
        self.models.cells.term_headers = self.classes.cells.term_headers = EVERY_COLUMN
        self.models.cells.term_cells = (0,)
        self.advice = AdviceNotices(self)
        self._note = label("", "muted", wrap=True)
        self.figure = self.plot("results")
        choice = row(label("Evaluated on", "muted"), self.rows, None)
        parts = choice, self.models, self.classes, self._note, self.advice
        self._side = boxed(column(*parts, None, spacing=10))
        self.setLayout(row(self.figure, self._side, margins=(2, 8, 12, 8)))

    @property
    def sample_note(self) -> str:
        return self._results.sample_note if self._results else ""

    def refresh(self) -> None:
        study = self.context.study
        self._side.setFixedWidth(round(SIDE_WIDTH * self.context.appearance.theme.scale))
        self._evaluating.request(results, ValidationSetup.of(study), study.k)
        self.advice.ask(DataSplit.of(study), study.model, study.k)
        if self._results:
            self._take(self._results)

    def tables(self) -> dict[str, Callable[[], Numbers]]:
        if self.evaluation is None:
            return {}
        classes = {"classes": self.evaluation.by_class} if self.evaluation.classes else {}
        return {"measures": self.evaluation.by_model, **classes}

    def _take(self, found: Results | None, problem: str = "") -> None:
        self._results, shown = found, self.evaluation
        self._side.setVisible(found is not None and not self.figure.maximised)
        if found is None:
            self.evaluation = None
            self.figure.show_figure(None, problem)
            return
        offered = [
            (each.on, each is found.test, explanation(each.on)) for each in (found.cv, found.test) if each
        ]
        on_test = self.context.document.view_state.on_test
        self.evaluation = evaluation = (on_test and found.test) or found.cv or found.test
        assert evaluation
        if evaluation is shown:
            return
        self.rows.offer(offered, evaluation is found.test)
        draw = _draw_confusion if evaluation.classes else _draw_agreement
        self.figure.show_figure(Figure(partial(draw, found, evaluation), evaluation.numbers))
        self.models.show_numbers(evaluation.by_model())
        self.classes.setVisible(bool(evaluation.classes))
        if evaluation.classes:
            self.classes.show_numbers(evaluation.by_class())
        pooled = POOLED if evaluation is found.cv else ""
        self._note.setText(f"{len(evaluation.actual):,} predictions. {pooled} {found.sample_note}")


def _draw_confusion(found: Results, evaluation: Evaluation, sketch: Sketch) -> None:
    assert evaluation.confusion
    theme, count = sketch.theme, len(evaluation.classes)
    counts = evaluation.confusion.counts[::-1]  # the first class at the top
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    span = (-0.5, count - 0.5)
    sketch.title = f"Confusion matrix, k = {found.k:,} ({evaluation.on.lower()})"
    sketch.x = Scale(f"Predicted {found.target}", names=evaluation.classes, span=span)
    sketch.y = Scale(f"Actual {found.target}", names=evaluation.classes[::-1], span=span)
    sketch.caption = "Colour shows the share of each actual class."
    sketch.gridlines = False
    shade = np.ceil(np.sqrt(shares) * (SHADES - 1)).astype(int)
    # Pale enough for the ink to be read on every shade.
    strengths = np.linspace(0, 0.6, SHADES)
    tints = [[theme.tint(colour, s).rgba() for s in strengths] for colour in (theme.wrong, theme.accent)]
    is_right = np.eye(count, dtype=int)[::-1]
    sketch.image(np.array(tints, np.uint32)[is_right, shade], *span, *span)
    if count <= MOST_NUMBERED_CLASSES:
        actual, predicted = np.nonzero(counts if count > 12 else np.ones_like(counts))
        texts = [f"{each:,}" for each in counts[actual, predicted]]
        sketch.texts(predicted, actual, texts, 15 if count < 6 else 11 if count <= 12 else 9)


def _draw_agreement(found: Results, evaluation: Evaluation, sketch: Sketch) -> None:
    theme, every = sketch.theme, -(-len(evaluation.actual) // MAX_MARKERS)
    actual, predicted = evaluation.actual[::every], evaluation.predicted[0][::every]
    sketch.title = f"Predicted against actual, k = {found.k:,} ({evaluation.on.lower()})"
    sketch.x, sketch.y = Scale(f"Actual {found.target}"), Scale(f"Predicted {found.target}")
    if every > 1:
        sketch.caption = f"Showing {len(actual):,} of {len(evaluation.actual):,} predictions."
    opacity, size = (0.7, 6) if len(actual) < 1000 else (0.3, 4)
    colour = faded(theme.accent, opacity)
    sketch.dots(np.column_stack([actual, predicted]), colour, "Rows", size=size)
    ends = [min(actual.min(), predicted.min()), max(actual.max(), predicted.max())]
    sketch.line(ends, ends, sketch.pen(theme.ink, 1.3, DASHED), "Perfect prediction")
