"""The labs' own settings, which are undone and saved with the study."""

from dataclasses import dataclass, field

from knnstudio.labs.settings import (
    BiasSettings,
    CostSettings,
    CurseSettings,
    DescentSettings,
    FoldsSettings,
    FreedomSettings,
    GrowthSettings,
    Settings,
    ranged,
)


@dataclass(frozen=True)
class Labs(Settings):
    seed: int = ranged(0, 0, 2**31 - 1)
    bias: BiasSettings = field(default_factory=BiasSettings)
    freedom: FreedomSettings = field(default_factory=FreedomSettings)
    growth: GrowthSettings = field(default_factory=GrowthSettings)
    folds: FoldsSettings = field(default_factory=FoldsSettings)
    curse: CurseSettings = field(default_factory=CurseSettings)
    cost: CostSettings = field(default_factory=CostSettings)
    descent: DescentSettings = field(default_factory=DescentSettings)
