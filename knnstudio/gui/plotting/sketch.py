"""What a figure draws with. A sketch only lists its marks; the plot then reuses the items it can."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from knnstudio.data.tables.wording import shortened
from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting import items
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.legend import Key
from knnstudio.gui.plotting.probe_items import Lens, Veil
from knnstudio.gui.theme import Theme, class_symbol, faded
from knnstudio.gui.widgets.basic import figure_text
from knnstudio.study.hidden import Hidden, class_id, id_of
from knnstudio.study.numbers import Numbers

Colour = QColor | str
DASHED, DOTTED = (4.0, 2.5), (0.1, 2.2)
RAMP_MARKER_LEVELS = 32


@dataclass(frozen=True)
class Figure:
    """A finished plot: how to draw it in any theme, and the numbers behind it."""

    draw: Callable[["Sketch"], None]
    numbers: Callable[[], Numbers]


@cache
def ramp() -> Array:
    """256 colours as 0xAARRGGBB, for numbers from low to high."""
    channels = pg.colormap.get("viridis").getLookupTable(0.05, 1.0, 256, alpha=False).astype(np.uint32)
    return 0xFF000000 | channels[:, 0] << 16 | channels[:, 1] << 8 | channels[:, 2]


def ramp_steps(values: Array, span: tuple[float, float], steps: int = 256) -> Array:
    low, high = span
    return np.clip((values - low) * (steps / ((high - low) or 1)), 0, steps - 1).astype(np.uint8)


class Sketch:
    """A display list: the marks, legend keys and texts of one figure.

    Set `x` and `y` first: marks are given in data units, and placed by those scales.
    A mark with a label gets a legend entry that hides it. Marks that hide together go in one `part`.
    """

    def __init__(self, theme: Theme, hidden: Hidden | None = None) -> None:
        self.theme, self.hidden = theme, hidden or Hidden()
        self.x, self.y = Scale(), Scale()
        self.title = self.caption = ""
        self.gridlines = True
        self.square = False
        self.keys: list[Key] = []
        self.marks: list[tuple[type[items.Layer], tuple[Any, ...]]] = []
        self._extents: list[Array] = []
        self._depth = 0

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """What is drawn within has this id. While it is hidden, its marks are dropped and its keys dimmed."""
        marks, extents, keys = len(self.marks), len(self._extents), len(self.keys)
        self._depth += 1
        yield
        self._depth -= 1
        hidden = name in self.hidden
        if hidden:
            del self.marks[marks:], self._extents[extents:]
        listed = [] if name in self.hidden.concealed else self.keys[keys:]
        self.keys[keys:] = [replace(key, ids=(name, *key.ids), dimmed=key.dimmed or hidden) for key in listed]

    def labelled(self, label: str) -> AbstractContextManager[None]:
        """A part whose id comes from a label, unless a part is open already."""
        return self.part(id_of(label)) if label and not self._depth else nullcontext()

    def pen(self, colour: Colour, width: float = 2.0, dashes: Sequence[float] = ()) -> QPen:
        pen = QPen(QColor(colour), width * self.theme.scale)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap if dashes == DOTTED else Qt.PenCapStyle.FlatCap)
        if dashes:
            pen.setDashPattern(list(dashes))
        return pen

    def line(self, x: Any, y: Any, pen: QPen, label: str = "", *, framed: bool = True) -> None:
        """`y` may be (lines, len(x)) for a fan of lines. Only `framed` marks widen the automatic range."""
        lifted = np.full((len(np.atleast_2d(y)), len(x) + 1), np.nan)
        lifted[:, :-1] = y
        with self.labelled(label):
            places = self._places(np.tile(np.append(x, np.nan), len(lifted)), lifted.ravel(), framed)
            if len(x) == 1:
                style = "o", pen.color(), None
                self.marks.append((items.Markers, (places, None, [style], 3 * pen.widthF())))
            self.strokes(places, pen, label)

    def strokes(self, vertices: Array, pen: QPen, label: str = "") -> None:
        """Lines through (m, 2) places, where NaN lifts the pen."""
        self._add(
            items.CachedStrokes if len(vertices) > 1500 else items.Strokes, (vertices, pen), Key(label, pen)
        )

    def band(self, x: Any, low: Any, high: Any, fill: Colour, label: str = "") -> None:
        with self.labelled(label):
            outline = self._places(np.append(x, x[::-1]), np.append(low, high[::-1]), True)
            self.areas(outline[None], fill, label)

    def bars(self, edges: Array, heights: Array, fill: Colour, label: str = "") -> None:
        self.band(edges.repeat(2)[1:-1], np.zeros(2 * len(heights)), heights.repeat(2), fill, label)

    def areas(self, shapes: Array, fill: Colour, label: str = "") -> None:
        self._add(items.Areas, (shapes, QColor(fill)), Key(label, fill=QColor(fill)))

    def level(self, y: float, pen: QPen, label: str = "", *, framed: bool = True) -> None:
        with self.labelled(label):
            self._rule(1, self._places([np.nan], [y], framed)[:, 1], pen, label)

    def upright(self, x: float, pen: QPen, label: str = "") -> None:
        self._rule(0, np.atleast_1d(self.x.place(x)), pen, label)

    def dots(
        self,
        points: Any,
        colour: Colour,
        label: str = "",
        *,
        size: float = 6,
        symbol: str = "o",
        hollow: bool = False,
    ) -> None:
        """`points` is (m, 2)."""
        x, y = np.reshape(points, (-1, 2)).T
        style = self.marker_style(symbol, QColor(colour), size, hollow)
        with self.labelled(label):
            content = self._places(x, y, True), None, [style], size * self.theme.scale
            self._add(items.Markers, content, Key(label, style[2], symbol, style[1]))

    def class_dots(
        self,
        places: Array,
        y: Array,
        classes: tuple[str, ...],
        size: float,
        *,
        hollow: bool = False,
        keyed: bool = True,
    ) -> None:
        colours = map(self.theme.class_colour, range(len(classes)))
        styles = [self.marker_style(class_symbol(c), each, size, hollow) for c, each in enumerate(colours)]
        if hidden := [c for c in range(len(classes)) if class_id(c) in self.hidden]:
            shown = ~np.isin(y, hidden)
            places, y = places[shown], y[shown]
        self.marks.append((items.Markers, (places, y, styles, size * self.theme.scale)))
        for index, (symbol, fill, pen) in enumerate(styles if keyed else ()):
            with self.part(class_id(index)):
                self.keys.append(Key(classes[index], pen if hollow else None, symbol, fill, term="Class"))

    def value_dots(
        self, places: Array, y: Array, span: tuple[float, float], size: float, symbol: str = "o"
    ) -> None:
        edge = QPen(faded("#000000", 0.7 if size >= 6 else 0.35), (0.9 if size >= 6 else 0.5) / size)
        colours = ramp()[4 :: 256 // RAMP_MARKER_LEVELS].tolist()
        styles = [(symbol, QColor.fromRgba(colour), edge) for colour in colours]
        kinds = ramp_steps(y, span, RAMP_MARKER_LEVELS).astype(int)
        self.marks.append((items.Markers, (places, kinds, styles, size * self.theme.scale)))

    def marker_style(self, symbol: str, colour: QColor, size: float, hollow: bool) -> items.MarkerStyle:
        """Pen widths are in units of the marker's size."""
        if hollow:
            return symbol, None, QPen(colour, (1.5 if size > 9 else 0.9) / size)
        return symbol, colour, QPen(QColor(self.theme.paper), 0.8 / size) if size >= 6 else None

    def image(self, colours: Array, left: float, right: float, bottom: float, top: float) -> None:
        """`colours` is (rows, columns) of 0xAARRGGBB, bottom row first."""
        self.marks.append((items.Raster, (colours, np.array([[left, bottom], [right, top]]))))

    def ramp_key(self, name: str, span: tuple[float, float]) -> None:
        colours = tuple(QColor.fromRgba(colour) for colour in ramp()[::51].tolist())
        low, high = map(figure_text, span)
        self.keys.append(Key(f"{shortened(name)}:  {low}", ramp=colours, until=high))

    def texts(self, x: Any, y: Any, texts: list[str], size: float) -> None:
        content = self._places(x, y, False), texts, QColor(self.theme.ink), self.theme.font(size)
        self.marks.append((items.Texts, content))

    def tag(self, x: float, y: float, text: str, *, lift: float = 0, accent: bool = False) -> None:
        """A label above a place; with NaN for y, at the top of the plot."""
        place, lift = self._places([x], [y], False)[0], lift * self.theme.scale
        self.marks.append((items.Tag, (place, (0.5, 0.0), lift, text, self._tag_style(accent))))

    def callout(
        self, place: Array, text: str, avoided: Array, outline: Array, gap: float, *, accent: bool
    ) -> None:
        """A label near a place, `gap` pixels from the `avoided` places, and off the outline if it can be."""
        content = place, avoided, outline, gap * self.theme.scale, text, self._tag_style(accent)
        self.marks.append((items.Callout, content))

    def cross(self, place: Array, colour: Colour, size: float) -> None:
        """A cross with a halo, which shows on any background."""
        halo = "+", QColor(self.theme.paper), QPen(QColor(self.theme.paper), 3 / size)
        styles: list[items.MarkerStyle] = [halo, ("+", QColor(colour), QPen(QColor(colour), 0.6 / size))]
        self.marks.append(
            (items.Markers, (np.array([place] * 2), np.arange(2), styles, size * self.theme.scale))
        )

    def veil(self, place: Array, radius: float) -> None:
        """Fade what has been drawn around a place."""
        self.marks.append((Veil, (place, radius * self.theme.scale, QColor(self.theme.paper))))

    @contextmanager
    def lens(self, place: Array, radius: float, colour: Colour) -> Iterator[None]:
        """The dots drawn within are also shown magnified, whenever they crowd around the place."""
        first, theme = len(self.marks), self.theme
        yield
        markers = tuple(content for kind, content in self.marks[first:] if kind is items.Markers)
        style = theme.font(10), self.pen(colour, 1.8), QColor(theme.paper)
        self.marks.append((Lens, (place, radius * theme.scale, markers, style)))

    def current(self, x: float, text: str) -> None:
        """Mark the current value of what the horizontal axis measures."""
        self.upright(x, self.pen(self.theme.accent, 1.8))
        self.tag(x, np.nan, text, accent=True)

    def message(self, text: str, *, centred: bool = True) -> None:
        """A sentence in place of the picture, or at its foot."""
        style = self.theme.font(13 if centred else 11), QColor(self.theme.ink), QColor(self.theme.notice)
        self.marks.append((items.Tag, (np.full(2, np.nan), (0.5, 0.45 if centred else 0.99), 0, text, style)))

    def spans(self) -> list[tuple[float, float]]:
        """The range of each axis in view coordinates: its scale's own, or else around the framed marks."""
        places = np.concatenate([np.empty((0, 2)), *self._extents])
        spans = []
        for scale, values in zip((self.x, self.y), places.T, strict=True):
            values = values[np.isfinite(values)]
            low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
            pad = 0.05 * (high - low) or 0.05 * abs(high) or 0.5
            own = (np.nan, np.nan) if scale.span is None else scale.place(np.array(scale.span, float))
            low, high = scale.bounded(*np.where(np.isnan(own), (low - pad, high + pad), own).tolist())
            spans.append((low, high if high > low else low + 1))
        return spans

    def _tag_style(self, accent: bool) -> items.TagStyle:
        theme = self.theme
        plate = QColor(theme.accent) if accent else theme.tint(theme.ink, 0.88)
        return theme.font(11, bold=accent), QColor(theme.on_accent if accent else theme.paper), plate

    def _places(self, x: Any, y: Any, framed: bool) -> Array:
        places = np.column_stack([self.x.place(np.asarray(x, float)), self.y.place(np.asarray(y, float))])
        if framed:
            self._extents.append(places)
        return places

    def _rule(self, axis: int, places: Array, pen: QPen, label: str) -> None:
        if np.isfinite(places).all():
            self._add(items.Rules, (axis, places, pen), Key(label, pen))

    def _add(self, kind: type[items.Layer], content: tuple[Any, ...], key: Key) -> None:
        with self.labelled(key.text):
            self.marks.append((kind, content))
            if key.text:
                self.keys.append(key)
