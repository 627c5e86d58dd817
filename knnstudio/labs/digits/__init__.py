"""The lab on images and the tangent distance. Its settings are here, and load at launch."""

from dataclasses import dataclass

from knnstudio.engine.options import Choice
from knnstudio.labs.ranges import RangeChecked, ranged


class DigitsView(Choice):
    NEIGHBOURS = "neighbours", "Neighbours", "Neighbours and mistakes under both distances."
    TANGENTS = "tangents", "Tangents", "One image, moved along each of its seven tangents."


@dataclass(frozen=True)
class DigitsSettings(RangeChecked):
    """The lab's settings. `move` is how far the image goes along its tangents, in eighths of its side."""

    view: DigitsView = DigitsView.NEIGHBOURS
    move: float = ranged(0.8, -1.5, 1.5)
