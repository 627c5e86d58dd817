"""Frames as a looping GIF. They share one palette, so that no colour flickers."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from knnstudio.engine.arrays import Array
from knnstudio.engine.progress import Progress, Steps
from knnstudio.study.files.saving import save_bytes

COLOURS = 255  # the last of a GIF's 256 marks the pixels that are as in the frame before
EXACT_COLOURS = 96


def save_gif(path: Path, frames: Sequence[Array], milliseconds: Sequence[int]) -> Steps[Path]:
    """Each frame is (rows, columns) of 0xRRGGBB, and is shown for its `milliseconds`."""
    counts = np.zeros(1 << 24, np.uint32)
    for done, frame in enumerate(frames):
        found, times = np.unique(frame, return_counts=True)
        counts[found] += times.astype(np.uint32)
        yield Progress(0.3 * done / len(frames))
    colours = np.flatnonzero(counts)
    colours = colours[np.argsort(counts[colours])[::-1]]
    channels = (colours[:, None] >> [16, 8, 0] & 255).astype(np.uint8)
    palette = _palette(channels)
    # Pillow's own matching drops the low bits, which turns white paper grey.
    nearest = np.zeros(1 << 24, np.uint8)
    nearest[colours] = KDTree(palette).query(channels)[1]
    images = []
    for done, frame in enumerate(frames):
        images.append(Image.fromarray(nearest[frame]))
        images[-1].putpalette(palette.tobytes())
        yield Progress(0.3 + 0.3 * done / len(frames))
    content = io.BytesIO()
    images[0].save(content, "GIF", save_all=True, append_images=images[1:], duration=milliseconds, loop=0)
    return (yield from save_bytes(path, content.getvalue()))


def _palette(channels: Array) -> Array:
    """For colours in order of use: the commonest exactly, and a median cut of the edges' blends."""
    if len(channels) <= COLOURS:
        return channels
    blends = Image.fromarray(channels[None, EXACT_COLOURS:]).quantize(COLOURS - EXACT_COLOURS)
    cut = np.array(blends.getpalette(), np.uint8).reshape(-1, 3)
    return np.unique(np.vstack([channels[:EXACT_COLOURS], cut]), axis=0)
