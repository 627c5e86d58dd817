import numpy as np
import pytest

from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.plotting.sketch import Figure
from knnstudio.gui.theme import LIGHT
from knnstudio.gui.widgets.basic import figure_text


@pytest.fixture
def plot(qapp):
    plot = Plot("test", LIGHT)
    plot.resize(400, 300)
    plot.show()
    yield plot
    plot.dispose()


@pytest.mark.parametrize("values", [np.full(3, np.nan), np.empty(0), np.full(3, -1.0)])
def test_marks_with_nothing_to_place_draw_nothing(plot, values):
    def scales(sketch):
        sketch.x = sketch.y = Scale(log=True, span=(1, 10))

    def marks(sketch):
        scales(sketch)
        sketch.band(values, values, values, "red")
        sketch.line(values, values, sketch.pen("red"))
        sketch.dots(np.column_stack([values, values]), "red")

    pictures = []
    for draw in (scales, marks):
        plot.show_figure(Figure(draw, list))
        pictures.append(plot.grab().toImage())
    assert pictures[0] == pictures[1]


@pytest.mark.parametrize("span", [(0, 3e-12), (1e9, 1e9 + 1), (-4e4, 9e6), (0, 1e100)])
def test_ticks_are_told_apart_at_any_scale(plot, span):
    plot.show_figure(Figure(lambda sketch: setattr(sketch, "y", Scale(span=span)), list))
    plot.grab()
    axis = plot.axes[1]
    labels = axis.tickStrings(axis.ticks_between(*span, 250))
    assert len(set(labels)) == len(labels) >= 2
    assert axis.width() > max(map(plot.fontMetrics().horizontalAdvance, labels)) * 0.8


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0.000"),
        (0.2251, "0.225"),
        (38.354, "38.35"),
        (109.24, "109.2"),
        (12345.6, "12,346"),
        (2.5e7, "2.5e7"),
    ],
)
def test_results_keep_a_like_number_of_digits(value, text):
    assert figure_text(value) == text
