"""The errors against k, the current errors as numbers, and what to do about them."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QSizePolicy, QWidget

from knnstudio.engine.validation.splits import Scheme
from knnstudio.gui.plotting.dragging import Dragging
from knnstudio.gui.plotting.sketch import Figure
from knnstudio.gui.views.error_figure import ErrorFigure, n_over_k_title
from knnstudio.gui.views.notices import Notices
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import Picker, action, button, column, figure_text, label, row, tip
from knnstudio.manual.glossary import explanation
from knnstudio.study.analyses.advice import Advice, advise
from knnstudio.study.analyses.curves import Curves, error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.data_split import DataSplit
from knnstudio.study.hidden import Hidden
from knnstudio.study.study import Study
from knnstudio.study.view_state import data_key

LEAST_PLOT_HEIGHT, LEAST_UNDER_A_STEP = 270, 190
READINGS = ("Train", "Test", "CV")


class ErrorView(QWidget):
    """The right half of Explore: the error curves, the errors at this k, and advice."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._context, self._document = page.context, page.context.document
        self.curves: Curves | None = None
        self._beyond: Curves | None = None
        self._advice: tuple[Advice, ...] = ()
        self._source: Hashable = None
        self._drawn: ErrorFigure | None = None
        self._draw_soon = page.throttled(self._draw)
        self.plot = page.plot("error")
        self.plot.setMinimumHeight(LEAST_PLOT_HEIGHT)
        self.plot.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.plot.pointer = Dragging(self.plot, self._drag)

        self._scoring = page.channel("Scoring every k")
        self._scoring.on(drawable=self._take_curves, finished=self._ask_advice)
        self._scoring.on(failed=self._fail, changed=self._show_readings)
        self._scoring_beyond = page.channel("Scoring this k")
        self._scoring_beyond.on(finished=self._take_beyond, failed=lambda _: self._show_readings())
        self._advising = page.channel("Checking the data").on(finished=self._take_advice)

        self._grid = grid = QGridLayout()
        grid.setVerticalSpacing(0)
        self.readings: dict[str, QLabel] = {}
        self._headings: dict[str, QLabel] = {}
        for place, name in enumerate(READINGS):
            self._headings[name], self.readings[name] = label(name, "muted"), label("–", "figure")
            for line, each in enumerate((self._headings[name], self.readings[name])):
                each.setMinimumWidth(1)
                grid.addWidget(each, line, place)
        self.baselines = label("", "muted", wrap=True)
        self.baselines.setToolTip(tip(explanation("Baselines")))
        self.best = self._adopt_button("Best k", "best_k", "Ctrl+K")
        self.one_se = self._adopt_button("One-SE k", "one_se_k", "Ctrl+Shift+K")
        self.axis = Picker(lambda value: self._document.set("by_freedom", value, "Change the axis"), 3)
        self.axis.setAccessibleName("Horizontal axis of the errors")
        self.notices = Notices(self._document)
        buttons = row(self.best, self.one_se, None, self.axis)
        below = column(grid, self.baselines, buttons, self.notices, margins=(12, 2, 10, 8))
        above = column(self.plot)  # in a layout of its own, the plot asks a scroll area for its least height
        self.setLayout(column(above, below, spacing=0, stretch=above))

    def _adopt_button(self, name: str, field: str, keys: str) -> QPushButton:
        def adopt() -> None:
            if k := getattr(self.curves, field, None):
                self._document.set("k", k, f"Adopt k = {k:,}")

        result = button(name, f"{explanation(name)} Click to adopt it ({keys}).", adopt)
        self.addAction(action(self, f"Adopt the {name}", result.click, keys))
        return result

    def refresh(self) -> None:
        study = self._context.study
        self.plot.setMinimumHeight(LEAST_UNDER_A_STEP if self._context.step else LEAST_PLOT_HEIGHT)
        if data_key(study) != self._source:
            self._source, self._advice = data_key(study), ()
            self._scoring.cancel()
            self._advising.cancel()
            self._fail("")
        self.axis.offer(
            [("k", False, explanation("k")), ("n / k", True, explanation("n / k"))], study.by_freedom
        )
        self.axis.setToolTip(tip(f"Plot against k, or against {n_over_k_title(study.model)}."))
        self._scoring.request(error_curves, ValidationSetup.of(study), study.k_limit)
        self._draw_soon()

    def figure_at(self, k: int) -> Figure:
        """The drawn curves as a frame of a sweep, with the line at this k."""
        assert self._drawn
        return replace(self._drawn, k=k, steady=True).figure()

    def _take_curves(self, curves: Curves) -> None:
        self.curves = curves
        self._draw()

    def _take_beyond(self, curves: Curves) -> None:
        self._beyond = curves
        self._show_readings()

    def _ask_advice(self, curves: Curves) -> None:
        self._advising.request(advise, curves.setup.split, curves.setup.model, curves.best_k)

    def _take_advice(self, advice: tuple[Advice, ...]) -> None:
        self._advice = advice
        self._show_notices()

    def _fail(self, message: str) -> None:
        self.curves = self._drawn = None
        self._advice = ()
        self.plot.show_figure(None, message)
        self._draw()

    def _draw(self) -> None:
        study, curves = self._context.study, self.curves
        if curves and (figure := ErrorFigure(curves, study.k, study.by_freedom)) != self._drawn:
            self._drawn = figure
            self.plot.show_figure(figure.figure())
        if curves and curves.ks[-1] < study.k <= curves.training_rows:
            self._scoring_beyond.request(error_curves, ValidationSetup.of(study), (study.k,))
        elif self._beyond or self._scoring_beyond.busy:
            self._scoring_beyond.cancel()
            self._beyond = None
        best, one_se = (curves.best_k, curves.one_se_k) if curves else (None, None)
        self.best.setText(f"Best k = {best:,}" if best else "Best k")
        self.one_se.setText(f"One-SE k = {one_se:,}" if one_se else "One-SE k")
        self.axis.setHidden(self._context.lecturing)
        self.baselines.setHidden(self._context.appearance.presenting or "linear" in self.plot.hidden)
        self._show_readings()
        self._show_notices()

    def _show_readings(self) -> None:
        study, values = self._context.study, (math.nan,) * 4
        setup = ValidationSetup.of(study)
        beyond = self._beyond if self._beyond and self._beyond.setup == setup else None
        for curves in filter(None, (beyond, self.curves)):
            if (index := curves.index_of(study.k)) is not None:
                values = curves.knn.at(index)
        train, test, cv, band = map(figure_text, values)
        outdated = self._scoring.slow and (self.curves is None or self.curves.setup != setup)
        texts = train, test, cv if band == "–" else f"{cv} ± {band}"
        hidden = self.plot.hidden
        for place, ((name, each), text) in enumerate(zip(self.readings.items(), texts, strict=True)):
            each.setText(text)
            each.setEnabled(not outdated)
            shown = name.lower() not in hidden
            each.setVisible(shown)
            self._headings[name].setVisible(shown)
            self._grid.setColumnStretch(place, shown * (5 if name == "CV" else 3))
        for adopting, part in ((self.best, "best_k"), (self.one_se, "one_se_k")):
            shown = "cv" not in hidden and part not in hidden
            adopting.setVisible(shown)
            adopting.setEnabled(shown and bool(self.curves and self.curves.best_k) and not outdated)
        self._headings["CV"].setText(_cv_heading(study))
        self._headings["Test"].setText(setup.test_name)
        for name, heading in self._headings.items():
            heading.setToolTip(tip(explanation(heading.text())))
            self.readings[name].setToolTip(heading.toolTip())
        self.baselines.setText(_baselines(self.curves, hidden) if self.curves else " ")

    def _show_notices(self) -> None:
        curves, notices = self.curves, [] if self._context.appearance.presenting else list(self._advice)
        # Advice and notes speak of folds and of the best k.
        if "cv" in self.plot.hidden.concealed or self._context.withholding:
            notices = []
        elif curves:
            notices = [*map(Advice, curves.notes), *notices]
            if curves.could_try_more:
                limit = min(5 * int(curves.ks[-1]), curves.training_rows)
                extend = partial(replace, k_limit=limit)
                notices.append(Advice("The best k is the largest tried.", f"Try up to {limit:,}", extend))
        if curves and curves.sample_note:
            notices.insert(0, Advice(curves.sample_note, "Score all", partial(replace, score_all=True)))
        self.notices.show_all(notices)

    def _drag(self, x: float, gesture: Hashable) -> None:
        if self._drawn:
            self._document.set("k", self._drawn.k_at(x), "Change k", gesture)


def _cv_heading(study: Study) -> str:
    if study.picked == study.model:
        return "CV (optimistic)"
    return "CV (leave one out)" if DataSplit.of(study).splitting.scheme is Scheme.LEAVE_ONE_OUT else "CV"


def _baselines(curves: Curves, hidden: Hidden) -> str:
    constant = curves.setup.constant_name
    for index, on in ((2, "CV"), (1, "test")):
        linear, plain = curves.linear.at(0)[index], curves.constant.at(0)[index]
        if on == "CV" and curves.majority_is_upset:
            plain = curves.constant.at(0)[0]
        if not math.isnan(plain) and on.lower() not in hidden:
            return f"Baselines ({on}): linear {figure_text(linear)}, {constant} {figure_text(plain)}"
    return " "
