"""The canvas: it asks for the picture, the overlays and the probes, and draws each as it comes."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from knnstudio.engine.arrays import Array
from knnstudio.engine.errors import InputError
from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.progress import Steps
from knnstudio.gui.plotting.sketch import Figure
from knnstudio.gui.views.canvas.figure import CanvasFigure
from knnstudio.gui.views.page import Page
from knnstudio.study.canvas.overlays import LINE_OVERLAYS, Lines, overlay_request
from knnstudio.study.canvas.picture import Picture, canvas_picture
from knnstudio.study.canvas.probe import Place, Probe, probe
from knnstudio.study.canvas.projection import CanvasSpec, RowRef
from knnstudio.study.study import Overlay, Study
from knnstudio.study.view_state import Window, frame_of


class Canvas(QObject):
    """It shows the document's study, as `adapt` alters it."""

    def __init__(
        self, page: Page, name: str = "canvas", adapt: Callable[[Study], Study] = lambda s: s
    ) -> None:
        super().__init__(page)
        self._document, self._adapt = page.context.document, adapt
        self.plot = page.plot(name, self_framing=False)
        self.plot.refine = self._finished
        self.plot.view_changed.connect(self._follow_view)
        self.picture: Picture | None = None
        self.lines: dict[Overlay, Lines] = {}
        self.probes: dict[str, Probe | None] = {"pinned": None, "hovered": None}
        self.title = self._caption = ""
        self.compact = False
        self.cursor: Place | None = None  # the keyboard's
        self._remarks: dict[Overlay, str] = {}
        self._brush: Array | None = None
        self._hovering: Place | RowRef | None = None
        self._frame: Hashable = None
        self._window: Window | None = None
        self._drawn: CanvasFigure | None = None
        self._arranging = False

        self._picturing = page.channel("Drawing the map", canvas=True)
        self._picturing.drawable.connect(self._take_picture)
        self._picturing.failed.connect(self._fail)
        self._overlays = {overlay: page.channel(overlay.label) for overlay in LINE_OVERLAYS}
        for overlay, channel in self._overlays.items():
            channel.drawable.connect(partial(self._take_lines, overlay))
            channel.failed.connect(partial(self._take_lines, overlay))
        self._probing = {
            which: page.channel("Probing", canvas=True, cached=which == "pinned") for which in self.probes
        }
        for which, channel in self._probing.items():
            channel.drawable.connect(partial(self._take_probe, which))
            channel.failed.connect(partial(self._take_probe, which))

    @property
    def _study(self) -> Study:
        return self._adapt(self._document.study)

    def refresh(self) -> None:
        if frame_of(self._study) != self._frame:
            self.suspend()
            self._frame = frame_of(self._study)
        self._aim()
        self._request()
        self._draw()

    def suspend(self) -> None:
        """Forget what is shown, and stop all work."""
        self._frame = self._hovering = self._window = self.picture = self.cursor = self._brush = None
        self.lines, self._remarks, self.probes = {}, {}, dict.fromkeys(self.probes)
        for channel in (self._picturing, *self._overlays.values(), *self._probing.values()):
            channel.cancel()

    def set_caption(self, caption: str) -> None:
        self._caption = caption
        self._draw()

    def set_cursor(self, place: Place | None) -> None:
        self.cursor = place
        self._draw()

    def hover(self, at: Place | RowRef | None, brush: Array | None = None) -> None:
        self._hovering, self._brush = at, brush
        self._request_probe("hovered", at)
        self._draw()

    def look_at(self, left: float, right: float, bottom: float, top: float) -> None:
        """Pan or zoom. The old map stretches until the new one is ready."""
        self._document.look(window=(left, right, bottom, top))

    def fit(self) -> None:
        if self.picture:
            self.look_at(*self.picture.scene.window)

    def _aim(self) -> None:
        """The frame stays as first fitted, however the points change, until the user moves it."""
        wanted = self._document.view_state.window
        if self.picture and wanted is None:
            self.fit()
        elif self.picture and wanted and wanted != self._window:
            self._window = wanted
            with self._quietly():
                self.plot.look_at(*wanted)

    def _request(self) -> None:
        study, view_state = self._study, self._document.view_state
        spec, grid = CanvasSpec.of(study, view_state.row), self.plot.grid()
        if self.picture is None:
            # The first picture of a frame brings only the points, since its axes and legend size the view.
            self._picturing.request(canvas_picture, spec, study.k, None, False)
            return
        self._picturing.request(canvas_picture, spec, study.k, grid, study.shows(Overlay.SHADING))
        for overlay, channel in self._overlays.items():
            if study.shows(overlay):
                channel.request(*overlay_request(overlay, study, spec, grid))
            elif channel.busy or overlay in self.lines or overlay in self._remarks:
                channel.cancel()
                self.lines.pop(overlay, None)
                self._remarks.pop(overlay, None)
        self._request_probe("pinned", view_state.pinned)
        self._request_probe("hovered", self._hovering)

    def _request_probe(self, which: str, at: Place | RowRef | None) -> None:
        study, view_state, channel = self._study, self._document.view_state, self._probing[which]
        if at is not None:
            channel.request(probe, CanvasSpec.of(study, view_state.row), study.k, at, view_state.leave_out)
        elif channel.has_request:
            channel.cancel()
            self.probes[which] = None

    def _take_picture(self, picture: Picture) -> None:
        old, self.picture = self.picture, picture
        same_classes = old and len(old.scene.classes) <= len(picture.scene.classes)
        if old and same_classes and not (picture.map or picture.line or picture.problem):
            self.picture = replace(old, scene=picture.scene)  # the old map, until there is a new one
        self._draw()
        if old is None:
            self.refresh()

    def _fail(self, message: str) -> None:
        if self.picture is None:
            self._drawn = None
            self.plot.show_figure(None, message)
        else:
            self.picture = Picture(self.picture.scene, self._study.k, problem=message)
            self._draw()

    def _take_lines(self, overlay: Overlay, lines: Lines | str) -> None:
        self.lines.pop(overlay, None)
        self._remarks.pop(overlay, None)
        if isinstance(lines, str):
            self._remarks[overlay] = lines
        else:
            self.lines[overlay] = lines
        self._draw()

    def _take_probe(self, which: str, found: Probe | str) -> None:
        self.probes[which] = None if isinstance(found, str) else found
        self._draw()

    def _draw(self) -> None:
        if self.picture is None:
            return
        shown, (pinned, hovered) = frozenset(filter(self._study.shows, Overlay)), self.probes.values()
        brush = None if self._brush is None else self._brush.tobytes()
        remarks = tuple(self._remarks.values())
        figure = CanvasFigure(
            self.picture,
            shown,
            dict(self.lines),
            pinned,
            hovered,
            brush,
            self.cursor,
            remarks,
            self.title,
            self._caption,
            self.compact,
        )
        if figure != self._drawn:
            before, self._drawn = self.plot.grid(), figure
            with self._quietly():
                self.plot.show_figure(figure.figure())
            if self._window and self.plot.grid() != before:  # a longer legend has resized the view
                self._request()

    def _finished(self, grid: Grid) -> Steps[Figure]:
        """All of the canvas at once for another grid, with the pinned probe and no hover marks."""
        study, view_state, title, caption = self._study, self._document.view_state, self.title, self._caption

        def steps() -> Steps[Figure]:
            spec, lines, pinned = CanvasSpec.of(study, view_state.row), {}, None
            picture = yield from canvas_picture(spec, study.k, grid, study.shows(Overlay.SHADING))
            for overlay in filter(study.shows, LINE_OVERLAYS):
                analysis, *arguments = overlay_request(overlay, study, spec, grid)
                with suppress(InputError):  # as on screen, what can't be drawn is left out
                    lines[overlay] = yield from analysis(*arguments)
            if view_state.pinned is not None:
                with suppress(InputError):
                    pinned = yield from probe(spec, study.k, view_state.pinned, view_state.leave_out)
            shown = frozenset(filter(study.shows, Overlay))
            return CanvasFigure(
                picture, shown, lines, pinned, title=title, caption=caption, compact=self.compact
            ).figure()

        return steps()

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """While the view passes through sizes and ranges that nobody needs a map for."""
        before, self._arranging = self._arranging, True
        try:
            yield
        finally:
            self._arranging = before

    def _follow_view(self) -> None:
        if self._window and not self._arranging and self.plot.isVisible():
            self._hovering = None  # the pointer is now over another place
            self._request()
