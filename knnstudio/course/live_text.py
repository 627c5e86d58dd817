"""Text that quotes live values: {{test_error}}, or {{test_error k=1 model.scaling=standard %}}.

Settings after the name apply to that value alone, and % shows it as a percentage. Nothing is evaluated.
"""

import math
import re
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from knnstudio.course.values import value_named
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Steps
from knnstudio.study.live_values import LiveValue, Request
from knnstudio.study.settings import Plain, merged, with_settings
from knnstudio.study.study import Study
from knnstudio.study.view_state import ViewState

PLACEHOLDER = re.compile(r"\{\{([a-z][\w.]*(?: [a-z][\w.]{0,60}=[\w.+-]+)*(?: %)?)\}\}")
MOST_PLACEHOLDERS = 60
NO_VALUE = "–"

Value = float | str | None
Results = dict[Request, Any]  # a request that failed has its InputError


@dataclass(frozen=True)
class Lookup:
    """One placeholder on one study: the `request` to run, if any, and how to read its result."""

    value: LiveValue
    study: Study
    request: Request | None

    @classmethod
    def of(cls, placeholder: str, study: Study, view_state: ViewState) -> "Lookup":
        name, *words = placeholder.removesuffix(" %").split()
        changes: Plain = {}
        for path, _, setting in (word.partition("=") for word in words):
            nested: Any = setting
            for key in reversed(path.split(".")):
                nested = {key: nested}
            changes = merged(changes, nested)
        value, study = value_named(name), with_settings(study, changes) if changes else study
        return cls(value, study, value.request and value.request(study, view_state))

    def read(self, result: Any) -> Value:
        found = self.value.read(self.study, result)
        return None if isinstance(found, float) and math.isnan(found) else found


def placeholders(*texts: str) -> list[str]:
    """The distinct placeholders in these texts, without their braces."""
    found = list(dict.fromkeys(each for text in texts for each in PLACEHOLDER.findall(text)))
    if len(found) > MOST_PLACEHOLDERS:
        raise InputError(f"A step can quote at most {MOST_PLACEHOLDERS} live values.")
    return found


def result_of(request: Request, results: Results) -> Steps[Any]:
    """The request's result, which is computed and added to `results` unless it is there."""
    if request not in results:
        results[request] = yield from request[0](*request[1:])
    if isinstance(results[request], InputError):
        raise results[request]
    return results[request]


def computed(
    wanted: list[str], study: Study, view_state: ViewState, known: Results | None = None
) -> Steps[dict[str, Value]]:
    """The values of these placeholders; None for any that this study doesn't have."""
    results = dict(known or {})
    values: dict[str, Value] = dict.fromkeys(wanted)
    for placeholder in wanted:
        try:
            lookup = Lookup.of(placeholder, study, view_state)
            result = (yield from result_of(lookup.request, results)) if lookup.request else None
            values[placeholder] = lookup.read(result)
        except InputError:
            continue
    return values


def shown(placeholder: str, value: Value) -> str:
    """A value as plain text. Errors get the three decimals that they have under the plots."""
    if value is None or isinstance(value, str):
        return NO_VALUE if value is None else value
    if placeholder.endswith(" %"):
        return f"{100 * value:.3g}%" if value < 9.995 else f"{value:,.0%}"
    if isinstance(value, Integral) or abs(value) >= 1000 or float(value).is_integer():
        text = f"{value:,.0f}"
    else:
        text = f"{value:.3f}" if 0.01 <= abs(value) < 10 and "error" in placeholder else f"{value:.3g}"
    return text.replace("-", "−")


def filled(text: str, values: dict[str, Value]) -> str:
    """Plain text with its values in place. Markdown needs `typeset`, which keeps them from being markup."""
    return PLACEHOLDER.sub(lambda match: shown(match[1], values.get(match[1])), text)
