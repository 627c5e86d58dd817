"""The lab on the curse of dimensionality."""

from collections.abc import Hashable

import numpy as np

from knnstudio.data.tables.wording import counted
from knnstudio.engine.arrays import Array
from knnstudio.gui.context import AppContext
from knnstudio.gui.panels.model import DISTANCE, FEATURES, VOTES
from knnstudio.gui.plotting.axis import Scale, count_scale
from knnstudio.gui.plotting.dragging import Dragging
from knnstudio.gui.plotting.sketch import DASHED, Sketch
from knnstudio.gui.theme import class_symbol, faded
from knnstudio.gui.views.labs import marks
from knnstudio.gui.views.labs.curse import cube, manifold
from knnstudio.gui.views.labs.curse.cube import percent
from knnstudio.gui.views.labs.lab import LabContent, LabPage, generator_of
from knnstudio.gui.views.labs.slider import add_slider
from knnstudio.gui.widgets.basic import figure_text
from knnstudio.gui.widgets.forms import When
from knnstudio.labs.curse import CurseView, simulation
from knnstudio.labs.curse.simulation import IRRELEVANT, MANIFOLD, Concentration, CubeEdges, edge_formula
from knnstudio.labs.monte_carlo import ErrorCurves, round_numbers
from knnstudio.study.numbers import Numbers, padded
from knnstudio.study.study import Study

P_TITLE = "p (dimensions)"
EDGE = Scale("Edge (the range is 1)", span=(-0.02, 1.08))
SHOWN_PS = (1, 2, 10, 100, 1000)
OTHER_SHARES = (0.1, 0.001)
TURN_RATE = 100  # degrees for a drag as long as the box's edge
SIMULATED_SHARES = np.array([0.001, 0.01, 0.05, *np.linspace(0.1, 1, 10)])
SHARE_NOTCHES = np.array([1, 2, 5, 10, 20, 30, 50, 70, 100, 150, *range(200, 1001, 100)]) / 1000


class CursePage(LabPage):
    """Neighbourhoods, distances and test errors as dimensions are added."""

    key, lab, work = "curse", simulation, "Adding dimensions"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._grip: tuple[Hashable, float] = None, 0.0
        self.add_views(CurseView)
        curves = _showing(CurseView.EDGES, CurseView.DISTANCES, CurseView.ERRORS)
        self.add_number("Largest p", "largest_p", "Where the curves end.", curves, step=100)
        self.add_number("Repeats", "repeats", "The number of simulations to average.", curves, step=4)
        hint = "The share r of the data that a neighbourhood holds."
        self.add_number("Share", "share", hint, _showing(CurseView.EDGES), step=0.01, decimals=3)
        slider = "Share", "labs.curse.share", SHARE_NOTCHES, lambda share: f"r = {percent(share)}", hint
        add_slider(context, self.control(), *slider, _showing(CurseView.CUBE))
        ps = round_numbers(*map(int, context.study.labs.curse.limits("p")))
        slider = (
            "Features in all",
            "labs.curse.p",
            ps,
            "p = {:,}".format,
            "The real and the added features together.",
        )
        add_slider(context, self.control(), *slider, _showing(CurseView.MANIFOLD))
        self.named("edge_by_share").pointer = Dragging(self.named("edge_by_share"), self._drag_share)
        for name in ("noise_points", "manifold_points"):
            self.named(name).pointer = Dragging(self.named(name), self._turn)

    @property
    def uses_k(self) -> bool:
        return self.context.study.labs.curse.view in simulation.MODEL_VIEWS

    @property
    def unused_controls(self) -> tuple[str, ...]:
        unused = {CurseView.DISTANCES: FEATURES + VOTES, CurseView.MANIFOLD: VOTES, CurseView.ERRORS: ()}
        return unused.get(self.context.study.labs.curse.view, DISTANCE + FEATURES + VOTES)

    def subject(self, study: Study) -> Hashable:
        return generator_of(study), study.labs.curse.largest_p

    def content(self, study: Study) -> LabContent:
        own = study.labs.curse
        if own.view is CurseView.CUBE:
            drawn = marks.figure(cube.draw, cube.numbers, self.result("cube"), own.share)
            return LabContent({"cube": drawn}, cube.sentence(own.share))
        if own.view is CurseView.MANIFOLD:
            noise, sheet = self.result("clouds") or (None, None)
            figures = {
                "noise_points": marks.figure(manifold.draw, manifold.numbers, noise, own.turn),
                "manifold_points": marks.figure(manifold.draw, manifold.numbers, sheet, own.turn),
            }
            return LabContent(figures, manifold.sentence(noise, sheet) if noise and sheet else "")
        if own.view is CurseView.EDGES:
            edges = self.result("edges")
            figures = {
                "edge_by_p": marks.figure(_draw_by_p, _by_p_numbers, edges, own.share),
                "edge_by_share": marks.figure(_draw_by_share, _by_share_numbers, edges, own.share),
            }
            return LabContent(figures, _edge_sentence(edges, own.share) if edges else "")
        if own.view is CurseView.DISTANCES:
            found = self.result("distances")
            figures = {
                "distances": marks.figure(_draw_densities, _density_numbers, found),
                "contrast": marks.figure(_draw_contrast, _contrast_numbers, found),
            }
            return LabContent(figures, _distance_sentence(found) if found else "")
        knn, linear = self.result("knn"), self.result("linear")
        figures = {
            "irrelevant": marks.figure(_draw_irrelevant, _error_numbers, knn, linear),
            "manifold": marks.figure(_draw_manifold, _error_numbers, knn, linear),
        }
        return LabContent(figures, _error_sentence(knn) if knn else "")

    def _drag_share(self, share: float, gesture: Hashable) -> None:
        low, high = self.context.study.labs.curse.limits("share")
        self.context.document.set(
            "labs.curse.share", min(max(round(share, 3), low), high), "Change share", gesture
        )

    def _turn(self, across: float, gesture: Hashable) -> None:
        """By as far as the pointer has gone since the drag began."""
        if gesture is not self._grip[0]:
            self._grip = gesture, self.context.study.labs.curse.turn - TURN_RATE * across
        turn = (self._grip[1] + TURN_RATE * across + 180) % 360 - 180
        self.context.document.set("labs.curse.turn", turn, "Turn the points", gesture)


def _showing(*views: CurseView) -> When:
    return lambda study: study.labs.curse.view in views


def _shown(ps: Array) -> list[tuple[int, int]]:
    """The index and value of a few p."""
    return [(index, p) for index, p in enumerate(ps.tolist()) if p in SHOWN_PS]


def _edge_sentence(edges: CubeEdges, share: float) -> str:
    simulated, some = edges.holding(share), _shown(edges.ps)[1:4]
    return (
        f"To hold {percent(share)} of uniform data, a cube needs an edge of "
        + ", ".join(f"{edge_formula(share, p):.3f} at p = {p}" for _, p in some)
        + ". Simulated: "
        + ", ".join(f"{simulated[index]:.3f}" for index, _ in some)
        + "."
    )


def _shares(share: float) -> list[float]:
    return sorted({share, *OTHER_SHARES}, reverse=True)


def _draw_by_p(edges: CubeEdges, share: float, sketch: Sketch) -> None:
    theme, ps = sketch.theme, np.geomspace(1, edges.ps[-1], 120)
    sketch.title = "A neighbourhood's edge against p"
    sketch.caption = f"Lines: the p-th root of r. Markers: {simulation.CUBE_POINTS:,} simulated points."
    sketch.x, sketch.y = count_scale(int(edges.ps[-1]), P_TITLE), EDGE
    for each in _shares(share):
        colour, symbol = (
            (theme.accent, "o") if each == share else (theme.train, "sd"[OTHER_SHARES.index(each)])
        )
        simulated = np.column_stack([edges.ps, edges.holding(each)])
        with sketch.labelled(name := f"r = {percent(each)}"):
            sketch.line(ps, edge_formula(each, ps), sketch.pen(colour, 2.6 if each == share else 1.3))
            sketch.dots(simulated, colour, name, size=9, symbol=symbol)


def _by_p_numbers(edges: CubeEdges, share: float) -> Numbers:
    numbers: Numbers = [("p", edges.ps)]
    for each in _shares(share):
        formula, simulated = edge_formula(each, edges.ps), edges.holding(each)
        numbers += [(f"formula_{each:g}", formula), (f"simulated_{each:g}", simulated)]
    return numbers


def _draw_by_share(edges: CubeEdges, share: float, sketch: Sketch) -> None:
    shares, simulated = np.linspace(0, 1, 120) ** 4, edges.holding(SIMULATED_SHARES)
    sketch.title, sketch.caption = "The edge against the share of the data", "Drag to change the share."
    sketch.x, sketch.y = Scale("r (share of the data in the cube)", span=(-0.03, 1.03)), EDGE
    for rank, (index, p) in enumerate(_shown(edges.ps)[:4]):
        colour = sketch.theme.class_colour(rank)
        points = np.column_stack([SIMULATED_SHARES, simulated[index]])
        with sketch.labelled(name := f"p = {p}"):
            sketch.line(shares, edge_formula(shares, p), sketch.pen(colour, 2))
            sketch.dots(points, colour, name, size=8, symbol=class_symbol(rank))
    sketch.current(share, f"r = {percent(share)}")


def _by_share_numbers(edges: CubeEdges, _: float) -> Numbers:
    numbers: Numbers = [("share", SIMULATED_SHARES)]
    for index, p in _shown(edges.ps):
        simulated = edges.holding(SIMULATED_SHARES)[index]
        numbers += [(f"formula_p{p}", edge_formula(SIMULATED_SHARES, p)), (f"simulated_p{p}", simulated)]
    return numbers


def _distance_sentence(found: Concentration) -> str:
    ratios = found.farthest / found.nearest
    return (
        f"Of {simulation.POINTS_PER_QUERY} uniform points under the {found.model.metric.label} distance, "
        f"the farthest is {ratios[1]:.0f} times as far away as the nearest at p = 2, "
        f"and {ratios[-1]:.2f} times at p = {found.ps[-1]:,}."
    )


def _draw_densities(found: Concentration, sketch: Sketch) -> None:
    bins, shown = simulation.RELATIVE_BINS, _shown(found.ps)[1:]
    sketch.title = "Distances from a random point"
    sketch.x = Scale("Distance / mean distance", span=(0, 2.2))
    sketch.y = Scale("Density", span=(0, marks.from_zero(1.05 * found.densities[shown[-1][0]].max())[1]))
    for rank, (index, p) in enumerate(shown, 1):
        colour, heights = sketch.theme.class_colour(rank), found.densities[index]
        with sketch.labelled(name := f"p = {p:,}"):
            sketch.bars(bins, heights, faded(colour, 0.22))
            sketch.line(bins.repeat(2)[1:-1], heights.repeat(2), sketch.pen(colour, 1.8), name)


def _density_numbers(found: Concentration) -> Numbers:
    densities = ((f"density_p{p}", each) for p, each in zip(found.ps, found.densities, strict=True))
    return [("from", simulation.RELATIVE_BINS[:-1]), ("to", simulation.RELATIVE_BINS[1:]), *densities]


def _draw_contrast(found: Concentration, sketch: Sketch) -> None:
    theme, ps, formula = sketch.theme, found.ps, found.sd_formula
    sketch.title = "The nearest and the farthest close in"
    sketch.x = count_scale(int(ps[-1]), P_TITLE)
    sketch.y = Scale("Distance / mean distance", span=(-0.05, 2.6))
    marks.curve(sketch, ps, found.farthest, theme.class_colour(1), "Farthest", "t1")
    marks.curve(sketch, ps, found.nearest, theme.class_colour(0), "Nearest")
    sketch.band(ps, 1 - found.sd, 1 + found.sd, faded(theme.muted, 0.22), "Mean ± SD")
    if formula is not None:
        sketch.line(ps, [1 - formula, 1 + formula], sketch.pen(theme.ink, 1.4, DASHED), "Theory: SD ∝ 1 / √p")


def _contrast_numbers(found: Concentration) -> Numbers:
    columns: Numbers = [("p", found.ps), ("nearest", found.nearest), ("farthest", found.farthest)]
    return [*columns, ("sd", found.sd), ("sd_formula", padded(found.sd_formula, len(found.ps)))]


def _error_sentence(knn: ErrorCurves) -> str:
    real, irrelevant, manifold = map(figure_text, (knn.test.error[0, 0], *knn.test.error[-1]))
    return (
        f"kNN's test error is {real} on the {counted(knn.x[0], 'real feature')}. "
        f"At p = {knn.x[-1]:,} it is {irrelevant} if the rest are noise, "
        f"and {manifold} on a manifold."
    )


def _frame_errors(knn: ErrorCurves, sketch: Sketch, title: str) -> None:
    sketch.title = title
    sketch.x = count_scale(int(knn.x[-1]), "p (features in all)", int(knn.x[0]))
    # Least squares may run off the top near p = n.
    top = (1.12 if knn.classes else 1.6) * np.nanmax(knn.test.error)
    sketch.y = marks.test_error_scale(knn, top)


def _draw_irrelevant(knn: ErrorCurves, linear: ErrorCurves | None, sketch: Sketch) -> None:
    _frame_errors(knn, sketch, "The curse: irrelevant features")
    sketch.caption = "The added features are noise. Least squares suffers most near p = n."
    marks.banded(sketch, knn.x, knn.column(IRRELEVANT), sketch.theme.accent, f"kNN, k = {knn.k:,}")
    if linear:
        marks.curve(sketch, linear.x, linear.column(0).error, sketch.theme.linear, "Linear", "d")
    marks.draw_floor(sketch, knn)


def _draw_manifold(knn: ErrorCurves, _: ErrorCurves | None, sketch: Sketch) -> None:
    _frame_errors(knn, sketch, "The rescue: data on a manifold")
    sketch.caption = (
        f"The points stay on a {'curve' if knn.x[0] == 1 else 'curved sheet'} inside the p dimensions."
    )
    colour = sketch.theme.class_colour(1)
    marks.banded(sketch, knn.x, knn.column(MANIFOLD), colour, "kNN on the manifold", "s")
    marks.banded(sketch, knn.x, knn.column(IRRELEVANT), sketch.theme.accent, "kNN with noise")
    marks.draw_floor(sketch, knn)


def _error_numbers(knn: ErrorCurves, linear: ErrorCurves | None) -> Numbers:
    return [
        ("p", knn.x),
        *marks.error_columns("knn_irrelevant", knn.column(IRRELEVANT)),
        *marks.error_columns("knn_manifold", knn.column(MANIFOLD)),
        *(marks.error_columns("linear_irrelevant", linear.column(0)) if linear else []),
        ("least_error", padded(knn.floor, len(knn.x))),
    ]
