"""The sweep over k as an animation: the canvas beside the errors, a frame for each k."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress
from knnstudio.gui.context import AppContext
from knnstudio.gui.exporting import render
from knnstudio.gui.exporting.gif import save_gif
from knnstudio.gui.exporting.render import ExportSize
from knnstudio.gui.plotting.plot import Plot
from knnstudio.gui.tasks.workflows import Workflow
from knnstudio.gui.theme import LIGHT
from knnstudio.gui.views.explore import ExplorePage
from knnstudio.gui.widgets.basic import show_offscreen

# Together 1280 × 720 pixels, the shape of a slide, with text a third larger than in the window.
SIZES = ExportSize(540, 540, 128), ExportSize(420, 540, 128)
PAGE_SIZE = QSize(960, 580)
MOST_FRAMES = 48
FRAME_MILLISECONDS, END_MILLISECONDS = 280, 1200


def sweep_ks(largest: int) -> list[int]:
    """From 1 to `largest`, evenly spaced on a logarithmic axis where there are too many to show all."""
    if largest <= MOST_FRAMES:
        return list(range(1, largest + 1))
    return sorted(set(np.geomspace(1, largest, MOST_FRAMES).round().astype(int).tolist()))


def export_sweep(context: AppContext, path: Path, speed: float = 1) -> Workflow:
    """A GIF over the k that the error curves cover. It has a page of its own, so the window stays free."""
    with ExitStack() as cleanup:
        frozen = context.snapshot()
        cleanup.callback(frozen.deleteLater)
        frozen.document.look(maximised=None)
        page = ExplorePage(frozen)
        cleanup.callback(page.dispose)
        show_offscreen(page, PAGE_SIZE)
        yield Progress(0.0)
        yield lambda: not page.busy
        page.hide()  # so that it computes nothing more as k moves
        plots = page.canvas.plot, page.errors.plot
        if page.errors.curves is None or plots[0].figure is None:
            raise InputError(f"There is nothing to export. {plots[0].problem or plots[1].problem}")
        assert plots[0].refine
        for plot in plots:
            plot.set_theme(LIGHT)  # at normal size, even while presenting
        canvas, errors = map(cleanup.enter_context, map(render.offscreen_copy, plots, SIZES))

        ks = sweep_ks(int(page.errors.curves.ks[-1]))
        frames: list[Array] = []
        for k in ks:
            frozen.document.show(replace(frozen.study, k=k))
            canvas.show_figure((yield plots[0].refine(canvas.grid(SIZES[0].scale))))
            left = _pixels(canvas, SIZES[0])
            yield Progress((len(frames) + 1) / (len(ks) + 1))  # the window has its turn between two paints
            errors.show_figure(page.errors.figure_at(k))
            frames.append(np.hstack([left, _pixels(errors, SIZES[1])]))
    pauses = [END_MILLISECONDS if k in (1, ks[-1]) else round(FRAME_MILLISECONDS / speed) for k in ks]
    yield save_gif(path, frames, pauses)


def _pixels(plot: Plot, size: ExportSize) -> Array:
    image = render.image_of(plot, size)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) & 0xFFFFFF
