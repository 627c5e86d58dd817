"""The cross-validation lab."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QColor

from knnstudio.engine.arrays import Array
from knnstudio.engine.validation.scores import Score
from knnstudio.engine.validation.splits import MAX_REPEATS, Scheme
from knnstudio.gui.context import AppContext
from knnstudio.gui.panels.validation import in_folds
from knnstudio.gui.plotting.axis import Scale, count_scale, error_scale
from knnstudio.gui.plotting.dragging import Pointing
from knnstudio.gui.plotting.legend import Key
from knnstudio.gui.plotting.sketch import DASHED, Sketch
from knnstudio.gui.theme import faded
from knnstudio.gui.views.canvas.figure import CanvasFigure
from knnstudio.gui.views.labs.lab import LabContent, LabPage
from knnstudio.gui.views.labs.marks import figure, from_zero
from knnstudio.gui.widgets.basic import figure_text
from knnstudio.gui.widgets.forms import NumberBox, options_of
from knnstudio.labs.folds import FoldsView, simulation
from knnstudio.labs.folds.simulation import MOST_SHUFFLED_ROWS, SchemeCurves, ShuffleResults
from knnstudio.labs.folds.splits import SplitErrors, SplitFit
from knnstudio.manual.glossary import explanation
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.hidden import class_id
from knnstudio.study.numbers import Numbers, labelled, padded
from knnstudio.study.study import Overlay, Study
from knnstudio.study.view_state import axes_key

# Up to this many splits are drawn as separate bars, and this many held-out rows large.
FEW = 60
BAR_HEIGHT = 8


class FoldsPage(LabPage):
    """The splits of a cross-validation, and its curves under other shuffles."""

    key, lab, work = "folds", simulation, "Cross-validating"
    seed_path, reseed_text = "splitting.seed", "Shuffle"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.add_views(FoldsView)
        schemes = options_of(scheme for scheme in Scheme if scheme is not Scheme.NONE)
        self.add_choice("By", "splitting.scheme", schemes, explanation("Scheme"))
        self.control().number("Folds", "splitting.folds", (2, 1000), explanation("Folds"), in_folds)
        self.control().number(
            "Repeats", "splitting.repeats", (1, MAX_REPEATS), explanation("Repeats"), in_folds
        )
        self._split = NumberBox(lambda split: self._choose(split, "split by key"), 1, 1_000_000)
        self._split.setWrapping(True)
        self.control().add("labs.folds.split", "Split", self._split, "The split to show.", _shows_splits)
        hint = "How many times the rows are shuffled."
        self.add_number("Shuffles", "shuffles", hint, lambda study: not _shows_splits(study), step=10)
        self.named("diagram").pointer = Pointing(self.named("diagram"), self._point_at)

    @property
    def uses_k(self) -> bool:
        return _shows_splits(self.context.study)

    def subject(self, study: Study) -> Hashable:
        return axes_key(study)

    def content(self, study: Study) -> LabContent:
        if _shows_splits(study):
            split = self.result("split")
            if split:
                with QSignalBlocker(self._split):
                    self._split.setMaximum(split.diagram.split_count)
            self._split.show_value(study.labs.folds.split)
            figures = {
                "canvas": figure(_draw_canvas, SplitFit.held_numbers, split),
                "diagram": figure(_draw_diagram, _diagram_numbers, split),
                "errors": figure(_draw_errors, _error_numbers, split and self.result("errors"), split),
            }
            return LabContent(figures, _split_sentence(split) if split else "")
        found, setup = self.result("shuffles"), ValidationSetup.of(study)
        scheme = found and found.under(setup.split.splitting)
        errors = error_scale(setup.error_name, bool(study.dataset.classes))
        figures = {
            "curves": figure(partial(_draw_curves, errors), _curve_numbers, found, scheme),
            "chosen_k": figure(_draw_choices, _choice_numbers, found),
            "movement": figure(_draw_movement, _movement_numbers, found),
        }
        told = found and "chosen_k" not in self.named("curves").hidden
        return LabContent(figures, _shuffles_sentence(found, study) if told else "")

    def _choose(self, split: int, gesture: Hashable) -> None:
        self.context.document.set("labs.folds.split", split, "Show another split", gesture)

    def _point_at(self, _: float, up: float, gesture: Hashable) -> None:
        splits = self.result("split").diagram.splits
        self._choose(int(splits[min(int((1 - up) * len(splits)), len(splits) - 1)]) + 1, gesture)


def _shows_splits(study: Study) -> bool:
    return study.labs.folds.view is FoldsView.SPLITS


def _split_sentence(split: SplitFit) -> str:
    diagram, scored = split.diagram, len(split.actual)
    some = "them" if scored == split.held_count else f"{scored:,} of them"
    error = "error" if diagram.sample.classes else "mean squared error"
    return (
        f"Split {split.index + 1:,} of {diagram.split_count:,} trains on "
        f"{diagram.row_count - split.held_count:,} rows and holds out {split.held_count:,}. "
        f"Its {error} on {some} is {figure_text(split.error)}. Click the diagram to see another split."
    )


def _draw_diagram(split: SplitFit, sketch: Sketch) -> None:
    diagram, theme, classes = split.diagram, sketch.theme, split.diagram.sample.classes
    count, width = diagram.held.shape
    sketch.title, sketch.gridlines = "The rows that each split holds out", False
    # The first split is at the top.
    names = tuple(f"{each + 1:,}" for each in diagram.splits[::-1].tolist())
    sketch.x = Scale("Training rows", span=(0, width))
    sketch.y = Scale("Split", names=names, span=(-0.5, count - 0.5))
    hues = [theme.class_colour(c) for c in range(len(classes))] or [QColor(theme.cv)]
    palette = np.array(
        [[theme.tint(hue, strength).rgba() for hue in hues] for strength in (0.2, 1)], np.uint32
    )
    blank = QColor(theme.paper).rgba()
    palette[[name in sketch.hidden for name in ("trains", "held_out")]] = blank
    palette[:, [class_id(c) in sketch.hidden for c in range(len(hues))]] = blank
    colours = palette[diagram.held[::-1].astype(int), diagram.sample.y if classes else 0]
    if count <= FEW:
        colours = colours.repeat(BAR_HEIGHT, axis=0)
        colours[::BAR_HEIGHT] = colours[BAR_HEIGHT - 1 :: BAR_HEIGHT] = blank
    sketch.image(colours, 0, width, -0.5, count - 0.5)
    keys = {
        "held_out": Key("Strong: held out", fill=hues[0]),
        "trains": Key("Pale: trains", fill=theme.tint(hues[0], 0.2)),
        **{class_id(c): Key(name, fill=hues[c], term="Class") for c, name in enumerate(classes)},
    }
    for name, key in keys.items():
        with sketch.part(name):
            sketch.keys.append(key)
    level, half = float(diagram.splits[-1] - split.index), max(0.47, count / 150)
    corners = np.array([[0, -1], [width, -1], [width, 1], [0, 1], [0, -1]]) * (1, half) + (0, level)
    sketch.strokes(corners, sketch.pen(theme.ink, 1.8))
    some = f"{width} of {diagram.row_count:,} rows" if width < diagram.row_count else "Rows"
    sketch.caption = f"{some}, in the order first held out."


def _diagram_numbers(split: SplitFit) -> Numbers:
    diagram = split.diagram
    return [
        ("row", split.diagram_numbers),
        ("target", labelled(diagram.sample.y, diagram.sample.classes)),
        *((f"held_out_{n + 1}", diagram.held[at].astype(int)) for at, n in enumerate(diagram.splits)),
    ]


def _draw_canvas(split: SplitFit, sketch: Sketch) -> None:
    theme, grid, classes = sketch.theme, split.grid, split.diagram.sample.classes
    title = f"The fit of split {split.index + 1:,}, k = {split.picture.k:,}"
    overlays = frozenset({Overlay.BOUNDARY} if classes and split.picture.map else ())
    CanvasFigure(replace(split.picture, problem=""), overlays, title=title, compact=True).draw(sketch)
    sketch.square = False
    sketch.x = replace(sketch.x, span=(grid.left, grid.right))
    sketch.y = replace(sketch.y, span=(grid.bottom, grid.top))
    size = 12 if len(split.actual) <= FEW else 7
    sketch.dots(split.places, theme.ink, "Held out", size=size + 6, hollow=True)
    if classes:
        wrong = split.places[split.actual != split.predicted]
        sketch.dots(wrong, theme.wrong, "Misclassified", size=size + 9)
    with sketch.part("held_out"):
        if classes:
            sketch.class_dots(split.places, split.actual, classes, size, keyed=False)
        else:
            sketch.dots(split.places, theme.ink, size=size / 2)
    if split.picture.problem:
        sketch.caption = f"There is no map under the {split.picture.scene.spec.model.metric.label} distance."


def _draw_errors(found: SplitErrors, split: SplitFit, sketch: Sketch) -> None:
    theme, classes, page = sketch.theme, bool(split.diagram.sample.classes), split.diagram.splits
    shown = np.isin(found.splits, page)
    x, errors, mean = found.splits[shown] - page[0], found.errors[shown], found.errors.mean()
    sketch.title = f"Each split's error, k = {found.k:,}"
    sketch.x = Scale("Split", names=tuple(f"{n + 1:,}" for n in page.tolist()), span=(-0.6, len(page) - 0.4))
    sketch.y = error_scale("Error" if classes else "MSE", classes, from_zero(1.15 * errors.max(initial=mean)))
    bars = np.stack([x[:, None] + [-0.4, -0.4, 0.4, 0.4], errors[:, None] * [0, 1, 1, 0]], axis=-1)
    with sketch.labelled(name := "On its held-out rows"):
        sketch.areas(bars, faded(theme.cv, 0.3), name)
        sketch.areas(bars[found.splits[shown] == split.index], faded(theme.cv, 0.6))
    name = "Mean: the CV error" if found.setup.score is Score.ERROR else "Mean, not balanced"
    with sketch.part("cv"):
        sketch.level(mean, sketch.pen(theme.cv, 2.4), name)
    sketch.caption = "Scored on a sample." * found.sampled


def _error_numbers(found: SplitErrors, _: SplitFit) -> Numbers:
    return [("split", found.splits + 1), ("error", found.errors)]


def _shuffles_sentence(found: ShuffleResults, study: Study) -> str:
    def choices(each: SchemeCurves) -> str:
        low, high = each.chosen.min(), each.chosen.max()
        return f"{each.name.lower()}: {low}" + f" to {high}" * bool(high > low)

    text = f"The k that is chosen over {len(found.schemes[0].chosen)} shuffles of the same rows. "
    text += "; ".join(map(choices, found.schemes)).capitalize() + "."
    if study.splitting.in_order:
        return f"{text} Blocks in order are never shuffled."
    sampled = found.rows >= 0.9 * MOST_SHUFFLED_ROWS and len(study.dataset) > MOST_SHUFFLED_ROWS
    return text + f" The lab uses {found.rows:,} of the rows." * sampled


def _draw_curves(errors: Scale, found: ShuffleResults, scheme: SchemeCurves, sketch: Sketch) -> None:
    theme, ks, count = sketch.theme, scheme.ks, len(scheme.curves)
    colour = theme.class_colour(found.schemes.index(scheme))
    sketch.title = f"CV curves: {scheme.name.lower()}"
    sketch.x, sketch.y = count_scale(int(ks[-1])), errors
    sketch.line(ks, scheme.curves, sketch.pen(faded(colour, 0.45 if count > 1 else 1), 1.2), "One shuffle")
    if count > 1:
        sketch.line(ks, scheme.mean, sketch.pen(theme.ink, 1.8, DASHED), "Mean")
    least = np.column_stack([scheme.chosen, scheme.curves.min(axis=1)])
    sketch.dots(least, theme.ink, "Chosen k", size=8)
    if scheme.splitting.scheme is Scheme.LEAVE_ONE_OUT:
        sketch.caption = "Leaving one out involves no shuffle, so there is only one curve."


def _curve_numbers(_: ShuffleResults, scheme: SchemeCurves) -> Numbers:
    return [("k", scheme.ks), *((f"shuffle_{index + 1}", each) for index, each in enumerate(scheme.curves))]


def _draw_choices(found: ShuffleResults, sketch: Sketch) -> None:
    count = len(found.schemes)
    sketch.title = "The k that each shuffle chooses"
    sketch.x = count_scale(max(len(each.ks) for each in found.schemes), "Chosen k")
    sketch.y = Scale("Scheme, by colour", span=(-0.6, count - 0.4), names=("",) * count)
    for index, each in enumerate(found.schemes):
        # Spread a little, so that equal choices don't hide each other.
        levels = count - 1 - index + np.linspace(0.3, -0.3, len(each.chosen) + 2)[1:-1]
        sketch.dots(
            np.column_stack([each.chosen, levels]), sketch.theme.class_colour(index), each.name, size=8
        )


def _choice_numbers(found: ShuffleResults) -> Numbers:
    return _by_scheme("shuffle", {each.name: each.chosen for each in found.schemes})


def _draw_movement(found: ShuffleResults, sketch: Sketch) -> None:
    sketch.title = "How far the curve moves"
    sketch.x = count_scale(max(len(each.ks) for each in found.schemes))
    sketch.y = Scale("SD over shuffles", span=from_zero(max(each.sd.max() for each in found.schemes)))
    for index, each in enumerate(found.schemes):
        sketch.line(each.ks, each.sd, sketch.pen(sketch.theme.class_colour(index), 2), each.name)


def _movement_numbers(found: ShuffleResults) -> Numbers:
    return _by_scheme("k", {each.name: each.sd for each in found.schemes})


def _by_scheme(counter: str, columns: dict[str, Array]) -> Numbers:
    count = max(map(len, columns.values()))
    return [(counter, np.arange(count) + 1), *((name, padded(each, count)) for name, each in columns.items())]
