"""How the training images were written, and a drawing made to look like them."""

from dataclasses import dataclass

import numpy as np

from knnstudio.engine.arrays import Array, blocks
from knnstudio.engine.imputing import filled
from knnstudio.engine.metrics.tangent import square_side

# Points (across, down) on a pad whose side is 1.
Stroke = tuple[tuple[float, float], ...]

MOST_MEASURED = 2000
# A drawing is inked on a grid of about this side, and then averaged into pixels.
FINE_SIDE = 80
# A wide drawing is narrowed by at most this factor; beyond that it loses height too.
MOST_SQUEEZE = 1.6


@dataclass(frozen=True)
class Handwriting:
    """The style of a set of images: their size, pixel values, and how large and thick the writing is.

    paper, ink: the pixel values of the background and of full ink. Lengths are in pixels.
    centre: (across, down), where the middle of the ink lies, or `by_mass` its centre of mass.
    """

    side: int
    paper: float
    ink: float
    height: float
    widest: float
    pen: float
    centre: tuple[float, float]
    by_mass: bool

    @classmethod
    def of(cls, x: Array) -> "Handwriting":
        """Measure the images (n, p). The paper is the end of their range that their borders are nearer."""
        side = square_side(x.shape[1])
        some = x[:: -(-len(x) // MOST_MEASURED)]
        images = filled(some, some).reshape(-1, side, side)
        low, high = float(images.min()), float(images.max())
        border = np.concatenate([images[:, [0, -1]], images[:, :, [0, -1]]], axis=None)
        paper, ink = (low, high) if border.mean() <= (low + high) / 2 else (high, low)
        shades = (images - paper) / (ink - paper or 1)
        shades = shades[shades.any(axis=(1, 2))]
        if not len(shades):
            return cls(side, paper, paper + 1, 0.8 * side, 0.8 * side, side / 8, (side / 2, side / 2), False)
        first, end = _boxes(shades)
        middles, masses = (first + end) / 2, _centres_of_mass(shades)
        by_mass = bool(masses.var(axis=0).sum() < middles.var(axis=0).sum())
        across, down = (masses if by_mass else middles).mean(axis=0).tolist()
        widths, heights = (end - first).T
        height, widest = float(np.median(heights)), float(np.quantile(widths, 0.75))
        pen = min(float(np.median(_stroke_widths(shades))), height / 3)
        return cls(side, paper, ink, height, widest, pen, (across, down), by_mass)

    def shades(self, x: Array) -> Array:
        """Rows (..., p) as pictures (..., side, side), from 0 for paper to 1 for ink."""
        shades = np.nan_to_num((x - self.paper) / (self.ink - self.paper)).clip(0, 1)
        return shades.reshape(*x.shape[:-1], self.side, self.side)

    def write(self, strokes: tuple[Stroke, ...]) -> Array:
        """(p,): the strokes as a row, with the size, place, pen and pixel values of the training images."""
        paths = [np.clip(stroke, 0, 1) for stroke in strokes]
        segments = np.concatenate([np.stack([path, np.vstack([path[1:], path[-1:]])], 1) for path in paths])
        low, high = segments.min(axis=(0, 1)), segments.max(axis=(0, 1))
        room = np.maximum(np.array([self.widest, self.height]) - self.pen, 0)
        across, down = room / np.maximum(high - low, 1e-6)
        down = min(down, MOST_SQUEEZE * across)
        segments = (segments - (low + high) / 2) * (min(across, down), down) + self.centre
        shades = self._inked(segments)
        if self.by_mass:
            shades = self._inked(segments + self.centre - _centres_of_mass(shades[None])[0])
        return self.paper + (self.ink - self.paper) * shades.ravel()

    def _inked(self, segments: Array) -> Array:
        """(side, side): the share of each pixel that the pen covers along segments (m, 2, 2)."""
        fine = -(-FINE_SIDE // self.side)
        places = ((np.arange(self.side * fine) + 0.5) / fine).astype(np.float32)
        nearest = np.full((len(places), len(places)), np.inf)
        for part in blocks(len(segments), nearest.size):
            (x, y), (last_x, last_y) = segments[part].astype(np.float32).transpose(1, 2, 0)[..., None, None]
            run, fall, across, down = last_x - x, last_y - y, places - x, places[:, None] - y
            along = ((across * run + down * fall) / np.maximum(run**2 + fall**2, 1e-12)).clip(0, 1)
            squares = (across - along * run) ** 2 + (down - along * fall) ** 2
            np.minimum(nearest, squares.min(axis=0), out=nearest)
        covered = (0.5 + fine * (self.pen / 2 - np.sqrt(nearest))).clip(0, 1)
        return covered.reshape(self.side, fine, self.side, fine).mean(axis=(1, 3))


def _boxes(shades: Array) -> tuple[Array, Array]:
    """(n, 2) twice: where each picture's ink begins and ends, across and down."""
    profiles = np.stack([shades.max(axis=1), shades.max(axis=2)], axis=1)
    inked = profiles >= 0.3 * shades.max(axis=(1, 2), keepdims=True)
    return inked.argmax(axis=2), shades.shape[1] - inked[..., ::-1].argmax(axis=2)


def _centres_of_mass(shades: Array) -> Array:
    profiles = np.stack([shades.sum(axis=1), shades.sum(axis=2)], axis=1)
    return profiles @ (np.arange(shades.shape[1]) + 0.5) / np.maximum(profiles.sum(axis=2), 1e-300)


def _stroke_widths(shades: Array) -> Array:
    """A long stroke's area is its width times half its outline."""
    padded = np.pad(shades, ((0, 0), (1, 1), (1, 1)))
    outline = np.hypot(np.diff(padded, axis=1)[:, :, :-1], np.diff(padded, axis=2)[:, :-1]).sum(axis=(1, 2))
    return 2 * shades.sum(axis=(1, 2)) / outline
