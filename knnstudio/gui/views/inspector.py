"""Why the pinned row, place or typed query gets its prediction."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QWidget

from knnstudio.data.tables.wording import shortened
from knnstudio.gui.context import AppContext
from knnstudio.gui.views.page import Page
from knnstudio.gui.widgets.basic import action, action_button, button, column, label, row, set_or_hide, tip
from knnstudio.gui.widgets.query_fields import MOST_TYPED_FEATURES, QueryFields
from knnstudio.gui.widgets.table_view import EVERY_COLUMN, SmallTable, TableView, cell_text
from knnstudio.manual.glossary import explanation
from knnstudio.study.canvas.probe import Probe, probe
from knnstudio.study.canvas.projection import CanvasSpec, RowRef, projection_of
from knnstudio.study.canvas.query import Query, rounded

MOST_BARS = MOST_FIELDS_IN_SIGHT = 5


class Bars(QWidget):
    """A bar chart of the largest few shares, each with a name and a colour."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.bars: list[tuple[str, float, QColor]] = []

    def show_bars(self, bars: list[tuple[str, float, QColor]]) -> None:
        self.bars = sorted((bar for bar in bars if bar[1] > 0), key=lambda bar: -bar[1])
        if len(self.bars) > MOST_BARS:
            rest = self.bars[MOST_BARS - 1 :]
            muted = QColor(self._context.appearance.theme.train)
            self.bars[MOST_BARS - 1 :] = [(f"{len(rest):,} others", sum(bar[1] for bar in rest), muted)]
        self.setFixedHeight(len(self.bars) * (self.fontMetrics().height() + 3))
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        metrics, middle = self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        height, names, figures = metrics.height() + 3, 0.42 * self.width(), metrics.horizontalAdvance(" 100%")
        with QPainter(self) as painter:
            for index, (name, share, colour) in enumerate(self.bars):
                line = QRectF(0, index * height, self.width(), height)
                short = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(names) - 4)
                painter.drawText(line, middle, short)
                painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, f"{share:.0%}")
                length = share * (self.width() - names - figures)
                painter.fillRect(QRectF(names, line.top() + 4, length, height - 8), colour)


class Inspector(Page):
    """The panel that explains one prediction: the votes, the neighbours and each feature's share."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        document = context.document
        self.probe: Probe | None = None
        self._look: tuple[object, ...] = ()
        self._probing = self.channel("Probing", canvas=True).on(drawable=self._show, failed=self._fail)

        self.heading, self.verdict = label("", "strong", wrap=True), label("", "figure", wrap=True)
        self.remarks = label("", "muted", wrap=True)
        unpin = action(self, "Close", lambda: document.look(pinned=None), hint="Close the inspector (Esc)")
        self.leave_out = QCheckBox("Leave this row out")
        hint = "A training row is its own nearest neighbour. Predict it from the others instead."
        self.leave_out.setToolTip(tip(hint))
        self.leave_out.clicked.connect(lambda checked: document.look(leave_out=checked))
        hint = "Start from these values, and type any feature's own."
        self.type_query = button("Type a query", hint, self._start_typing)
        self.fields = QueryFields(document, lambda query: document.look(pinned=query))
        self._typed = QScrollArea(widgetResizable=True)
        self._typed.setFrameShape(QFrame.Shape.NoFrame)
        self._typed.setWidget(self.fields)
        self._typed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.votes = Bars(context)
        self.features = SmallTable("Features of the probe", most_rows=8, widest=7)
        self._legend = label("", "muted", wrap=True)
        self.neighbours = TableView("Neighbours", widest=10)
        self.neighbours.cells.term_headers, self.features.cells.term_headers = (0, 2, 3), EVERY_COLUMN
        self.votes.setToolTip(tip(explanation("Vote")))
        self.neighbours.selectionModel().selectionChanged.connect(self._compare)
        self.neighbours.activated.connect(lambda index: self._follow(index.row()))
        hint = "The probed values, then the neighbours. Double-click one to inspect it."
        self.neighbours.setToolTip(tip(hint))
        top = row(self.heading, action_button(context.set_icon(unpin, "close")), stretch=self.heading)
        options = row(self.leave_out, None, self.type_query)
        summary = top, self._typed, self.verdict, options, self.votes, self.remarks
        tables = self.neighbours, self.features, self._legend
        self.setLayout(column(*summary, *tables, margins=(8, 2, 8, 6), spacing=5))

    def refresh(self) -> None:
        study, view_state = self.context.study, self.context.document.view_state
        self.leave_out.setChecked(view_state.leave_out)
        typed = view_state.pinned if isinstance(view_state.pinned, Query) else None
        self._typed.setVisible(typed is not None)
        self.type_query.setVisible(not typed and len(study.features) <= MOST_TYPED_FEATURES)
        if typed:
            self.fields.show_query(typed)
            line = next(iter(self.fields.boxes.values())).sizeHint().height() + 3
            self._typed.setFixedHeight(line * min(len(study.features), MOST_FIELDS_IN_SIGHT))
        if view_state.pinned is not None:
            spec = CanvasSpec.of(study, view_state.row)
            self._probing.request(probe, spec, study.k, view_state.pinned, view_state.leave_out)
        theme = self.context.appearance.theme
        if (view_state.hidden, theme) != self._look:
            self._look = view_state.hidden, theme
            if self.probe:
                self._show(self.probe)

    def _start_typing(self) -> None:
        if found := self.probe:
            values = found.values if found.row else rounded(found.values, projection_of(found.spec))
            self.context.document.look(pinned=Query.of(found.spec.split, values))
            next(iter(self.fields.boxes.values())).setFocus(Qt.FocusReason.TabFocusReason)

    def _fail(self, message: str) -> None:
        self.probe = None
        self.heading.setText("Inspector")
        set_or_hide(self.remarks, message)
        for part in (self.verdict, self.leave_out, self._legend):
            part.hide()
        self.votes.show_bars([])
        self.features.show_numbers([])
        self.neighbours.show_numbers([])

    def _show(self, found: Probe) -> None:
        self.probe, why, theme = found, found.explanation, self.context.appearance.theme
        dataset, typed = found.spec.split.dataset, isinstance(self.context.document.view_state.pinned, Query)
        if found.row and found.actual is not None:
            kind = "Training row" if found.in_training else "Test row"
            target, actual = shortened(dataset.target), shortened(dataset.target_text(found.actual))
            self.heading.setText(f"{kind} {found.row.number:,}: {target} is {actual}")
        else:
            self.heading.setText("A typed query" if typed else "A place on the canvas")
        told = "vote" not in self.context.document.view_state.hidden_in("canvas")
        set_or_hide(self.verdict, f"Predicted: {shortened(found.prediction, 20)}" * told)
        self.verdict.setToolTip(tip(found.prediction))
        self.leave_out.setVisible(found.in_training)
        votes = [(name, why.votes[c], theme.class_colour(c)) for c, name in enumerate(dataset.classes)]
        self.votes.show_bars(votes * told)
        remarks = [f"The weighted mean of {len(why.rows):,} neighbours."] * (not dataset.classes) + found.ties
        if found.spec.shown_only:
            remarks.append("By the model of the shown features alone.")
        elif found.row and not (self.context.study.shows_everything or found.spec.slice_row):
            remarks.append("This uses all the row's features. The map is a slice, and may differ.")
        elif typed and not self.context.study.shows_everything:
            remarks.append("This uses all the typed values. The map is a slice, and may differ.")
        if len(found.neighbours) < len(why.rows):
            remarks.append(f"The nearest {len(found.neighbours):,} are listed.")
        set_or_hide(self.remarks, " ".join(remarks))
        self._list(found)
        self._compare()

    def _list(self, found: Probe) -> None:
        dataset, why = found.spec.split.dataset, found.explanation

        def text(line: int, at: int) -> str:
            if at >= 4:
                return _value_text(found, line, at - 4)
            if not line:
                return ("here", "" if found.actual is None else dataset.target_text(found.actual), "", "")[at]
            index = line - 1
            leading = (found.row_numbers[index], dataset.target_text(found.neighbours.y[index]))
            return cell_text((*leading, why.distance[index], why.weight[index])[at])

        names = ["row", dataset.target, "distance", "weight", *(feature.name for feature in found.columns)]
        numeric = [True, not dataset.classes, True, True, *(not each.categorical for each in found.columns)]
        self.neighbours.show_cells(names, numeric, len(found.neighbours) + 1, text)

    def _compare(self) -> None:
        if (found := self.probe) is None:
            return
        nearest_other = 1 + bool(found.in_training and found.row == RowRef(found.row_numbers[0]))
        selected = self.neighbours.selected_row() or nearest_other
        line, shares = min(selected, len(found.neighbours)), found.explanation.feature_shares
        order = np.arange(len(found.columns)) if shares is None else np.argsort(-shares, kind="stable")

        def text(place: int, at: int) -> str:
            feature = order[place]
            if at in (1, 2):
                return _value_text(found, line * (at - 1), feature)
            return f"{shares[feature]:.0%}" if at and shares is not None else found.columns[feature].name

        names = ["feature", "here", f"#{found.row_numbers[line - 1]}", *["share"] * (shares is not None)]
        self.features.show_cells(names, [False, True, True, True], len(order), text)
        set_or_hide(self._legend, "Share of the distance: the neighbours' mean." * (shares is not None))

    def _follow(self, line: int) -> None:
        if self.probe and line:
            ref = RowRef(int(self.probe.row_numbers[line - 1]))
            self.context.document.look(pinned=ref, row=ref)


def _value_text(found: Probe, line: int, feature: int) -> str:
    """Line 0 is the probe itself, and its neighbours follow."""
    value, column = (found.neighbours.x[line - 1] if line else found.query)[feature], found.columns[feature]
    if column.categorical or np.isnan(value):
        return column.text(value)
    return cell_text(value, 7 if found.spec.split.dataset.is_table and (line or found.row) else 4)
