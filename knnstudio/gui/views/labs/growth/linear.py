"""The figure of kNN beside least squares."""

from dataclasses import replace

from knnstudio.gui.plotting.sketch import Sketch
from knnstudio.gui.views.canvas.figure import CanvasFigure
from knnstudio.gui.widgets.basic import figure_text
from knnstudio.labs.growth.linear import BothFits
from knnstudio.labs.obstacles import known_recipe
from knnstudio.study.numbers import Numbers
from knnstudio.study.study import Overlay, Study


def sentence(study: Study) -> str:
    truth = "two Gaussian classes of equal spread" if study.dataset.classes else "a line with noise"
    return f"Each side has {known_recipe(study).n:,} training points. On the left, the truth is {truth}."


def draw(found: BothFits, truth: str, sketch: Sketch) -> None:
    grid, caption = found.grid, " "
    if "test" not in sketch.hidden:
        knn, linear, floor = map(figure_text, (found.knn_error, found.linear_error, found.floor))
        caption = f"Test error: kNN {knn}, linear {linear}, least possible {floor}"
    overlays = frozenset({Overlay.BOUNDARY} if found.picture.scene.classes and found.picture.map else ())
    title = f"{truth}, k = {found.picture.k:,}"
    CanvasFigure(found.picture, overlays, found.lines, title=title, caption=caption, compact=True).draw(
        sketch
    )
    sketch.square = False
    sketch.x = replace(sketch.x, span=(grid.left, grid.right))
    sketch.y = replace(sketch.y, span=(grid.bottom, grid.top))


def numbers(found: BothFits, _: str) -> Numbers:
    return found.picture.numbers()
