"""The kd-tree as cells in the plane, and as a diagram."""

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.contours import separate
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import faded
from knnstudio.labs.kdtree.simulation import Search, Tree
from knnstudio.labs.kdtree.tree import Cell
from knnstudio.study.numbers import Numbers

# The diagram writes each cell's count of points on the levels that have at most this many cells.
MOST_COUNTED = 8
MANY_CELLS = 150


def draw_building(tree: Tree, splits: int, sketch: Sketch) -> None:
    theme, made = sketch.theme, tree.splits[:splits]
    _frame_plane(tree, sketch)
    sketch.title = "The cells"
    sketch.strokes(_cuts(made), sketch.pen(theme.tree, _line_width(tree)))
    if 0 < splits <= len(tree.splits):
        sketch.areas(_corners(made[-1:]), faded(theme.accent, 0.1))
        sketch.strokes(_cuts(made[-1:]), sketch.pen(theme.accent, 2.6), "Latest split")
    sketch.dots(tree.points, theme.ink, "Points", size=_dot_size(tree))


def draw_searching(search: Search, sketch: Sketch) -> None:
    theme, tree, size = sketch.theme, search.tree, _dot_size(search.tree)
    _frame_plane(tree, sketch)
    measured = search.rows(pruned=False)
    sketch.title = f"{len(measured):,} distances measured, {len(search.rows(pruned=True)):,} saved"
    sketch.areas(_corners(search.cells(pruned=False)), faded(theme.accent, 0.14), "Visited")
    sketch.areas(_corners(search.cells(pruned=True)), faded(theme.muted, 0.25), "Pruned")
    sketch.strokes(_cuts(tree.splits), sketch.pen(theme.tree, _line_width(tree)))
    if 0 < len(search.visits) < search.length:
        [corners] = _corners([tree.cells[search.visits[-1].cell]])
        sketch.strokes(corners[[0, 1, 2, 3, 0]], sketch.pen(theme.ink, 2.2))
    sketch.dots(np.delete(tree.points, measured, axis=0), faded(theme.muted, 0.8), size=0.8 * size)
    sketch.dots(tree.points[measured], theme.ink, "Measured", size=size)
    with sketch.part("ball"):
        sketch.strokes(search.ball, sketch.pen(theme.accent, 2), "Best so far")
        sketch.dots(tree.points[search.best], theme.accent, size=size + 6, hollow=True)
    sketch.dots(search.query, theme.accent, "Query", size=15, symbol="star")


def draw_grown_tree(tree: Tree, splits: int, sketch: Sketch) -> None:
    places, shown = _draw_diagram(tree, splits, sketch), min(splits, len(tree.splits))
    if 0 < splits <= len(tree.splits):
        sketch.dots(places[2 * shown - 1 : 2 * shown + 1], sketch.theme.accent, "Latest cells", size=11)


def draw_searched_tree(search: Search, sketch: Sketch) -> None:
    places, theme = _draw_diagram(search.tree, len(search.tree.splits), sketch), sketch.theme
    for pruned, colour, name, symbol in (
        (False, theme.accent, "Visited", "o"),
        (True, theme.ink, "Pruned", "x"),
    ):
        cells = [visit.cell for visit in search.visits if visit.pruned == pruned]
        sketch.dots(places[cells], colour, name, size=11 + 2 * pruned, symbol=symbol)


def cell_numbers(tree: Tree, splits: int) -> Numbers:
    cells = tree.cells[: 2 * splits + 1]
    (left, bottom), (right, top) = np.stack([cell.box for cell in cells], axis=-1)
    counts = [("depth", [cell.depth for cell in cells]), ("points", [len(cell.rows) for cell in cells])]
    edges = [("left", left), ("right", right), ("bottom", bottom), ("top", top)]
    return [("cell", np.arange(len(cells))), *counts, *edges]


def visit_numbers(search: Search) -> Numbers:
    visits = search.visits
    return [
        ("cell", [visit.cell for visit in visits]),
        ("action", ["pruned" if visit.pruned else "visited" for visit in visits]),
        ("points", [len(search.tree.cells[visit.cell].rows) for visit in visits]),
        ("distance_to_cell", np.array([visit.gap for visit in visits])),
        ("radius", np.array([visit.radius if visit.radius < np.inf else np.nan for visit in visits])),
    ]


def _frame_plane(tree: Tree, sketch: Sketch) -> None:
    root = tree.cells[0]
    spans, sides = root.box.T.tolist(), np.ptp(root.box, axis=0)
    sketch.x, sketch.y = (
        Scale(name, span=tuple(span), term="Feature") for name, span in zip(tree.names, spans, strict=True)
    )
    sketch.gridlines, sketch.square = False, bool(sides.max() < 2 * sides.min())
    sketch.strokes(_corners([root])[0, [0, 1, 2, 3, 0]], sketch.pen(sketch.theme.muted, 1))


def _dot_size(tree: Tree) -> float:
    return 7 if len(tree.points) <= 250 else 3.5


def _line_width(tree: Tree) -> float:
    return 1.3 if len(tree.cells) < MANY_CELLS else 0.5


def _corners(cells: list[Cell]) -> Array:
    """(cells, 4, 2)."""
    return np.reshape([cell.box for cell in cells], (-1, 4))[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]


def _cuts(cells: list[Cell]) -> Array:
    ends = np.reshape([np.where(np.arange(2) == cell.axis, cell.cut, cell.box) for cell in cells], (-1, 2, 2))
    return separate(ends[:, 0], ends[:, 1])


def _draw_diagram(tree: Tree, splits: int, sketch: Sketch) -> Array:
    """Draw the root at the top, and each cell above its children. Returns all the cells' places."""
    cells, theme = tree.cells, sketch.theme
    counts, depths = np.array([len(cell.rows) for cell in cells]), np.array([cell.depth for cell in cells])
    before, parents = np.zeros(len(cells)), np.zeros(len(cells), int)
    for index, cell in enumerate(cells):
        if cell.lesser is not None:
            before[cell.lesser : cell.lesser + 2] = before[index], before[index] + counts[cell.lesser]
            parents[cell.lesser : cell.lesser + 2] = index
    places, shown = np.column_stack([before + counts / 2, -depths]), slice(2 * splits + 1)
    sketch.x = Scale(hidden=True, span=(-0.02 * counts[0], 1.02 * counts[0]))
    sketch.y = Scale(hidden=True, span=(-1.05 * depths[-1] - 0.2, 0.12 * depths[-1] + 0.2))
    sketch.title, sketch.gridlines = "The tree", False
    sketch.caption = "A number is the count of points in a cell."
    sketch.strokes(separate(places[parents[shown]], places[shown]), sketch.pen(theme.tree, _line_width(tree)))
    sketch.dots(places[shown], theme.muted, "Cells", size=6 if len(cells) < MANY_CELLS else 2)
    counted = np.flatnonzero(
        (np.bincount(depths)[depths] <= MOST_COUNTED)[shown] & (counts[shown] * 16 > counts[0])
    )
    sketch.texts(places[counted, 0], places[counted, 1], [f"{count:,}\n\n" for count in counts[counted]], 12)
    return places
