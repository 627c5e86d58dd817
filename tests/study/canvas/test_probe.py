import numpy as np
import pytest

from knnstudio.engine.progress import drain
from knnstudio.study.canvas.probe import probe
from knnstudio.study.canvas.projection import CanvasSpec, RowRef
from knnstudio.study.data_split import DataSplit, split_rows
from tests.study.helpers import example


def test_a_probe_lists_original_values_and_each_features_share():
    study = example("iris")
    found, spread = (
        drain(probe(CanvasSpec.of(study), 5, RowRef(60), True)),
        split_rows(DataSplit.of(study)).training.x.std(axis=0),
    )
    assert np.array_equal(found.neighbours.x, study.dataset.x[found.row_numbers - 1])
    squares = ((found.neighbours.x - study.dataset.x[59]) / spread) ** 2
    assert found.explanation.distance == pytest.approx(np.sqrt(squares.sum(axis=1)))
    assert found.explanation.feature_shares == pytest.approx(
        (squares / squares.sum(axis=1, keepdims=True)).mean(axis=0)
    )
