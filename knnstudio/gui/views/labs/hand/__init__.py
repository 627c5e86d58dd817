"""The lab that works one prediction out by hand."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QButtonGroup, QToolButton

from knnstudio.data.tables.wording import shortened
from knnstudio.engine.arrays import Array
from knnstudio.gui.context import AppContext
from knnstudio.gui.plotting.dragging import Placing
from knnstudio.gui.plotting.sketch import Figure
from knnstudio.gui.views.labs.hand.picture import draw_working, frame_of
from knnstudio.gui.views.labs.hand.worksheet import Worksheet, working_numbers
from knnstudio.gui.views.labs.lab import LabContent, LabPage
from knnstudio.gui.widgets.basic import boxed, column, label, named, row
from knnstudio.gui.widgets.query_fields import QueryFields
from knnstudio.labs.hand import Stage, simulation
from knnstudio.labs.hand.distances import written
from knnstudio.labs.hand.simulation import Working
from knnstudio.study.canvas.projection import projection_of
from knnstudio.study.canvas.query import Query, moved
from knnstudio.study.study import Study


class HandPage(LabPage):
    """The rows and a query, beside the arithmetic of its prediction. A hidden stage hides the later ones."""

    key, lab, work = "hand", simulation, "Working it out"
    reseed_text = ""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._buttons, group = {}, QButtonGroup(self)
        for number, stage in enumerate(Stage, 1):
            text = f"{number}. {stage.label}"
            self._buttons[stage] = each = named(QToolButton(), text, stage.summary)
            each.setText(text)
            each.setCheckable(True)
            each.clicked.connect(partial(self._go_to, stage))
            group.addButton(each)
        self.strip.addLayout(row(*self._buttons.values(), margins=(8, 0, 0, 0), spacing=2))
        self.fields, self.worksheet = QueryFields(context.document, self._set_query, across=4), Worksheet()
        typed = row(
            label("Query", "strong"), self.fields, margins=(0, 0, 8, 0), spacing=12, stretch=self.fields
        )
        self.add_aside(boxed(column(typed, self.worksheet, spacing=0, stretch=self.worksheet)), 1.4)
        self.named("picture").pointer = Placing(self.named("picture"), self._drag)

    def subject(self, study: Study) -> Hashable:
        return study.dataset.origin_id, study.features

    def content(self, study: Study) -> LabContent:
        working: Working | None = self.result("working")
        hidden = self.context.document.view_state.hidden_in(self.named("picture").scope)
        offered = list(Stage)[: next((at for at, each in enumerate(Stage) if at and each in hidden), None)]
        stage = study.labs.hand.stage if study.labs.hand.stage in offered else offered[-1]
        for each, button in self._buttons.items():
            button.setEnabled(each in offered)
            button.setChecked(each is stage)
        for part in (self.fields, self.worksheet):
            part.setVisible(working is not None)
        if working is None:
            return LabContent({"picture": None})
        own = Query(study.labs.hand.query)  # the working may still be for the query before
        self.fields.show_query(own if len(own.values) == len(working.query.values) else working.query)
        self.worksheet.show_working(working, stage, self.context.appearance.theme)
        figure = Figure(partial(draw_working, working, stage), partial(working_numbers, working))
        return LabContent({"picture": figure}, _sentence(working, stage))

    def _go_to(self, stage: Stage) -> None:
        self.context.document.set("labs.hand.stage", stage, "Change the stage", "labs.hand.stage")

    def _set_query(self, query: Query, gesture: Hashable = None) -> None:
        self.context.document.set("labs.hand.query", query.values, "Move the query", gesture)

    def _drag(self, place: Array, gesture: Hashable) -> None:
        if working := self.result("working"):
            inside = place.clip(*frame_of(working.scene))
            self._set_query(moved(working.query, projection_of(working.scene.spec), inside), gesture)


def _sentence(working: Working, stage: Stage) -> str:
    found = working.probe
    match stage:
        case Stage.QUERY:
            return "Drag the query, or type its values. The Data tab edits the rows."
        case Stage.DISTANCES | Stage.SORT:
            return " ".join(_remarks_on_distance(working))
        case Stage.NEAREST:
            last = working.neighbours[-1]
            within = f"The neighbours are the rows within {working.distance_texts[last]} of the query."
            return " ".join(
                [within, *found.ties[: bool(working.membership[last] < 1)], *_remarks_on_weights(working)]
            )
    prediction = shortened(found.prediction) if working.scene.classes else written(found.explanation.value, 4)
    return " ".join([f"The prediction is {prediction}.", *found.ties, *_remarks_on_weights(working)])


def _remarks_on_weights(working: Working) -> list[str]:
    weights = working.probe.spec.model.weights
    return [] if weights.is_uniform else [weights.summary]


def _remarks_on_distance(working: Working) -> list[str]:
    metric, model = working.metric, working.probe.spec.model
    remarks = [f"{model.metric.label} distance."]
    if metric.whitening is not None:
        remarks.append(
            "The rows are first whitened: mixed so that no two features are correlated, each with variance 1."
        )
    elif metric.half_squared:
        remarks.append("Each scaled row is divided by its length, so that the sum of products is the cosine.")
    elif metric.embedding or (metric.scale != 1).any():
        remarks.append(model.scaling.summary)
    if metric.nominal.any():
        remarks.append("[a ≠ b] is 1 where the two differ, and otherwise 0.")
    if (
        np.isnan(projection_of(working.scene.spec).rows.training.x).any()
        or np.isnan(working.probe.query).any()
    ):
        remarks.append("A missing number takes its feature's median.")
    return remarks
