"""Settings with a range, which is checked because they come back from files."""

from dataclasses import dataclass, field, fields
from typing import Any

from knnstudio.engine.errors import InputError


def ranged(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"limits": (low, high)})


@dataclass(frozen=True)
class RangeChecked:
    """A group of settings that refuses a `ranged` field outside its range."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if "limits" in each.metadata:
                low, high = each.metadata["limits"]
                if not low <= getattr(self, each.name) <= high:
                    raise InputError(f"“{each.name}” must be between {low:,} and {high:,}.")

    def limits(self, name: str) -> tuple[float, float]:
        return next(each.metadata["limits"] for each in fields(self) if each.name == name)
