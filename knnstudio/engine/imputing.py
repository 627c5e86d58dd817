"""Missing numbers, which take their column's training median."""

import numpy as np

from knnstudio.engine.arrays import Array


def medians(x: Array) -> Array:
    """Each column's median without its missing values, or 0 where it has no other."""
    known = (column[~np.isnan(column)] for column in x.T)
    return np.array([np.median(column) if len(column) else 0.0 for column in known])


def filled(x: Array, training: Array) -> Array:
    """`x` with the training medians in place of missing values."""
    if not np.isnan(x.sum()):
        return x
    gaps = np.flatnonzero(np.isnan(x).any(axis=0))
    x = x.copy()
    x[:, gaps] = np.where(np.isnan(x[:, gaps]), medians(training[:, gaps]), x[:, gaps])
    return x
