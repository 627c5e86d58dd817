"""The tables of arithmetic."""

from collections.abc import Callable
from heapq import nlargest

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QStyledItemDelegate, QStyleOptionViewItem

from knnstudio.gui.theme import Theme
from knnstudio.gui.widgets.basic import column
from knnstudio.gui.widgets.table_view import Index, TableView
from knnstudio.labs.hand import Stage
from knnstudio.labs.hand.simulation import Working
from knnstudio.study.numbers import Numbers, labelled

MOST_TALLY_LINES, MEASURED_TEXTS, PADDING = 4, 8, 20
Colours = tuple[QColor, QColor | None]  # of the text, and behind it


class _Tinting(QStyledItemDelegate):
    """Paints a cell's background colour, which the style sheet would ignore."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if tint := index.data(Qt.ItemDataRole.BackgroundRole):
            painter.fillRect(option.rect, tint)
        super().paint(painter, option, index)


class _Sums(TableView):
    """A table in which the column of arithmetic wraps between its terms where it is short of room."""

    def __init__(self, name: str) -> None:
        self._columns: list[list[str]] = []
        self._wide = 0
        super().__init__(name, widest=18)
        self.setWordWrap(True)
        self.setItemDelegate(_Tinting(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)

    def show_texts(
        self, columns: list[tuple[str, list[str]]], wide: int, colours: Callable[[int], Colours]
    ) -> None:
        """The target comes before the column `wide`, and numbers after it. `colours` takes a line."""
        names, texts = [name for name, _ in columns], [each for _, each in columns]
        texts[wide] = list(map(_breaking_at_terms, texts[wide]))
        self._columns, self._wide = texts, wide
        roles = Qt.ItemDataRole.ForegroundRole, Qt.ItemDataRole.BackgroundRole
        self.cells.role = lambda line, _, role: colours(line)[roles.index(role)] if role in roles else None
        self.cells.term_headers = [at for at in range(len(names)) if at != wide - 1]
        numeric = [at > wide for at in range(len(names))]
        self.show_cells(names, numeric, len(texts[0]), lambda line, at: texts[at][line])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit(afresh=False)

    def _fit(self, *, afresh: bool) -> None:
        """No number is ever cut short: at worst, the table scrolls sideways."""
        super()._fit(afresh=afresh)
        if not self._columns:
            return
        metrics, wide = self.fontMetrics(), self._wide

        def width(texts: list[str]) -> int:
            return max(map(metrics.horizontalAdvance, nlargest(MEASURED_TEXTS, texts, len))) + PADDING

        for at in range(wide, len(self._columns)):
            self.setColumnWidth(at, max(self.columnWidth(at), width(self._columns[at])))
        texts, room = self._columns[wide], self.columnWidth(wide)
        overflow = max(self.horizontalHeader().length() - self.viewport().width(), 0)
        room = max(room - overflow, width(" ".join(texts).split(" ")))
        self.setColumnWidth(wide, room)
        longest, wrap = nlargest(MEASURED_TEXTS, texts, len), Qt.TextFlag.TextWordWrap
        needed = max(
            metrics.boundingRect(0, 0, room - PADDING + 2, 0, wrap, text).height() for text in longest
        )
        self.verticalHeader().setDefaultSectionSize(needed + 7)


def _breaking_at_terms(text: str) -> str:
    """The same text, which can wrap only before a plus or an equals sign, or after a comma."""
    joined = text.replace(" ", "\u00a0").replace("\u00a0+", " +").replace("\u00a0=", " =")
    return joined.replace(",\u00a0", ", ")


class Worksheet(QFrame):
    """A line for every training row and, at the last stage, the vote or the mean below them."""

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.tally = _Sums("Distances"), _Sums("Vote or mean")
        self.setLayout(column(self.rows, self.tally, margins=(0, 4, 8, 2), stretch=self.rows))

    def show_working(self, working: Working, stage: Stage, theme: Theme) -> None:
        order = working.order if stage.reaches(Stage.SORT) else range(len(working.order))
        columns = [(name, [texts[row] for row in order]) for name, texts in row_texts(working, stage)]
        plain, faint = (QColor(theme.ink), None), (QColor(theme.muted), None)
        marked = QColor(theme.ink), theme.tint(theme.accent, 0.16)

        def colours(line: int) -> Colours:
            if not stage.reaches(Stage.NEAREST):
                return plain
            return marked if working.membership[order[line]] else faint

        self.rows.show_texts(columns, 2 + stage.reaches(Stage.SORT), colours)
        self.tally.setVisible(stage is Stage.VOTE)
        if stage is Stage.VOTE:
            result = 0 if working.scene.classes else 1
            self.tally.show_texts(tally_texts(working), 1, lambda line: marked if line == result else plain)
            self._fit_tally()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._fit_tally()

    def _fit_tally(self) -> None:
        lines = (
            min(self.tally.cells.rows, MOST_TALLY_LINES) * self.tally.verticalHeader().defaultSectionSize()
        )
        self.tally.setFixedHeight(min(lines, self.height() // 3) + self.tally.horizontalHeader().height() + 4)


def row_texts(working: Working, stage: Stage) -> list[tuple[str, list[str]]]:
    """The columns that have been filled in by this stage, in the training rows' order."""
    split, rows = working.scene.spec.split, range(len(working.order))
    columns = [
        ("row", [str(number) for number in working.scene.training.number]),
        (split.dataset.target, [working.target_text(row) for row in rows]),
    ]
    if stage is Stage.QUERY:
        return [*columns, ("features", list(working.values))]
    columns.append(("query to row", list(working.arithmetic)))
    columns.append(("distance", [f"= {text}" for text in working.distance_texts]))
    if stage.reaches(Stage.SORT):
        columns.insert(0, ("rank", [str(rank) for rank in working.rank]))
    if stage.reaches(Stage.NEAREST):
        columns.append(("weight", list(working.weight_texts)))
    return columns


def tally_texts(working: Working) -> list[tuple[str, list[str]]]:
    target = working.scene.spec.split.dataset.target
    names = (target, "votes", "share of the vote") if working.scene.classes else (target, "arithmetic")
    return [(name, [line[at] for line in working.tally]) for at, name in enumerate(names)]


def working_numbers(working: Working) -> Numbers:
    """Every row, nearest first."""
    training, order = working.scene.training, working.order
    return [
        ("rank", working.rank[order]),
        ("row", training.number[order]),
        ("target", labelled(training.y[order], working.scene.classes)),
        ("arithmetic", [working.arithmetic[row] for row in order]),
        ("distance", working.distance[order]),
        ("weight", working.weight[order]),
    ]
