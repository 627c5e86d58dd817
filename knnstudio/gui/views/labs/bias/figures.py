"""The bias and variance lab's figures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnstudio.data.dataset import Dataset
from knnstudio.engine.arrays import Array
from knnstudio.gui.plotting.axis import Scale, count_scale
from knnstudio.gui.plotting.legend import Key
from knnstudio.gui.plotting.sketch import DASHED, DOTTED, Sketch, ramp_steps
from knnstudio.gui.theme import faded
from knnstudio.gui.views.labs.marks import from_zero
from knnstudio.labs.bias import BiasSettings, BiasView
from knnstudio.labs.bias.simulation import FAN_LINES, GridFits, PointPredictions, Tradeoff
from knnstudio.study.numbers import Numbers, padded

SHADES = 32


def draw_tradeoff(found: Tradeoff, k: int, classes: bool, sketch: Sketch) -> None:
    theme, ks = sketch.theme, found.ks
    sketch.title = "Noise + bias² + variance"
    sketch.x = count_scale(int(ks[-1]))
    # Bias may run off the top, or it would flatten the U.
    top = 1.1 * min(found.total.max(), max(1.5 * found.total[0], 0.2 * found.total.max()))
    if "sum" in sketch.hidden:
        top = min(top, 1.15 * max(found.noise, found.variance.max(), top / 10))
    sketch.y = Scale("Brier score" if classes else "Expected squared error", span=from_zero(top))
    sketch.line(ks, found.total, sketch.pen(theme.test, 2.6), "Sum")
    sketch.line(ks, found.bias_squared, sketch.pen(theme.bias, 2), "Bias²")
    sketch.line(ks, found.variance, sketch.pen(theme.variance, 2), "Variance")
    sketch.level(found.noise, sketch.pen(theme.ink, 1.4, DASHED), "Noise" if classes else "Noise σ²")
    sketch.line(
        ks, found.noise_over_k, sketch.pen(theme.ink, 2.2, DOTTED), "Noise / k" if classes else "σ²/k"
    )
    some = np.unique(np.searchsorted(ks, np.geomspace(1, ks[-1], 16).round()))
    sketch.dots(np.column_stack([ks, found.measured])[some], theme.test, "Test error", size=10, hollow=True)
    sketch.current(k, f"k = {k:,}")
    sketch.caption = _variance_caption(found, classes)


def _variance_caption(found: Tradeoff, classes: bool) -> str:
    if found.often_tied:
        return "Points that tie in distance are all averaged, so the variance can be below the dotted line."
    if not found.experiment.model.weights.is_uniform:
        return "Unequal weights average fewer points in effect, which adds variance to the dotted line."
    if classes:
        return "Misclassification doesn't split into parts. The Brier score does."
    return (
        "With x fixed, the variance is σ²/k."
        if found.experiment.fixed_x
        else "Random x adds variance to σ²/k."
    )


def tradeoff_numbers(found: Tradeoff, *_: object) -> Numbers:
    return [
        ("k", found.ks),
        ("noise", padded(found.noise, len(found.ks))),
        ("bias_squared", found.bias_squared),
        ("variance", found.variance),
        ("sum", found.total),
        ("test_error", found.measured),
        ("noise_over_k", found.noise_over_k),
    ]


@dataclass(frozen=True)
class Fits:
    """The figures of the fits at one k. `dataset` lends its names."""

    spread: GridFits
    dataset: Dataset
    settings: BiasSettings

    @cached_property
    def point(self) -> PointPredictions:
        return self.spread.point(self.settings.across, self.settings.up)

    @cached_property
    def _line(self) -> tuple[Array, slice]:
        """The x of the grid's row through x₀, and its cells."""
        grid, row = self.spread.grid, self.spread.cell(self.settings.across, self.settings.up)[0]
        cells = slice(row * grid.columns, (row + 1) * grid.columns)
        return grid.centres()[cells, 0], cells

    def _frame(self, sketch: Sketch, y: Scale | None = None) -> None:
        grid, features = self.spread.grid, self.dataset.features
        sketch.x = Scale(features[0].name, span=(grid.left, grid.right))
        sketch.y = y or Scale(features[1].name, span=(grid.bottom, grid.top))

    def draw_fan(self, sketch: Sketch) -> None:
        spread, theme, (x, cells) = self.spread, sketch.theme, self._line
        noise, fan = spread.experiment.recipe.noise, spread.fits[:FAN_LINES, cells, 0]
        reach = 2.8 * noise + 0.1 * np.ptp(spread.truth)
        self._frame(
            sketch, Scale(self.dataset.target, span=(spread.truth.min() - reach, spread.truth.max() + reach))
        )
        sketch.title = f"Fits to many training sets, k = {spread.k:,}"
        if spread.grid.rows > 1:
            sketch.caption = f"Along the line {self.dataset.features[1].name} = {self.point.place[1]:.2f}."
        else:
            first = np.column_stack([spread.first.x, spread.first.y])
            sketch.dots(first, faded(theme.muted, 0.45), "One set", size=4.5)
        with sketch.part("fits"):
            sketch.line(x, fan, sketch.pen(faded(theme.accent, 0.5 if theme.dark else 0.3), 1))
            sketch.keys.append(Key(f"{len(fan)} fits", sketch.pen(theme.accent, 1.2)))
        sketch.line(x, spread.mean[cells, 0], sketch.pen(theme.bias, 3), "Mean fit")
        sketch.line(x, spread.truth[cells, 0], sketch.pen(theme.ink, 2, DASHED), "Truth")
        if self.settings.view is BiasView.PLACES:
            sketch.current(self.point.place[0], f"x₀ = {self.point.place[0]:.2f}")

    def draw_boundaries(self, sketch: Sketch) -> None:
        spread, theme = self.spread, sketch.theme
        assert spread.boundaries
        fan, mean, bayes = spread.boundaries
        self._frame(sketch)
        sketch.title, sketch.gridlines = f"Boundaries from many training sets, k = {spread.k:,}", False
        sketch.class_dots(spread.first.x, spread.first.y, self.dataset.classes, 5.5)
        sketch.strokes(fan, sketch.pen(faded(theme.muted, 0.45), 1), "Single fits")
        sketch.strokes(mean, sketch.pen(theme.bias, 2.6), "Mean fit")
        sketch.strokes(bayes, sketch.pen(theme.ink, 2, DASHED), "Bayes")

    def draw_along_x(self, sketch: Sketch) -> None:
        spread, theme, x = self.spread, sketch.theme, self._line[0]
        top = max(spread.bias_squared.max(), spread.variance.max(), spread.noise_over_k or 0)
        self._frame(sketch, Scale("Squared error", span=from_zero(1.2 * top)))
        sketch.title = "Bias² and variance along x"
        sketch.line(x, spread.bias_squared, sketch.pen(theme.bias, 2), "Bias²")
        sketch.line(x, spread.variance, sketch.pen(theme.variance, 2), "Variance")
        sketch.level(spread.noise_over_k or 0, sketch.pen(theme.ink, 2.2, DOTTED), "σ²/k")
        sketch.upright(self.point.place[0], sketch.pen(theme.accent, 1.8))

    def draw_map(self, sketch: Sketch, kind: str) -> None:
        spread, theme, grid = self.spread, sketch.theme, self.spread.grid
        # A small bias or variance must look small, so each scale has a least top.
        floor = 0.5 * bool(self.dataset.classes)
        bias_top = max(spread.variance.max(), floor)
        # Each has a caption of one line, so that the maps are equally high.
        name, sketch.caption, values, least = {
            "bias": ("Bias²", "The mean fit's squared gap to the truth.", spread.bias_squared, bias_top),
            "variance": ("Variance", "The fits' scatter about their mean.", spread.variance, floor),
            "instability": ("Instability", "The share of fits that are outvoted.", spread.instability, 0.5),
        }[kind]
        assert values is not None
        self._frame(sketch)
        sketch.title, sketch.gridlines = f"{name}, k = {spread.k:,}", False
        top = from_zero(max(values.max(), least))[1]
        colour = theme.bias if kind == "bias" else theme.variance
        tints = [theme.tint(colour, strength) for strength in np.linspace(0, 0.85, SHADES)]
        colours = np.array([tint.rgba() for tint in tints], np.uint32)[ramp_steps(values, (0, top), SHADES)]
        with sketch.labelled(name):
            sketch.image(colours.reshape(grid.rows, -1), grid.left, grid.right, grid.bottom, grid.top)
            sketch.keys.append(Key(f"{name}:  0", ramp=(tints[0], tints[-1]), until=f"{top:.3g}"))
        if spread.boundaries:
            sketch.strokes(spread.boundaries[2], sketch.pen(theme.ink, 1.5, DASHED), "Bayes")
        sketch.dots(self.point.place, theme.accent, size=14, symbol="+")
        sketch.tag(self.point.place[0], self.point.place[1], "x₀", lift=20, accent=True)

    def draw_histogram(self, sketch: Sketch) -> None:
        point, theme, theory = self.point, sketch.theme, self.spread.noise_over_k
        dataset = self.dataset
        name = dataset.target if point.label is None else f"probability of {dataset.classes[point.label]}"
        sketch.title = "Predictions at x₀"
        sketch.x = Scale(f"Predicted {name}", span=(point.edges[0], point.edges[-1]))
        sketch.y = Scale("Training sets", span=(0, from_zero(1.15 * point.counts.max())[1]))
        sketch.bars(point.edges, point.counts, faded(theme.accent, 0.5), "Fits")
        sketch.upright(point.mean, sketch.pen(theme.bias, 3), "Mean")
        sketch.upright(point.truth, sketch.pen(theme.ink, 2, DASHED), "Truth")
        if theory:
            sketch.line(*point.normal_counts(theory), sketch.pen(theme.ink, 2.2, DOTTED), "Variance σ²/k")

    def histogram_numbers(self) -> Numbers:
        edges = self.point.edges
        return [("from", edges[:-1]), ("to", edges[1:]), ("training_sets", self.point.counts)]

    def fan_numbers(self) -> Numbers:
        spread, (x, cells) = self.spread, self._line
        return [
            (self.dataset.features[0].name, x),
            ("truth", spread.truth[cells, 0]),
            ("mean_fit", spread.mean[cells, 0]),
            *((f"fit_{index + 1}", fit) for index, fit in enumerate(spread.fits[:FAN_LINES, cells, 0])),
        ]

    def cell_numbers(self) -> Numbers:
        spread, names = self.spread, [feature.name for feature in self.dataset.features]
        responses = [f"_{name}" for name in self.dataset.classes[-spread.truth.shape[1] :]] or [""]
        return [
            *zip(names, spread.grid.centres().T, strict=False),
            *zip([f"truth{each}" for each in responses], spread.truth.T, strict=False),
            *zip([f"mean_fit{each}" for each in responses], spread.mean.T, strict=False),
            ("bias_squared", spread.bias_squared),
            ("variance", spread.variance),
            *([] if spread.instability is None else [("instability", spread.instability)]),
        ]
