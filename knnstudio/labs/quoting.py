"""Live values that quote a lab's results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from knnstudio.engine.errors import InputError
from knnstudio.labs.monte_carlo import Requests
from knnstudio.study.analyses.advice import Advice
from knnstudio.study.live_values import LiveValue, Request
from knnstudio.study.settings import Plain, with_settings
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState


@dataclass(frozen=True)
class LabResult:
    """The result called `name` among a lab's `requests`. `labs` selects the view that asks for it."""

    obstacle: Callable[[Study], Advice | None]
    requests: Callable[[Study], Requests]
    name: str
    labs: Plain

    def value(self, summary: str, read: Callable[[Study, Any], float | str | None]) -> LiveValue:
        return LiveValue(summary, read, self._request)

    def _request(self, study: Study, _: ViewState) -> Request:
        study = with_settings(study, {"labs": self.labs})
        if reason := self.obstacle(study):
            raise InputError(reason.text)
        return self.requests(study)[self.name]
