"""Random data and models that the tests share."""

import numpy as np
from hypothesis import strategies as st

from knnstudio.engine.metrics.definitions import Metric
from knnstudio.engine.params import Params
from knnstudio.engine.sample import Sample
from knnstudio.engine.scaling import Scaling
from knnstudio.engine.voting import Vote
from knnstudio.engine.weights import Weighting

seeds = st.integers(0, 2**32 - 1)
models = st.builds(
    Params,
    st.sampled_from([metric for metric in Metric.all() if not metric.needs_images]),
    st.sampled_from([1.0, 1.5, 2.7, 3.0, 20.0, 40.0]),
    st.sampled_from(Scaling.all()),
    st.sampled_from(Weighting.all()),
    st.sampled_from(Vote.all()),
)
# Out of sorted order, so that "first class" can't be mistaken for "lowest index".
CLASS_NAMES = ("b", "10", "a", "9", "c", "d", "e", "f")


def random_sample(random, n, p, class_count, levels=None, categorical=0, missing=0.0):
    """With `levels`, values lie on a lattice of tenths: full of ties that rounding blurs."""
    x = random.standard_normal((n, p)) if levels is None else random.integers(levels, size=(n, p)) / 10 + 4.7
    is_category = np.arange(p) < categorical
    x[:, is_category] = random.integers(6, size=(n, is_category.sum()))
    x[(random.random((n, p)) < missing) & ~is_category] = np.nan
    y = random.integers(class_count, size=n) if class_count else random.standard_normal(n)
    return Sample(x, y, is_category, CLASS_NAMES[:class_count])


def collected(predicted, count, part="value"):
    """Blocks of predictions as one array, checking that each row comes exactly once."""
    rows, blocks = zip(*predicted, strict=True)
    rows, values = np.concatenate(rows), np.concatenate([getattr(block, part) for block in blocks])
    assert sorted(rows) == list(range(count))
    return values[np.argsort(rows)]


def _oval(across, down, width, height, start=0, turn=360):
    angles = np.radians(np.linspace(start, start + turn, 18))
    return np.column_stack([across + width * np.cos(angles), down + height * np.sin(angles)]).tolist()


# Strokes for the digit pad, as places (across, down).
DRAWN_DIGITS = {
    "0": [_oval(0.5, 0.5, 0.24, 0.38)],
    "1": [[(0.5, 0.1), (0.5, 0.9)]],
    "2": [[*_oval(0.48, 0.3, 0.2, 0.2, 190, 200), (0.28, 0.88), (0.78, 0.88)]],
    "3": [[*_oval(0.47, 0.3, 0.2, 0.19, 210, 240), *_oval(0.47, 0.69, 0.24, 0.2, 270, 240)]],
    "4": [[(0.42, 0.1), (0.24, 0.6), (0.76, 0.6)], [(0.64, 0.3), (0.56, 0.9)]],
    "5": [[(0.74, 0.1), (0.32, 0.1), (0.3, 0.45), *_oval(0.47, 0.67, 0.24, 0.23, 260, 240)]],
    "6": [[(0.56, 0.1), (0.36, 0.35), *_oval(0.52, 0.7, 0.22, 0.19, 180, -360)]],
    "7": [[(0.25, 0.12), (0.75, 0.12), (0.45, 0.9)]],
    "8": [_oval(0.5, 0.29, 0.19, 0.19), _oval(0.5, 0.69, 0.21, 0.21)],
    "9": [[*_oval(0.48, 0.3, 0.21, 0.19), (0.68, 0.7), (0.58, 0.88), (0.36, 0.9)]],
}
