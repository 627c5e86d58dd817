"""A graphics view whose legend can be clicked."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QCursor, QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from knnstudio.gui.plotting.legend import Key, Legend
from knnstudio.gui.theme import Theme
from knnstudio.gui.widgets.basic import tip
from knnstudio.manual.glossary import explanation

PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick
STRIP_MARGIN = 12


class LegendView(pg.GraphicsView):
    """A view with a `legend`, which a subclass places.

    `key_clicked` carries an entry's ids, and whether Shift asks for it to leave the legend as well.
    """

    key_clicked = Signal(object, bool)

    def __init__(self, theme: Theme) -> None:
        self.legend = Legend()
        self.topic = ""  # where the glossary looks for a label that has several meanings
        self._usual_cursor: QCursor | None = None
        super().__init__(background=theme.paper)

    def hint_at(self, position: QPointF) -> str:
        key = self.legend.key_at(position - self.legend.scenePos())
        click = f"Click to {'show' if key.dimmed else 'hide'} it." if key and key.ids else ""
        return f"{self.meaning_of(key)} {click}".strip() if key else ""

    def meaning_of(self, key: Key) -> str:
        return explanation(key.term or key.text, self.topic)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (hint := self.hint_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tip(hint), self)
            return True
        if isinstance(event, QMouseEvent):
            key = self._key_at(event.position())
            self._show_hand(key is not None)
            if key and event.type() in PRESSES and event.button() == Qt.MouseButton.LeftButton:
                self.key_clicked.emit(key.ids, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
                return True
        return bool(super().viewportEvent(event))

    def _key_at(self, position: QPointF) -> Key | None:
        key = self.legend.key_at(position - self.legend.scenePos())
        return key if key and key.ids else None

    def _show_hand(self, shown: bool) -> None:
        if shown and self._usual_cursor is None:
            self._usual_cursor = self.viewport().cursor()
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        elif not shown and self._usual_cursor is not None:
            self.viewport().setCursor(self._usual_cursor)
            self._usual_cursor = None


class LegendStrip(LegendView):
    """A legend alone, for plots that share it."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.addItem(self.legend)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_keys(self, keys: list[Key], theme: Theme, width: int) -> None:
        """Centred within the width."""
        self.setBackground(theme.paper)
        self.legend.set_keys(keys, theme)
        self.legend.fit(width - 2 * STRIP_MARGIN)
        height = round(self.legend.minimumHeight())
        self.legend.setGeometry((width - self.legend.used_width) // 2, 0, self.legend.used_width, height)
        self.resize(width, height)
