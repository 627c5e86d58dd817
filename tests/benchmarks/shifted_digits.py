"""python -m tests.benchmarks.shifted_digits: tangent 1-NN on USPS, with shifted copies of the training rows.

The shifts are chosen by leave-one-out on the training rows. Only the winner meets the test rows.
"""

import time

import numpy as np
from scipy.ndimage import shift

from knnstudio.engine.estimator import Knn, fit_metric
from knnstudio.engine.metrics.definitions import Tangent
from knnstudio.engine.params import Params
from knnstudio.engine.process import tune_process
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.engine.search.tangent import TangentSearch
from tests.benchmarks.timing import PUBLIC_DATA

SIDE, PAPER, MODEL = 16, -1, Params(Tangent())
ACROSS, DOWN = [(0, -1), (0, 1)], [(-1, 0), (1, 0)]
DIAGONAL = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
# In pixels, down and across. Of equally good candidates, the first wins.
CANDIDATES = {
    "none": [],
    "1 pixel left and right": ACROSS,
    "1 pixel up and down": DOWN,
    "1 pixel in 4 directions": ACROSS + DOWN,
    "half a pixel in 4 directions": [(down / 2, across / 2) for down, across in ACROSS + DOWN],
    "1 pixel in 8 directions": ACROSS + DOWN + DIAGONAL,
}


def read(part):
    table = np.loadtxt(PUBLIC_DATA / f"zip.{part}.gz")
    return table[:, 1:].copy(), table[:, 0].astype(int)


def with_copies(x, y, shifts):
    """The rows, followed by all of them again for each shift."""
    images = x.reshape(-1, SIDE, SIDE)
    copies = [shift(images, (0, *by), order=1, mode="grid-constant", cval=PAPER) for by in shifts]
    rows = np.concatenate([images, *copies]).reshape(-1, SIDE**2)
    return Sample.numeric(rows, np.tile(y, len(shifts) + 1), tuple("0123456789"))


def left_out_mistakes(x, y, shifts):
    """Each row is predicted by its nearest image that is neither itself nor one of its copies."""
    sample, wrong = with_copies(x, y, shifts), 0
    search = TangentSearch(fit_metric(sample, MODEL), sample.x, None, None)
    for rows, found in search.nearest(x, len(shifts) + 2):
        originals = found.point % len(x)
        nearest = originals[np.arange(len(rows)), (originals != rows[:, None]).argmax(axis=1)]
        assert (nearest != rows).all()
        wrong += np.count_nonzero(y[nearest] != y[rows])
    return wrong


def main():
    tune_process()
    (x, y), mistakes = read("train"), {}
    for name, shifts in CANDIDATES.items():
        mistakes[name] = left_out_mistakes(x, y, shifts)
        print(f"{name}: {mistakes[name]} of {len(y):,} training rows wrong", flush=True)
    best = min(mistakes, key=mistakes.get)
    queries, labels = read("test")
    wrong = drain(Knn(with_copies(x, y, CANDIDATES[best]), MODEL).predict(queries, 1)).value != labels
    print(f"Chosen: {best}. {wrong.sum()} of {len(labels):,} test rows wrong ({wrong.mean():.2%})")
    print(f"{time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
