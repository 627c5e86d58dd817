"""The settings that reproduce a generated dataset."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """A generator with its settings. `population` seeds a random distribution, and `sample` its rows."""

    generator: str
    n: int
    noise: float
    class_count: int = 2
    population: int = 0
    sample: int = 0
