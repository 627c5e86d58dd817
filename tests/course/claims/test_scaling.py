from knnstudio.engine.maps.plane import Grid
from tests.course.claims.shown import Shown


def test_the_unscaled_map_is_vertical_stripes():
    stripes = Shown("scaling", 1).picture(Grid(2e4, 8e4, 1.5, 2, 200, 20)).map.value
    assert (stripes == stripes[0]).all() and stripes.min() < stripes.max()


def test_income_decides_and_the_model_is_nearly_a_coin():
    shown = Shown("scaling", 2)
    assert shown.value("leading_feature") == "income" and shown.value("leading_share") > 0.99
    assert shown.value("test_error") > 0.43


def test_scaling_comes_near_the_bayes_error():
    shown = Shown("scaling", 3)
    assert shown.value("test_error") < shown.value("bayes_error") + 0.025
