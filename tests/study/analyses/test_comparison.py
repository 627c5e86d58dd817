import numpy as np
import pytest

from knnstudio.engine.metrics.definitions import Hamming, Manhattan, Metric, Minkowski, Tangent
from knnstudio.engine.progress import drain
from knnstudio.engine.scaling import Scaling
from knnstudio.engine.weights import Weighting
from knnstudio.study.analyses.comparison import compare, comparison_key
from tests.study.helpers import curves_of, example


def test_each_compared_model_has_the_curve_it_would_have_alone():
    study = example("wine")
    comparison = drain(compare(*comparison_key(study), 12))
    errors = [entry.error for entry in comparison.entries]
    models = {entry.model for entry in comparison.entries}
    assert len(models) == len(errors) and (np.diff(errors) > -1e-12).all()
    assert {m.metric for m in models} == set(Metric.all()) - {Minkowski(), Hamming(), Tangent()}
    scaled = {(m.scaling, m.weights) for m in models if m.metric == Manhattan()}
    assert len(scaled) == len(Scaling.all()) * len(Weighting.all())
    for entry in comparison.entries[::5]:
        alone = curves_of(entry.adopted_by(study), 12)
        assert entry.cv.error == pytest.approx(alone.knn.cv.error) and entry.best_k == alone.best_k
    winner = comparison.entries[0]
    assert comparison.winner_test_error == curves_of(winner.adopted_by(study), (winner.best_k,)).knn.test[0]
