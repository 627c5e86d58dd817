"""What a step of the built-in course shows."""

from functools import lru_cache

from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import StepRef
from knnstudio.course.live_text import Lookup
from knnstudio.course.opening import open_step
from knnstudio.course.questions import solve
from knnstudio.course.values import curves_request
from knnstudio.engine.progress import drain
from knnstudio.study.canvas.picture import canvas_picture
from knnstudio.study.canvas.probe import probe
from knnstudio.study.canvas.projection import CanvasSpec
from knnstudio.study.settings import with_settings
from tests.labs.common import requests_of


@lru_cache(maxsize=32)
def result_of(request):
    """Cached, since the steps of a lesson share their simulations."""
    return request and drain(request[0](*request[1:]))


class Shown:
    """A lesson's step, counted from 1, after the changes of settings that its text asks for."""

    def __init__(self, lesson, number, **changes):
        ref = StepRef(lesson, number - 1)
        study, self.view = drain(open_step(builtin_course(), ref))
        self.step, self.study = builtin_course().steps[ref], with_settings(study, changes)

    def value(self, placeholder):
        lookup = Lookup.of(placeholder, self.study, self.view)
        return lookup.read(result_of(lookup.request))

    def lab(self, name):
        return result_of(requests_of(self.view.page, self.study)[name])

    def picture(self, grid):
        return drain(canvas_picture(CanvasSpec.of(self.study), self.study.k, grid, False))

    def probe(self, pin=None):
        fit = pin or self.study
        return drain(
            probe(CanvasSpec.of(self.study.with_setting("model", fit.model)), fit.k, self.view.pinned)
        )

    @property
    def curves(self):
        return result_of(curves_request(self.study, self.view))

    @property
    def solution(self):
        return drain(solve(self.step.question, self.study, self.view))
