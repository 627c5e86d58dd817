"""A live value: a number or a name that a course's text can quote, computed from the study on screen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

# An analysis followed by its arguments, as the worker takes it.
Request = tuple[Any, ...]


@dataclass(frozen=True)
class LiveValue:
    """`read` takes the value from the study and from the result of `request`, which is None without one.

    Making the request that the view makes shares its cached result. None or NaN means there is no value.
    """

    summary: str
    read: Callable[[Study, Any], float | str | None]
    request: Callable[[Study, ViewState], Request] | None = None
