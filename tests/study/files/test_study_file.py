import errno
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from knnstudio.data.generators import GENERATORS, default_recipe, generate
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.engine.validation.splits import Scheme, Splitter, Splitting
from knnstudio.engine.voting import NearestMember
from knnstudio.labs.descent import simulation as descent
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.canvas.picture import canvas_picture
from knnstudio.study.canvas.projection import CanvasSpec, RowRef
from knnstudio.study.data_split import DataSplit
from knnstudio.study.files.reading import load_study
from knnstudio.study.files.writing import save_study
from knnstudio.study.settings import settings_of, to_plain
from knnstudio.study.study import CanvasSettings, Overlay, Pin, Study
from knnstudio.study.view_state import ViewState
from tests.awkward import AWKWARD
from tests.samples import models, seeds
from tests.tables import patients, study_of, written

VERSION_1 = Path(__file__).parent / "version1.knnstudy"
reusing_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def assert_same(left, right):
    assert replace(left, dataset=right.dataset) == right
    for field in fields(left.dataset):
        mine, theirs = getattr(left.dataset, field.name), getattr(right.dataset, field.name)
        if field.name in ("fold_keys", "test") and mine is not None:
            mine, theirs = ({k: v for k, v in vars(each).items() if k != "saved"} for each in (mine, theirs))
        if field.name not in ("origin_id", "series_id"):
            np.testing.assert_equal(mine, theirs, field.name)


def reopened(study, path, view_state=ViewState()):
    drain(save_study(path, study, view_state))
    return drain(load_study(path))


def rewritten(path, change):
    """The file with its members passed through `change`, and with valid checksums."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    target = path.with_stem("changed")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return target


def truncated_or_altered(saved, seed):
    random, content = np.random.default_rng(seed), bytearray(saved.read_bytes())
    if random.random() < 0.3:
        content = content[: random.integers(len(content))]
    else:
        content[random.integers(len(content))] ^= 1 << random.integers(8)
    (damaged := saved.with_stem("damaged")).write_bytes(content)
    return damaged


def forged_array(content, random):
    array, buffer = np.load(io.BytesIO(content)), io.BytesIO()
    array = array if array.size else np.zeros(3, array.dtype)
    array.flat[random.integers(array.size)] = np.array(random.choice([-5, 1, 250, 2**40])).astype(array.dtype)
    np.save(buffer, [array, array, array[1:], array.astype(object)][random.integers(4)])
    return buffer.getvalue()


@pytest.fixture
def saved(tmp_path):
    study = study_of(written(patients(40), tmp_path / "patients.csv"))
    return drain(save_study(tmp_path / "saved.knnstudy", study, ViewState()))


@reusing_tmp_path
@given(
    st.sampled_from(list(GENERATORS)),
    models,
    st.builds(
        Splitting, st.sampled_from(Scheme), st.integers(2, 9), st.integers(1, 3), seed=st.integers(0, 2**31)
    ),
    st.frozensets(st.sampled_from(Overlay)),
    st.text().map("class {}".format),
    st.none()
    | st.builds(RowRef, st.integers(1, 9), st.booleans())
    | st.tuples(st.floats(-9, 9), st.floats(-9, 9)),
)
def test_save_then_open_is_the_identity(tmp_path, generator, model, splitting, overlays, name, pinned):
    dataset = generate(replace(default_recipe(generator), n=30))
    dataset = dataset.with_points(dataset.x[:3] / 3, np.ones(3)).without(np.array([2]))
    study = Study.of(dataset.with_class_renamed(0, name) if dataset.classes else dataset)
    canvas = CanvasSettings(study.canvas.axes, overlays=overlays)
    study = replace(
        study, model=model, splitting=splitting, canvas=canvas, pins=(Pin(3, model),), picked=model
    )
    view_state = ViewState("results", (0.1, 1 / 3, -5.0, 1e9), RowRef(4), pinned, True)
    again, seen = reopened(study, tmp_path / "a.knnstudy", view_state)
    assert_same(again, study)
    assert seen == view_state
    if splitting.scheme is not Scheme.NONE:
        np.testing.assert_equal(DataSplit.of(again).folds().of_row, DataSplit.of(study).folds().of_row)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_studies_open_again(tmp_path, name):
    assert_same(reopened(AWKWARD[name], tmp_path / "a.knnstudy")[0], AWKWARD[name])


@pytest.mark.parametrize(
    ("version", "rows", "errors"),
    [
        (1, (345, 1), (0, 1 / 86, 0.007692307692307693, 0.006201432444983826)),
        (2, (150, 0), (18 / 112, 8 / 38, 0.2590909090909091, 0.034417626338183474)),
    ],
)
def test_a_file_of_each_version_opens_whole_and_gives_the_numbers_it_gave(version, rows, errors):
    path = VERSION_1.with_stem(f"version{version}")
    with zipfile.ZipFile(path) as archive:
        stored = json.loads(archive.read("study.json"))
    study, view_state = drain(load_study(path))
    assert stored["version"] == version

    def holds(now, then):
        return all(holds(now[key], then[key]) for key in then) if isinstance(then, dict) else now == then

    assert holds(settings_of(study), stored["settings"]) and holds(to_plain(view_state), stored["view"])
    assert (len(study.dataset), study.dataset.fold_keys.drawn.sum()) == rows
    assert drain(error_curves(ValidationSetup.of(study), (study.k,))).knn.at(0) == pytest.approx(errors)


def test_a_version_1_file_without_a_rule_for_vote_ties_keeps_the_nearest_member(tmp_path):
    def without_the_rule(members):
        description = json.loads(members["study.json"])
        description["settings"] |= {"model": {}, "picked": {"p": 2}, "pins": [{"k": 2}]}
        members["study.json"] = json.dumps(description)

    study, _ = drain(load_study(rewritten(Path(shutil.copy(VERSION_1, tmp_path)), without_the_rule)))
    assert {model.vote_ties for model in (study.model, study.picked, study.pins[0].model)} == {
        NearestMember()
    }


def test_a_version_1_file_keeps_its_double_descent():
    analysis, data = descent.requests(drain(load_study(VERSION_1))[0])["features"]
    found = drain(analysis(data))
    assert (found.first_minimum(0), found.test[-1, 0]) == pytest.approx((0.469922, 0.509870), rel=1e-5)


def test_the_saved_split_is_used_even_if_shuffling_changes(saved, monkeypatch):
    before = drain(error_curves(ValidationSetup.of(drain(load_study(saved))[0]))).numbers()
    monkeypatch.setattr(Splitter, "_random", lambda _, purpose: np.random.default_rng(purpose + 77))
    np.testing.assert_equal(
        drain(error_curves(ValidationSetup.of(drain(load_study(saved))[0]))).numbers(), before
    )


@settings(reusing_tmp_path, max_examples=150)
@given(seeds)
def test_a_truncated_or_altered_file_is_refused_or_intact(saved, seed):
    damaged = truncated_or_altered(saved, seed)
    try:
        study, _ = drain(load_study(damaged))
    except InputError as error:
        assert "damaged.knnstudy is damaged" in str(error)
    else:
        assert_same(study, drain(load_study(saved))[0])


@settings(reusing_tmp_path, max_examples=300)
@given(seeds)
def test_a_forged_file_is_refused_or_usable(saved, seed):
    random = np.random.default_rng(seed)

    def forge(members):
        name = "study.json" if random.random() < 0.6 else random.choice(list(members))
        if name == "study.json":
            owner = node = root = json.loads(members[name])
            while isinstance(node, dict | list) and node and (node is root or random.random() < 0.9):
                key = random.choice(list(node)) if isinstance(node, dict) else random.integers(len(node))
                owner, node = node, node[key]
            values = [None, -1, 0, 3, 10**30, 1e308, "", "x", [], [7], {}, True]
            owner[key] = values[random.integers(len(values))]
            members[name] = json.dumps(root)
            return
        members[name] = forged_array(members[name], random)

    try:
        study, view_state = drain(load_study(rewritten(saved, forge)))
        curves = drain(error_curves(ValidationSetup.of(study), study.k_limit))
        picture = drain(canvas_picture(CanvasSpec.of(study, view_state.row), study.k, None, False))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(picture.scene.training.y) == curves.training_rows


def test_a_newer_file_and_an_oversized_one_are_named_as_such(saved, monkeypatch):
    newer = rewritten(
        saved, lambda m: m.update({"study.json": json.dumps({"format": "knnstudy", "version": 99})})
    )
    with pytest.raises(InputError, match="saved by a newer kNN Studio"):
        drain(load_study(newer))
    monkeypatch.setattr("knnstudio.study.files.schema.MAX_ARRAY_BYTES", 1 << 20)
    with pytest.raises(InputError, match="more than a study can hold"):
        drain(load_study(rewritten(saved, lambda members: members.update({"x.npy": bytes(2 << 20)}))))


@pytest.mark.parametrize(
    ("failing", "code"), [("os.fsync", errno.ENOSPC), ("pathlib.Path.open", errno.EROFS)]
)
def test_a_full_disk_or_a_read_only_folder_leaves_the_old_file(saved, monkeypatch, failing, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    before, listing = saved.read_bytes(), set(saved.parent.iterdir())
    with monkeypatch.context() as patch, pytest.raises(InputError, match=os.strerror(code)):
        patch.setattr(failing, fail)
        drain(save_study(saved, AWKWARD["one class"], ViewState()))
    assert (saved.read_bytes(), set(saved.parent.iterdir())) == (before, listing)


def test_a_kill_during_a_save_leaves_the_old_file(saved):
    script = (
        "import os, sys, pathlib, knnstudio.study.files.writing as w; from tests.awkward import AWKWARD;"
        "steps = w.save_study(pathlib.Path(sys.argv[1]), AWKWARD['one class'], w.ViewState());"
        "next(steps); os._exit(9)"
    )
    before = saved.read_bytes()
    assert (
        subprocess.run([sys.executable, "-c", script, saved], cwd=Path(__file__).parents[3]).returncode == 9
    )
    assert saved.read_bytes() == before


def test_levels_may_outnumber_the_other_parts_of_a_description(tmp_path, monkeypatch):
    frame = patients(2000).assign(code=[f"c{row}" for row in range(2000)])
    study = study_of(written(frame, tmp_path / "patients.csv"))
    monkeypatch.setattr("knnstudio.study.files.schema.MAX_DESCRIPTION_VALUES", 1000)
    assert_same(reopened(study, tmp_path / "a.knnstudy")[0], study)
