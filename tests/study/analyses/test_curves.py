from dataclasses import replace

import pytest

from knnstudio.data.generators import default_recipe, generate
from knnstudio.engine.validation.splits import Scheme
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.study import Study
from tests.study.helpers import curves_of


def test_curves_cover_every_k_for_small_data_and_only_cv_stops_early():
    curves = curves_of(Study.of(generate(default_recipe("sine"))))
    assert (curves.ks[-1], len(curves.knn.test), len(curves.knn.cv.error), curves.floor) == (200, 200, 180, 1)
    assert curves.knn.train[-1] == pytest.approx(curves.constant.train[0])


def test_a_best_k_at_the_end_of_the_range_asks_for_a_longer_one():
    study = Study.of(generate(replace(default_recipe("linear"), n=2000, noise=5)))
    assert curves_of(study).ks[-1] == 100
    assert curves_of(study, 10).could_try_more and not curves_of(study, 1800).could_try_more


@pytest.mark.parametrize("scheme", [Scheme.NONE, Scheme.FOLDS])
def test_every_partial_result_has_a_curve_to_draw(scheme):
    study = Study.of(generate(replace(default_recipe("mixture"), n=3000)))
    steps = error_curves(
        ValidationSetup.of(replace(study, splitting=replace(study.splitting, scheme=scheme)))
    )
    partials = [progress.partial.knn for progress in steps if progress.partial]
    assert partials and all(errors.cv or errors.train is not None for errors in partials)
