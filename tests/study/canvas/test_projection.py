from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from knnstudio.engine.maps.plane import Grid
from knnstudio.engine.metrics.definitions import Euclidean, Manhattan
from knnstudio.engine.params import Params
from knnstudio.engine.pca import Components
from knnstudio.engine.progress import drain
from knnstudio.engine.sample import Sample
from knnstudio.study.canvas.picture import canvas_picture
from knnstudio.study.canvas.projection import CanvasSpec, RowRef
from knnstudio.study.canvas.scene import scene_of
from knnstudio.study.data_split import DataSplit, split_rows
from knnstudio.study.study import CanvasSettings, MapOf
from tests import reference
from tests.study.helpers import example


@pytest.mark.parametrize("metric", [Euclidean(), Manhattan()])
@pytest.mark.parametrize("map_of", MapOf)
def test_the_map_is_the_slice_or_the_model_that_it_says(mixed, map_of, metric):
    study = replace(mixed, canvas=CanvasSettings((1, 0), map_of)).with_setting("model.metric", metric)
    grid, training = Grid(-2, 2, 20, 80, 9, 9), split_rows(DataSplit.of(study)).training
    picture = drain(canvas_picture(CanvasSpec.of(study, RowRef(4)), 5, grid, False))
    anchor = np.append(
        np.nanmedian(training.x[:, :3], axis=0), np.bincount(training.x[:, 3].astype(int)).argmax()
    )
    rows = np.tile(study.dataset.x[3] if map_of is MapOf.ROW else anchor, (81, 1))
    rows[:, [1, 0]] = grid.centres()
    if map_of is MapOf.SHOWN:
        training, rows = (
            replace(training, x=training.x[:, :2], categorical=training.categorical[:2]),
            rows[:, :2],
        )
    assert (picture.map.value.ravel() == reference.predict(training, rows, [5], study.model)[:, 0]).all()
    assert {MapOf.MEDIANS: "medians", MapOf.ROW: "row 4", MapOf.SHOWN: "dose and age alone"}[
        map_of
    ] in picture.scene.caption


def test_the_components_are_those_of_the_scaled_training_rows():
    study = example("wine")
    training, grid = split_rows(DataSplit.of(study)).training, Grid(-4, 4, -4, 4, 8, 8)
    scaler = StandardScaler().fit(training.x)
    peer = PCA(2).fit(scaler.transform(training.x))
    assert scene_of(CanvasSpec.of(study)).training.place == pytest.approx(
        peer.transform(scaler.transform(training.x))
    )
    rows = scaler.inverse_transform(peer.inverse_transform(grid.centres()))
    found = drain(canvas_picture(CanvasSpec.of(study), 5, grid, False)).map.value.ravel()
    assert (found == reference.predict(training, rows, [5], study.model)[:, 0]).all()


def test_the_components_of_many_columns_are_found_too():
    random = np.random.default_rng(0)
    x = (random.standard_normal((80, 3)) * [9, 6, 3]) @ random.standard_normal(
        (3, 700)
    ) + random.standard_normal((80, 700))
    ours, peer = Components(Sample.numeric(x, x[:, 0]), Params()), PCA(2, svd_solver="full").fit(x)
    assert ours.scores(x) == pytest.approx(peer.transform(x))
    assert ours.shares == pytest.approx(peer.explained_variance_ratio_)
