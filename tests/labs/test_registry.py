import pytest

from knnstudio.data.generators import generate
from knnstudio.engine.errors import InputError
from knnstudio.study.settings import settings_of, with_settings
from knnstudio.study.study import Study
from tests.labs.common import recipe_of, requests_of

STUDY = Study.of(generate(recipe_of("sine")))


def test_settings_come_back_from_plain_data():
    changed = with_settings(STUDY, {"labs": {"seed": 3, "curse": {"view": "errors", "share": 0.2}}})
    assert changed != STUDY and with_settings(STUDY, settings_of(changed)) == changed


@pytest.mark.parametrize(
    "labs",
    [
        {"seed": -1},
        {"bias": {"sets": 10**9}},
        {"bias": {"view": "other"}},
        {"bias": {"across": float("nan")}},
        {"freedom": {"sets": 1}},
        {"growth": {"largest_n": 0}},
        {"folds": {"split": 0}},
        {"curse": {"largest_p": 1001}},
        {"cost": {"p": 2.5}},
        {"descent": {"ridge": -1}},
    ],
)
def test_settings_out_of_range_are_refused(labs):
    with pytest.raises(InputError, match=r"^labs"):
        with_settings(STUDY, {"labs": labs})


@pytest.mark.parametrize(
    ("lab", "view", "path", "value", "rerun"),
    [
        ("bias", None, "k", 3, {"spread"}),
        ("bias", "places", "labs.bias.across", 0.9, set()),
        ("freedom", None, "k", 3, set()),
        ("growth", None, "k", 3, {"fixed"}),
        ("growth", None, "labs.growth.p", 0.4, set()),
        ("folds", "splits", "labs.folds.split", 2, {"split"}),
        ("folds", "shuffles", "k", 3, set()),
        ("folds", "shuffles", "splitting.scheme", "loo", set()),
        ("curse", "cube", "labs.curse.share", 0.3, set()),
        ("curse", "edges", "labs.curse.share", 0.3, set()),
        ("curse", "manifold", "labs.curse.turn", 5.0, set()),
        ("curse", "errors", "k", 3, {"knn"}),
        ("cost", None, "labs.cost.p", 5, {"by_n"}),
        ("descent", None, "labs.descent.ridge", 0.1, set()),
        ("descent", None, "k", 3, set()),
    ],
)
def test_a_change_reruns_only_what_depends_on_it(lab, view, path, value, rerun):
    study = with_settings(STUDY, {"labs": {lab: {"view": view} if view else {}}})
    before, after = requests_of(lab, study), requests_of(lab, study.with_setting(path, value))
    assert {name for name in before if before[name] != after[name]} == rerun
