import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import StepRef
from knnstudio.course.files.reading import load_course
from knnstudio.course.files.writing import save_course
from knnstudio.course.handout import handout_pages
from knnstudio.course.opening import captured, open_step, open_steps
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.engine.validation.splits import Splitter
from knnstudio.engine.voting import NearestMember
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.settings import settings_of
from tests.course.samples import small_course
from tests.samples import seeds
from tests.study.files.test_study_file import (
    assert_same,
    forged_array,
    reusing_tmp_path,
    rewritten,
    truncated_or_altered,
)

VERSION_1 = Path(__file__).parent / "version1.knncourse"


def reopened(course, path):
    drain(save_course(path, course))
    return drain(load_course(path))


def assert_same_course(left, right):
    def without_studies(course):
        steps = {ref: replace(step, data={}, settings={}, view={}) for ref, step in course.steps.items()}
        return replace(course.with_steps(steps), stored={})

    assert without_studies(left) == without_studies(right)
    for mine, theirs in zip(drain(open_steps(left)).values(), drain(open_steps(right)).values(), strict=True):
        assert_same(mine[0], theirs[0])
        assert mine[1] == theirs[1]


def errors_of(course):
    studies = (study for study, _ in drain(open_steps(course)).values())
    return [drain(error_curves(ValidationSetup.of(study), (study.k,))).knn.at(0) for study in studies]


def described(path, change):
    def rewrite(members):
        change(description := json.loads(members["course.json"]))
        members["course.json"] = json.dumps(description)

    return rewritten(path, rewrite)


def steps_in(description):
    return description["chapters"][0]["lessons"][0]["steps"]


@pytest.fixture
def saved(tmp_path):
    (path := tmp_path / "saved.knncourse").write_bytes(VERSION_1.read_bytes())
    return path


@pytest.mark.parametrize("make", [small_course, builtin_course])
def test_save_then_open_is_the_identity(tmp_path, make):
    assert_same_course(reopened(make(), tmp_path / "a.knncourse"), make())


def test_each_dataset_and_each_split_is_stored_once(tmp_path):
    course, ref = small_course(), StepRef("moons")
    course, again = captured(course, *drain(open_step(course, ref)))  # equal rows, generated anew
    course = replace(course, stored=course.stored | {"unused": course.stored["1"].without(np.array([0]))})
    assert len(reopened(course.with_steps({ref: again}), tmp_path / "a.knncourse").stored) == 3
    names = zipfile.ZipFile(tmp_path / "a.knncourse").namelist()
    assert sum(name.endswith("/held_out.npy") for name in names) == 5


def test_numbers_hold_on_a_machine_with_other_random_numbers(tmp_path, monkeypatch):
    before = errors_of(small_course())
    drain(save_course(tmp_path / "a.knncourse", small_course()))
    monkeypatch.setattr(Splitter, "_random", lambda _, purpose: np.random.default_rng(purpose + 77))
    assert errors_of(small_course())[1] != before[1]
    passed_on = reopened(drain(load_course(tmp_path / "a.knncourse")), tmp_path / "b.knncourse")
    np.testing.assert_equal(errors_of(passed_on), before)


def test_a_version_1_file_opens_whole_and_gives_the_numbers_it_gave():
    def holds(now, then):
        return all(holds(now[key], then[key]) for key in then) if isinstance(then, dict) else now == then

    stored = json.loads(zipfile.ZipFile(VERSION_1).read("course.json"))
    course = drain(load_course(VERSION_1))
    written = [
        step for chapter in stored["chapters"] for each in chapter["lessons"] for step in each["steps"]
    ]
    for (ref, step), then in zip(course.steps.items(), written, strict=True):
        assert holds(settings_of(drain(open_steps(course))[ref][0]), then["settings"])
        assert holds(step.view, then["view"])
    for step, original in zip(course.steps.values(), small_course().steps.values(), strict=True):
        assert replace(step, data=original.data, settings=original.settings, view=original.view) == original
    _, test, cv, _ = zip(*errors_of(course), strict=True)
    np.testing.assert_allclose(test, [0.1326, 0.1308, 0.1557, 1 / 38, 0.04, np.nan])
    np.testing.assert_allclose(cv, [0.1, 0.1, 0.05, 3 / 55, 11 / 140, 0])


def test_settings_of_an_older_study_format_are_migrated(saved):
    def older(description):
        description["study_version"] = 1
        del steps_in(description)[0]["settings"]["model"]["vote_ties"]

    study, _ = drain(open_step(drain(load_course(described(saved, older))), StepRef("moons")))
    assert study.model.vote_ties == NearestMember()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(version=2), r"newer kNN Studio \(format 2\)"),
        (lambda d: d.update(study_version=99), r"newer kNN Studio \(study format 99\)"),
        (lambda d: d.update(chapters=[]), "at least one step"),
        (lambda d: d.update(title="x" * 121), "at most 120 characters"),
        (lambda d: d["chapters"].append(d["chapters"][0]), "a name of its own"),
        (lambda d: d["stored"].update({"9": d["stored"]["1"]}), "datasets are not valid"),
        (lambda d: steps_in(d).extend(steps_in(d)[:1] * 500), "at most 500 steps"),
        (lambda d: steps_in(d)[2].update(text="x" * 4001), "at most 4,000 characters"),
        (lambda d: steps_in(d)[2].update(text="\ud800"), "is damaged"),
        (lambda d: steps_in(d)[2].update(text="".join(f"{{{{k k={k}}}}}" for k in range(61))), "at most 60"),
        (lambda d: steps_in(d)[2].update(controls=["a"] * 101), "at most 100 controls"),
        (lambda d: steps_in(d)[2].update(data={"example": "../../iris"}), "stored: Field required"),
        (lambda d: steps_in(d)[2]["settings"].update(k=0), "k: It is out of range"),
        (lambda d: steps_in(d)[2]["view"].update(window=[0, 0, 0, 0]), "no extent"),
        (lambda d: steps_in(d)[2]["question"].update(options=["a"] * 9), "at most 8 options"),
        (lambda d: steps_in(d)[2]["question"].update(tolerance=-1), "tolerance"),
        (lambda d: steps_in(d)[1]["data"].update(split=0), "folds are not valid"),
    ],
)
def test_what_is_wrong_with_any_step_is_named_before_the_course_opens(saved, change, message):
    with pytest.raises(InputError, match=message):
        drain(load_course(described(saved, change)))


def test_an_oversized_file_is_refused_before_anything_is_unpacked(saved, monkeypatch):
    monkeypatch.setattr("knnstudio.study.files.schema.MAX_ARRAY_BYTES", 1 << 20)
    large = rewritten(saved, lambda members: members.update({"data/3/x.npy": bytes(2 << 20)}))
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(InputError, match="unpacks to more than a course can hold"):
        drain(load_course(large))


def test_a_course_too_large_to_open_is_not_saved(saved, monkeypatch):
    monkeypatch.setattr("knnstudio.study.files.schema.MAX_DESCRIPTION_VALUES", 100)
    with pytest.raises(InputError, match="larger than a course file can be"):
        drain(save_course(saved, small_course()))
    assert saved.read_bytes() == VERSION_1.read_bytes()


def test_a_study_is_not_taken_for_a_course():
    with pytest.raises(InputError, match="is damaged, or is not a course"):
        drain(load_course(Path(__file__).parents[2] / "study/files/version1.knnstudy"))


@settings(reusing_tmp_path, max_examples=50)
@given(seeds)
def test_a_truncated_or_altered_file_is_refused_or_intact(saved, seed):
    damaged = truncated_or_altered(saved, seed)
    try:
        course = drain(load_course(damaged))
    except InputError as error:
        assert "damaged.knncourse is damaged" in str(error)
    else:
        assert_same_course(course, drain(load_course(saved)))


@settings(reusing_tmp_path, max_examples=50)
@given(seeds)
def test_a_forged_file_is_refused_or_can_be_played_and_saved(saved, seed):
    random = np.random.default_rng(seed)

    def forge(members):
        name = "course.json" if random.random() < 0.75 else random.choice(list(members))
        if name == "course.json":
            root = json.loads(members[name])
            places = [(root, key) for key in root]
            for owner, key in places:
                if isinstance(node := owner[key], dict | list) and (key != "labs" or random.random() < 0.1):
                    places += [
                        (node, each) for each in (node if isinstance(node, dict) else range(len(node)))
                    ]
            owner, key = places[random.integers(len(places))]
            values = [None, -1, 0, 1, 3, 10**30, 1e308, "", "x", "2", "{{k k=0}}", [], [7], ["x"], {}, True]
            owner[key] = values[random.integers(len(values))]
            members[name] = json.dumps(root)
            return
        members[name] = forged_array(members[name], random)

    try:
        course = drain(load_course(rewritten(saved, forge)))
    except InputError as error:
        assert str(error).startswith("changed.knncourse ") and str(error).endswith(".")
    else:
        assert len(drain(handout_pages(course))) >= len(course.steps)
        assert_same_course(reopened(course, saved.with_name("again.knncourse")), course)
