"""The Python API's fit and predict beside scikit-learn's, in a process that is left as a script has it."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from knnstudio import KNNClassifier, KNNRegressor
from tests.benchmarks.timing import Case, in_turns

# Training rows, features and queries.
SHAPES = [(100, 4, 1), (100, 4, 50), (2_000, 10, 500), (50_000, 3, 10_000), (10_000, 100, 2_000)]


def case(work, ours, theirs, x, y, queries, method="predict"):
    runs = (lambda model=model: getattr(model.fit(x, y), method)(queries) for model in (ours, theirs))
    our_time, their_time = in_turns(*runs)
    work = f"{work}, {len(x):,} × {x.shape[1]}, {len(queries):,} new"
    return Case(work, our_time, "scikit-learn", their_time, within=1.5)


def cases():
    random = np.random.default_rng(0)
    for n, p, m in SHAPES:
        x, queries, y = random.normal(size=(n, p)), random.normal(size=(m, p)), random.integers(3, size=n)
        yield case("fit and predict classes", KNNClassifier(), KNeighborsClassifier(), x, y, queries)
        yield case("fit and kneighbors", KNNRegressor(), KNeighborsRegressor(), x, y, queries, "kneighbors")
    for n in (300, 20_000):
        frame = pd.DataFrame(random.normal(size=(n, 4)), columns=list("abcd"))
        frame = frame.assign(e=random.choice(list("pqr"), n), f=random.choice(list("stuvw"), n))
        one_hot = make_column_transformer((OneHotEncoder(), ["e", "f"]), remainder="passthrough")
        peer, y = make_pipeline(one_hot, KNeighborsClassifier()), random.choice(["no", "yes"], n)
        yield case("fit and predict a mixed frame", KNNClassifier(), peer, frame, y, frame[: n // 4])
