"""The Side by side tab: up to four pinned models on the same data."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QPushButton

from knnstudio.gui.context import AppContext
from knnstudio.gui.tasks.worker import Channel
from knnstudio.gui.views.canvas.view import Canvas
from knnstudio.gui.views.map_grid import MapGrid
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import button, column, figure_text, label, row
from knnstudio.study.analyses.curves import Curves, error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.study import MAX_PINS, Overlay, Study


class PinsPage(Page):
    """A page with one canvas for each pinned fit, captioned with its errors."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        edit = context.document.edit
        self.canvases = [Canvas(self, f"pin{slot + 1}", partial(_pinned, slot)) for slot in range(MAX_PINS)]
        self._scoring: list[Channel] = []
        self._errors: list[Curves | None] = [None] * MAX_PINS
        self._removers: list[QPushButton] = []
        for slot in range(MAX_PINS):
            take, unpin = partial(self._take_errors, slot), partial(self._unpin, slot)
            self._scoring.append(self.channel("Scoring a pinned model").on(finished=take, failed=take))
            self._removers.append(button(f"Unpin {slot + 1}", "Remove this fit.", unpin))
        self._pin = button("", "Keep the current model and k.", partial(edit, "Pin the fit", Study.with_pin))
        hint = f"Pin up to {MAX_PINS} fits, each with its own k and model, to see them on the same data."
        self._empty = label(hint, "muted")
        self.maps = MapGrid(self.plots)
        self._arrange_soon = self.throttled(self._arrange)
        for canvas in self.canvases:
            canvas.compact, canvas.plot.scope = True, "pins"
            canvas.plot.setMinimumSize(1, 1)
            canvas.plot.title_changed.connect(self._arrange_soon)
        buttons = row(self._pin, self._empty, None, *self._removers, margins=(8, 6, 8, 0))
        self.setLayout(column(buttons, self.maps, margins=2, stretch=self.maps))

    @property
    def uses_k(self) -> bool:
        return not self.context.lecturing and len(self.context.study.pins) < MAX_PINS  # for the next pin

    def refresh(self) -> None:
        study = self.context.study
        self._pin.setText(f"Pin k = {study.k:,}")
        self._pin.setEnabled(len(study.pins) < MAX_PINS)
        self._pin.setHidden(self.context.lecturing)
        self._empty.setVisible(not study.pins)
        shown = self.maximised_among(self.plots[: len(study.pins)])
        for slot, canvas in enumerate(self.canvases):
            canvas.plot.setVisible(canvas.plot in shown)
            self._removers[slot].setVisible(slot < len(study.pins) and not self.context.lecturing)
        for slot, (canvas, channel) in enumerate(zip(self.canvases, self._scoring, strict=True)):
            if slot >= len(study.pins):
                canvas.suspend()
                channel.cancel()
                continue
            pin = study.pins[slot]
            canvas.title = pin.label_among(study.pins)
            canvas.refresh()
            channel.request(error_curves, ValidationSetup.of(_pinned(slot, study)), (pin.k,))
            self._caption(slot)
        self._arrange_soon()

    def _arrange(self) -> None:
        window, aspect = self.context.document.view_state.window, None
        if window and any(plot.sketch.square for plot in self.shown_plots):
            left, right, bottom, top = window
            aspect = (right - left) / (top - bottom)
        self.maps.arrange(self.shown_plots, aspect)

    def _unpin(self, slot: int) -> None:
        pins = self.context.study.pins
        self.context.document.edit("Unpin a fit", partial(replace, pins=pins[:slot] + pins[slot + 1 :]))

    def _take_errors(self, slot: int, curves: Curves | str) -> None:
        self._errors[slot] = curves if isinstance(curves, Curves) else None
        self._caption(slot)

    def _caption(self, slot: int) -> None:
        errors: list[tuple[str, float]] = []
        study, curves = _pinned(slot, self.context.study), self._errors[slot]
        if curves and (curves.setup, curves.ks[0]) == (ValidationSetup.of(study), study.k):
            errors += zip(("Train", "test", "CV"), curves.knn.at(0), strict=False)
            if self.context.study.shows(Overlay.LINEAR):
                errors.append(("linear", curves.linear.at(0)[1]))
        shown = ((name, error) for name, error in errors if name.lower() not in self.plots[slot].hidden)
        known = (f"{name} {figure_text(error)}" for name, error in shown if not math.isnan(error))
        self.canvases[slot].set_caption(", ".join(known))


def _pinned(slot: int, study: Study) -> Study:
    if slot >= len(study.pins):
        return study
    return replace(study, k=study.pins[slot].k, model=study.pins[slot].model)
