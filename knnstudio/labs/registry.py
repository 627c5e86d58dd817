"""The list of labs. Every study holds their settings, so neither this nor they may import `study`."""

# ruff: noqa: RUF009 (the defaults are frozen)

from dataclasses import dataclass, field
from typing import Any

from knnstudio.labs.bias import BiasSettings
from knnstudio.labs.cost import CostSettings
from knnstudio.labs.curse import CurseSettings
from knnstudio.labs.descent import DescentSettings
from knnstudio.labs.digits import DigitsSettings
from knnstudio.labs.folds import FoldsSettings
from knnstudio.labs.freedom import FreedomSettings
from knnstudio.labs.growth import GrowthSettings
from knnstudio.labs.hand import HandSettings
from knnstudio.labs.kdtree import KdtreeSettings
from knnstudio.labs.ranges import RangeChecked, ranged


def lab(title: str, summary: str, settings: RangeChecked) -> Any:
    return field(default=settings, metadata={"lab": (title, summary)})


@dataclass(frozen=True)
class LabSettings(RangeChecked):
    """The labs' settings, which are undone and saved with the study. A `lab` field registers a lab.

    The field's name is that of the lab's package, view and page.
    """

    seed: int = ranged(0, 0, 2**31 - 1)
    hand: HandSettings = lab("By hand", "One prediction, with all its arithmetic.", HandSettings())
    bias: BiasSettings = lab("Bias and variance", "Fits to many training sets.", BiasSettings())
    freedom: FreedomSettings = lab("Degrees of freedom", "How flexible the fit is.", FreedomSettings())
    growth: GrowthSettings = lab("More data", "Test error as n grows.", GrowthSettings())
    folds: FoldsSettings = lab("Cross-validation", "The folds, and other shuffles.", FoldsSettings())
    curse: CurseSettings = lab("Dimensions", "The curse of dimensionality.", CurseSettings())
    kdtree: KdtreeSettings = lab("kd-tree", "The tree is built, and then searched.", KdtreeSettings())
    cost: CostSettings = lab("Search cost", "The kd-tree against brute force.", CostSettings())
    descent: DescentSettings = lab("Double descent", "Least squares past n features.", DescentSettings())
    digits: DigitsSettings = lab("Digits", "Images, and the tangent distance.", DigitsSettings())


# Each lab's title and summary, in the order of the Labs tab.
LABS: dict[str, tuple[str, str]] = {
    name: each.metadata["lab"] for name, each in LabSettings.__dataclass_fields__.items() if name != "seed"
}
