"""An image moved along each of its tangents, and how far that takes it under each distance."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array
from knnstudio.engine.metrics.tangent import Planes, blurred, tangent_vectors
from knnstudio.study.numbers import Numbers

NAMES = ("Shift across", "Shift down", "Rotate", "Scale", "Axial shear", "Diagonal shear", "Thicken")
# Ink flows against its gradient, so with these signs a positive move goes right, down, larger and thicker.
SIGNS = np.array([-1, -1, -1, -1, -1, -1, 1])


@dataclass(frozen=True, eq=False)
class MovedImage:
    """A blurred image (side, side), from 0 for paper to 1 for ink, and its seven `tangents`.

    moved: the image plus `move` times each tangent. euclidean, tangent: their distances from the image.
    """

    move: float
    image: Array
    tangents: Array
    moved: Array
    euclidean: Array
    tangent: Array

    @classmethod
    def of(cls, shades: Array, move: float) -> "MovedImage":
        """Every tangent gets the length of a shift by an eighth of the side, so that the moves compare."""
        image = blurred(shades.reshape(1, -1))
        [vectors], [factor] = tangent_vectors(image)
        lengths = np.linalg.norm(vectors, axis=1) * factor * np.sqrt(2)
        scales = np.divide(SIGNS * len(shades) / 8, lengths, out=np.zeros(len(NAMES)), where=lengths > 0)
        tangents = vectors * scales[:, None]
        moved = image + move * tangents
        euclidean = np.linalg.norm(moved - image, axis=1)
        [tangent] = Planes(moved).distances(image, np.arange(len(NAMES))[None], euclidean[None])
        square = -1, *shades.shape
        pictures = image.reshape(shades.shape), tangents.reshape(square), moved.reshape(square)
        return cls(move, *pictures, euclidean, tangent)

    def numbers(self) -> Numbers:
        return [
            ("tangent", NAMES),
            ("move", [self.move] * len(NAMES)),
            ("euclidean_distance", self.euclidean),
            ("tangent_distance", self.tangent),
        ]
