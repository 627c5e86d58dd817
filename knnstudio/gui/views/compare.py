"""The Compare tab: distances × scalings × weights, ranked by cross-validation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from knnstudio.engine.scaling import Standard
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.axis import count_scale, error_scale
from knnstudio.gui.plotting.sketch import DASHED, Figure, Sketch
from knnstudio.gui.theme import faded
from knnstudio.gui.views.notices import AdviceNotices
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import boxed, button, column, figure_text, label, row
from knnstudio.gui.widgets.table_view import EVERY_COLUMN, TableView
from knnstudio.study.analyses.comparison import Comparison, RankedModel, compare, comparison_key
from knnstudio.study.numbers import Numbers

LEADERS = 3


class ComparePage(Page):
    """A page with every model's CV curve, their ranking, and a button that adopts one."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.comparison: Comparison | None = None
        self._comparing = self.channel("Comparing models")
        self._comparing.on(drawable=self._take, failed=partial(self._take, None))
        self.figure = self.plot("comparison")
        self.ranking = TableView("Ranking")
        self.ranking.cells.term_headers, self.ranking.cells.term_cells = EVERY_COLUMN, (1, 2, 3)
        self.ranking.setSizeAdjustPolicy(TableView.SizeAdjustPolicy.AdjustToContents)
        self.ranking.horizontalHeader().setStretchLastSection(True)
        self.ranking.selectionModel().selectionChanged.connect(self._draw)
        self.ranking.activated.connect(lambda _: self._adopt())
        self.advice = AdviceNotices(self)
        self.verdict = label(wrap=True)
        self.adopt = button("Adopt the winner", "Use this distance, scaling, weighting and k.", self._adopt)
        self.adopt.setProperty("role", "primary")
        self._side = boxed(column(self.ranking, self.verdict, self.advice, row(self.adopt, None), spacing=8))
        self.setLayout(row(self.figure, self._side, margins=(2, 8, 12, 8), stretch=self.figure))

    @property
    def sample_note(self) -> str:
        return self.comparison.sample_note if self.comparison else ""

    @property
    def uses_k(self) -> bool:
        return False

    def refresh(self) -> None:
        study = self.context.study
        if self.comparison is None or self.comparison.setup != comparison_key(study)[0]:
            self._take(None, self.figure.problem)
        self._comparing.request(compare, *comparison_key(study), study.k_limit)
        self._draw()

    def tables(self) -> dict[str, Callable[[], Numbers]]:
        return {"ranking": self.comparison.ranking} if self.comparison else {}

    def _take(self, comparison: Comparison | None, problem: str = "") -> None:
        if comparison and comparison.setup != comparison_key(self.context.study)[0]:
            return
        self.comparison = comparison
        if comparison is None:
            self._side.hide()
            self.figure.show_figure(None, problem)
            return
        self.ranking.show_numbers(comparison.ranking())
        self.verdict.setText(_verdict(comparison))
        if comparison.complete:
            winner = comparison.entries[0]
            self.advice.ask(comparison.setup.split, replace(winner.model, scaling=Standard()), winner.best_k)
        self._draw()

    def _draw(self) -> None:
        if comparison := self.comparison:
            self._side.setHidden(self.figure.maximised)
            rank, study = self.ranking.selected_row(), self.context.study
            entry = comparison.entries[rank]
            self.figure.show_figure(Figure(partial(_draw, comparison, entry), comparison.numbers))
            adopted = entry.adopted_by(study) == study
            which = f"number {rank + 1}" if rank else "the winner"
            self.adopt.setText("Adopted" if adopted else f"Adopt {which}")
            self.adopt.setEnabled(comparison.complete and not adopted)

    def _adopt(self) -> None:
        if self.comparison and self.comparison.complete:
            entry = self.comparison.entries[self.ranking.selected_row()]
            self.context.document.edit("Adopt a model", entry.adopted_by)


def _verdict(comparison: Comparison) -> str:
    if not comparison.complete:
        return "Comparing…"
    winner, count = comparison.entries[0], len(comparison.entries)
    close = sum(entry.error <= winner.error + winner.band for entry in comparison.entries) - 1
    held, test = comparison.winner_test_error, comparison.setup.test_name
    checked = "There are no test rows to check it on."
    if held is not None:
        checked = f"{test} error {figure_text(held)}."
    lines = [
        f"Winner: {winner.model.description}, k = {winner.best_k:,}.",
        f"CV error {figure_text(winner.error)} (optimistic, as the best of {count} models). {checked}",
        f"Within one standard error of it: {close} of the other {count - 1}.",
        comparison.sample_note,
    ]
    return "\n".join(lines).strip()


def _draw(comparison: Comparison, chosen: RankedModel, sketch: Sketch) -> None:
    theme, ks, entries = sketch.theme, comparison.ks, comparison.entries
    errors = np.array([entry.cv.error for entry in entries])
    sketch.title = "Cross-validated error of each model"
    # The worst curves may run off the top, or they would flatten the ones that matter.
    top = min(errors.max(), max(2 * np.median(errors[:, 0]), 2 * errors.min(), 1.2 * chosen.error)) or 1
    low = errors.min() - 0.08 * (top - errors.min() or top)
    is_rate = bool(comparison.setup.split.dataset.classes)
    sketch.x = count_scale(int(ks[-1]))
    sketch.y = error_scale(comparison.setup.error_name, is_rate, (low, 1.03 * top))
    if len(entries) > LEADERS:
        sketch.line(ks, errors[LEADERS:], sketch.pen(faded(theme.muted, 0.3), 1), "The others")
    for rank, entry in reversed(list(enumerate(entries))):  # the winner on top
        if rank < LEADERS or entry is chosen:
            colour = theme.class_colour(rank) if rank < LEADERS else theme.ink
            pen = sketch.pen(colour, 3 if entry is chosen else 1.6, () if rank < LEADERS else DASHED)
            name = entry.model.description.removesuffix(" weights").replace(" scaling", "")
            with sketch.part(f"rank_{rank + 1}"):
                sketch.line(ks, entry.cv.error, pen, f"{rank + 1}. {name}")
                sketch.dots((entry.best_k, entry.error), colour, size=10)
    sketch.keys.reverse()
