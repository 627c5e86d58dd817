"""Values from the textbooks, and from a brute-force reading of the rules, on public data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knnstudio.data.dataset import Column, Dataset, Rows
from knnstudio.data.truths import Mixture
from knnstudio.engine.metrics.definitions import Chebyshev, Euclidean, Manhattan
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.engine.validation.splits import Scheme, Splitting
from knnstudio.engine.voting import NearestMember
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.study import Study
from tests.tables import BUNDLED


def dataset(frame, target, classification=True):
    features = frame.drop(columns=target)
    y, classes = pd.factorize(frame[target], sort=True) if classification else (frame[target].to_numpy(), ())
    columns = tuple(map(Column, features.columns))
    return Dataset.of("", columns, features.to_numpy(float), target, y, tuple(map(str, classes)))


def curves(data, ks, metric=Euclidean(), scheme=Scheme.LEAVE_ONE_OUT):
    model = Params(metric, vote_ties=NearestMember())  # as the values were computed
    study = replace(Study.of(data), model=model, splitting=Splitting(scheme), score_all=True)
    return drain(error_curves(ValidationSetup.of(study), ks))


def test_sine(public_data):
    train, test = (
        dataset(pd.read_csv(public_data / f"sine_{part}.csv"), "y", False) for part in ("train", "test")
    )
    found = curves(replace(train, test=Rows("", test.x, test.y)), (1, 5, 10, 33, 66, 100))
    assert found.knn.test == pytest.approx(
        [2.097488, 1.390719, 1.246964, 1.215896, 1.376047, 1.428689], abs=5e-7
    )


def test_mixture(public_data):
    found = curves(dataset(pd.read_csv(public_data / "esl_mixture_train.csv"), "y"), (1, 2, 7, 15, 66))
    assert found.knn.cv.error == pytest.approx([0.24, 0.24, 0.175, 0.19, 0.265])
    assert [*found.knn.train[[0, 1, 3]], *found.linear.train] == pytest.approx([0, 0, 0.155, 0.27])


def test_by_default_the_mixtures_training_error_is_scikit_learns_at_every_k(public_data):
    data = dataset(pd.read_csv(public_data / "esl_mixture_train.csv"), "y")
    study = replace(Study.of(data), model=Params(), splitting=Splitting(Scheme.NONE))
    train = drain(error_curves(ValidationSetup.of(study))).knn.train
    ks = [1, 2, 4, 15, 100, 200]
    expected = [1 - KNeighborsClassifier(k).fit(data.x, data.y).score(data.x, data.y) for k in ks]
    assert train[np.array(ks) - 1] == pytest.approx(expected)
    assert train[1] > 0.1 and train[-1] == 0.5


def test_mixture_bayes_error(public_data):
    means, lattice = (pd.read_csv(public_data / f"esl_mixture_{part}.csv") for part in ("means", "lattice"))
    truth = Mixture(means.sort_values("y")[["x1", "x2"]].to_numpy().reshape(2, 10, 2), (0.2**0.5, 0.2**0.5))
    posterior = truth.posterior(lattice[["x1", "x2"]].to_numpy())
    assert posterior[:, 1] == pytest.approx(lattice.prob.to_numpy(), abs=1e-9)
    assert np.average(posterior.min(axis=1), weights=lattice.marginal) == pytest.approx(0.2101, abs=5e-5)
    assert truth.least_error == pytest.approx(0.2076, abs=5e-5)


@pytest.mark.parametrize(
    ("metric", "errors"),
    [(Euclidean(), [6, 6, 5, 4]), (Manhattan(), [7, 7, 7, 5]), (Chebyshev(), [5, 5, 4, 2])],
)
def test_iris(metric, errors):
    found = curves(dataset(pd.read_csv(BUNDLED / "iris.csv"), "species"), (1, 2, 5, 15), metric)
    assert found.knn.cv.error * 150 == pytest.approx(errors)


def test_mcycle(public_data):
    found = curves(dataset(pd.read_csv(public_data / "mcycle.csv"), "accel", False), (1, 5, 15))
    assert found.knn.cv.error == pytest.approx([995.8101, 639.7140, 605.3641], abs=5e-5)


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_letter(public_data, order):
    letters = dataset(pd.read_csv(public_data / "letter.csv"), "lettr")
    train = Dataset.of(
        "", letters.features, letters.x[:16000][order], "", letters.y[:16000][order], letters.classes
    )
    found = curves(
        replace(train, test=Rows("", letters.x[16000:], letters.y[16000:])), (1, 5), scheme=Scheme.NONE
    )
    assert found.knn.test * 4000 == pytest.approx([165, 181])
