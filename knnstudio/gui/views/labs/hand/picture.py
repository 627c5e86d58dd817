"""The picture beside the arithmetic: the rows, the query, and what has been measured so far."""

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.maps.contours import separate
from knnstudio.gui.plotting.axis import Scale
from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.theme import faded
from knnstudio.labs.hand import Stage
from knnstudio.labs.hand.simulation import Working
from knnstudio.study.canvas.scene import Scene

MOST_LABELLED = 20
MARGINS = 0.15, 0.22  # across and up, with room for the labels
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def frame_of(scene: Scene) -> Array:
    """(2, 2): the low and the high corner of where the query can be dragged."""
    return scene.extent + np.outer([-1, 1], np.ptp(scene.extent, axis=0) * MARGINS)


def draw_working(working: Working, stage: Stage, sketch: Sketch) -> None:
    scene, found, theme = working.scene, working.probe, sketch.theme
    places, is_line, few = (
        scene.training.place,
        len(scene.spec.axes) == 1,
        len(working.order) <= MOST_LABELLED,
    )
    frame = frame_of(scene)
    at = np.array(
        [found.place[0], frame[:, 1].mean() if is_line and stage is not Stage.VOTE else found.place[1]]
    )
    corners = np.vstack([frame, at + np.outer([-0.02, 0.02], np.ptp(frame, axis=0))])
    spans = zip(corners.min(axis=0).tolist(), corners.max(axis=0).tolist(), strict=True)
    sketch.x, sketch.y = (
        Scale(a.title, names=a.ticks, span=s, term=a.term) for a, s in zip(scene.axes, spans, strict=True)
    )
    sketch.title = found.summary if stage is Stage.VOTE else f"One prediction, k = {found.k}"
    sketch.square = scene.square
    if len(scene.spec.axes) < len(found.columns):
        sketch.caption = f"The distances use all {len(found.columns)} features, and not only these axes."
    taken = working.membership > 0 if stage.reaches(Stage.NEAREST) else np.zeros(len(places), bool)
    # On a line, a distance is horizontal: the height is the target.
    starts = np.column_stack(
        [np.full(len(places), at[0]), places[:, 1] if is_line else np.full(len(places), at[1])]
    )
    if stage.reaches(Stage.DISTANCES):
        pen = sketch.pen(faded(theme.muted, 0.55 if few else 0.15), 1)
        sketch.strokes(separate(starts[~taken], places[~taken]), pen)
    if taken.any():
        if len(found.outline) and not is_line:
            sketch.areas(found.outline[None], faded(theme.accent, 0.08))
            sketch.strokes(found.outline, sketch.pen(theme.accent, 1.4))
        sketch.strokes(separate(starts[taken], places[taken]), sketch.pen(theme.accent, 2 if few else 1))
    size = 13 if few else 7
    if scene.classes:
        sketch.class_dots(places, scene.training.y, scene.classes, size)
    else:
        sketch.dots(places, theme.train, "Training points", size=0.8 * size)
    if taken.any():
        sketch.dots(places[taken], theme.accent, "Neighbours", size=size + 8, hollow=True)
    if few:
        _label_rows(working, at, sketch)
    if is_line:
        sketch.upright(at[0], sketch.pen(theme.accent, 1.8), "Query")
    if not is_line or stage is Stage.VOTE:
        sketch.dots(at, theme.ink, "Predicted value" if is_line else "Query", size=19, symbol="star")


def _label_rows(working: Working, at: Array, sketch: Sketch) -> None:
    """Each row's number, and any numeric target, on the side away from the query."""
    scene = working.scene
    places, numbers = scene.training.place, scene.training.number
    with_targets = not scene.classes and len(scene.spec.axes) != 1
    texts = [
        f"y{str(n).translate(SUBSCRIPTS)} = {working.target_text(row)}" if with_targets else str(n)
        for row, n in enumerate(numbers)
    ]
    for above, text in ((True, "{}\n\n"), (False, "\n\n{}")):
        rows = np.flatnonzero((places[:, 1] >= at[1]) == above)
        sketch.texts(places[rows, 0], places[rows, 1], [text.format(texts[row]) for row in rows], 14)
