"""Each lab's own settings. They come back from files, so every range is checked."""

from dataclasses import dataclass, field, fields
from typing import Any

from knnstudio.engine.errors import InputError
from knnstudio.engine.options import Choice


def ranged(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"limits": (low, high)})


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for each in fields(self):
            if "limits" in each.metadata:
                low, high = each.metadata["limits"]
                if not low <= getattr(self, each.name) <= high:
                    raise InputError(f"“{each.name}” must be between {low:,} and {high:,}.")

    def limits(self, name: str) -> tuple[float, float]:
        return next(each.metadata["limits"] for each in fields(self) if each.name == name)


class BiasView(Choice):
    TRADEOFF = "tradeoff", "Against k", "The fits, and the parts of the error at every k."
    PLACES = "places", "Place by place", "Where bias and variance are large, and the predictions at x₀."


@dataclass(frozen=True)
class BiasSettings(Settings):
    """`across` and `up` place x₀ as shares of the plot, so that they suit every generator."""

    view: BiasView = BiasView.TRADEOFF
    sets: int = ranged(200, 10, 500)
    fixed_x: bool = False
    across: float = ranged(0.25, 0, 1)
    up: float = ranged(0.5, 0, 1)


@dataclass(frozen=True)
class FreedomSettings(Settings):
    sets: int = ranged(1000, 10, 5000)


@dataclass(frozen=True)
class GrowthSettings(Settings):
    largest_n: int = ranged(5000, 100, 100_000)
    repeats: int = ranged(20, 2, 200)


class FoldsView(Choice):
    SPLITS = "splits", "The splits", "Which rows each split holds out, and its fit."
    SHUFFLES = "shuffles", "Other shuffles", "How far the curve and the chosen k move under each scheme."


@dataclass(frozen=True)
class FoldsSettings(Settings):
    view: FoldsView = FoldsView.SPLITS
    split: int = ranged(1, 1, 10_000_000)
    shuffles: int = ranged(20, 2, 100)


class CurseView(Choice):
    EDGES = "edges", "Neighbourhoods", "How wide a cube must be to hold a share of the data."
    DISTANCES = "distances", "Distances", "All points become about equally far away."
    ERRORS = "errors", "Test error", "Irrelevant features, and features that stay on a manifold."


@dataclass(frozen=True)
class CurseSettings(Settings):
    view: CurseView = CurseView.EDGES
    share: float = ranged(0.01, 0.001, 1)
    largest_p: int = ranged(1000, 10, 1000)
    repeats: int = ranged(12, 2, 100)


@dataclass(frozen=True)
class CostSettings(Settings):
    """`p` stays put while n varies, and `n` while p varies."""

    p: int = ranged(3, 1, 32)
    n: int = ranged(10_000, 1000, 50_000)


@dataclass(frozen=True)
class DescentSettings(Settings):
    n: int = ranged(100, 20, 400)
    noise: float = ranged(0.5, 0, 2)
    ridge: float = ranged(0.0, 0, 1)
    repeats: int = ranged(21, 3, 100)
