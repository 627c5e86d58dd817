"""What ten times the rows cost the CV curve, against what they cost its bare searches."""

import tracemalloc
from functools import partial

import numpy as np

from knnstudio.engine.params import Params
from tests.benchmarks.curves import folds_of, our_curve
from tests.benchmarks.timing import Case, best_of
from tests.benchmarks.wide import bare_search, clusters


def searches(sample):
    fold_of = folds_of(sample).of_row[0]
    for fold in np.unique(fold_of):
        bare_search(sample.x[fold_of != fold], sample.x[fold_of == fold], Params())


def peak_bytes(run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def cases():
    for n, p in ((100_000, 2), (10_000, 20), (5_000, 200)):
        samples, work = [clusters(rows, p) for rows in (n, 10 * n)], f"curve, {n:,} → {10 * n:,} × {p}"
        runs = [[partial(run, sample) for sample in samples] for run in (our_curve, searches)]
        ours, theirs = (best_of(large, 3) - best_of(small, 3) for small, large in runs)
        yield Case(f"{work}, added time", ours, "bare searches", theirs, within=1)
        ours, theirs = (peak_bytes(large) / peak_bytes(small) for small, large in runs)
        yield Case(f"{work}, growth of peak memory", ours, "bare searches", theirs, within=1, unit="times")
