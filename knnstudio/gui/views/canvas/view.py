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
from knnstudio.gui.tasks.worker import Channel
from knnstudio.gui.views.canvas.figure import CanvasFigure
from knnstudio.gui.views.page import Page
from knnstudio.study.canvas.overlays import LINE_OVERLAYS, Lines, overlay_request
from knnstudio.study.canvas.picture import Picture, canvas_picture
from knnstudio.study.canvas.probe import Place, Probe, probe
from knnstudio.study.canvas.projection import CanvasSpec, RowRef
from knnstudio.study.canvas.query import Query
from knnstudio.study.study import Overlay, Study
from knnstudio.study.view_state import ViewState, Window, axes_key


class Canvas(QObject):
    """The plot of the points with the decision map or fit, for the document's study as `adapt` alters it."""

    def __init__(
        self, page: Page, name: str = "canvas", adapt: Callable[[Study], Study] = lambda s: s
    ) -> None:
        super().__init__(page)
        self._document, self._adapt = page.context.document, adapt
        self.plot = page.plot(name, self_framing=False)
        self.plot.refine = lambda grid: _whole(self._study, self._document.view_state, grid, self._template())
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
        self._picturing.on(drawable=self._take_picture, failed=self._fail)
        self._overlays: dict[Overlay, Channel] = {}
        for overlay in LINE_OVERLAYS:
            take = partial(self._take_lines, overlay)
            self._overlays[overlay] = page.channel(overlay.label).on(drawable=take, failed=take)
        self._probing: dict[str, Channel] = {}
        for which in self.probes:
            take = partial(self._take_probe, which)
            self._probing[which] = page.channel("Probing", canvas=True, cached=which == "pinned")
            self._probing[which].on(drawable=take, failed=take)

    @property
    def _study(self) -> Study:
        return self._adapt(self._document.study)

    def refresh(self) -> None:
        if axes_key(self._study) != self._frame:
            self.suspend()
            self._frame = axes_key(self._study)
        self._set_range()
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

    def _set_range(self) -> None:
        """The frame stays as first fitted, however the points change, until the user moves it."""
        wanted = self._document.view_state.window
        if self.picture and wanted is None:
            self.fit()
        elif self.picture and wanted and wanted != self._window:
            self._window = wanted
            with self._without_requests():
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

    def _request_probe(self, which: str, at: Place | RowRef | Query | None) -> None:
        study, view_state, channel = self._study, self._document.view_state, self._probing[which]
        if at is not None:
            channel.request(probe, CanvasSpec.of(study, view_state.row), study.k, at, view_state.leave_out)
        elif channel.has_request or self.probes[which]:  # leaving the tab cancels the request alone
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
        pinned, hovered = self.probes.values()
        figure = self._template()(
            self.picture,
            lines=dict(self.lines),
            pinned=pinned,
            hovered=hovered,
            brush=None if self._brush is None else self._brush.tobytes(),
            cursor=self.cursor,
            remarks=tuple(self._remarks.values()),
        )
        if figure != self._drawn:
            before, self._drawn = self.plot.grid(), figure
            with self._without_requests():
                self.plot.show_figure(figure.figure())
            if self._window and self.plot.grid() != before:  # a longer legend has resized the view
                self._request()

    def _template(self) -> Callable[..., CanvasFigure]:
        """`CanvasFigure` with the arguments that the screen and an export share."""
        shown, title = frozenset(filter(self._study.shows, Overlay)), self.title
        return partial(CanvasFigure, shown=shown, title=title, caption=self._caption, compact=self.compact)

    @contextmanager
    def _without_requests(self) -> Iterator[None]:
        """Ask for no map while the view passes through sizes and ranges that won't be seen."""
        before, self._arranging = self._arranging, True
        try:
            yield
        finally:
            self._arranging = before

    def _follow_view(self) -> None:
        if self._window and not self._arranging and self.plot.isVisible():
            self._hovering = None  # the pointer is now over another place
            self._request()


def _whole(study: Study, view: ViewState, grid: Grid, make: Callable[..., CanvasFigure]) -> Steps[Figure]:
    """All of the canvas at once for an export's grid, with the pinned probe and no hover marks."""
    spec, lines, pinned = CanvasSpec.of(study, view.row), {}, None
    picture = yield from canvas_picture(spec, study.k, grid, study.shows(Overlay.SHADING))
    for overlay in filter(study.shows, LINE_OVERLAYS):
        analysis, *arguments = overlay_request(overlay, study, spec, grid)
        with suppress(InputError):  # as on screen, what can't be drawn is left out
            lines[overlay] = yield from analysis(*arguments)
    if view.pinned is not None:
        with suppress(InputError):
            pinned = yield from probe(spec, study.k, view.pinned, view.leave_out)
    return make(picture, lines=lines, pinned=pinned).figure()
