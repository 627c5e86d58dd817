import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnstudio.data.dataset import MISSING
from knnstudio.data.generators import blank
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.roles import Guess, Roles, guess_target, likely_targets, to_dataset
from knnstudio.data.tables.table import Pasted
from knnstudio.data.tables.writing import write_csv
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.study.analyses.row_table import data_numbers
from tests.tables import BUNDLED

HEADER = "id,size,colour,grade\n"
LINES = ["7,1.5,red,10\n", "8,,blue,2\n", "9,3,,10\n", "4,4,red,\n", "5,5,blue,2\n"]


def read(text):
    return drain(read_table(Pasted(text)))


@pytest.fixture
def table():
    return read(HEADER + "".join(LINES))


def test_a_dataset_keeps_what_the_table_says(table):
    dataset, active = to_dataset(table, Roles("grade"))
    assert [feature.name for feature in dataset.features] == ["size", "colour"]
    assert active == (0, 1)
    assert dataset.features[1].levels == (MISSING, "blue", "red")
    np.testing.assert_array_equal(dataset.x, [[1.5, 2], [np.nan, 1], [3, 0], [5, 1]])
    assert (dataset.classes, dataset.y.tolist()) == (("2", "10"), [1, 0, 1, 0])
    assert dataset.row_numbers.tolist() == [1, 2, 3, 5]
    assert (dataset.extras[0].name, dataset.extra_values[:, 0].tolist()) == ("id", [7, 8, 9, 5])
    assert dataset.is_table
    for start in ("Ignored “id” (ID)", "Left out 1 row", "1 missing number", "1 missing category"):
        assert any(note.startswith(start) for note in dataset.notes)


def test_features_that_are_off_stay_in_the_dataset_and_an_ignored_one_can_be_asked_for(table):
    dataset, active = to_dataset(table, Roles(" GRADE", ("Colour", "id"), classification=False))
    assert [feature.name for feature in dataset.features] == ["id", "size", "colour"]
    assert (active, dataset.extras, dataset.classes) == ((0, 2), (), ())
    assert dataset.y.tolist() == [10, 2, 10, 2]


@given(st.permutations(LINES))
def test_codes_do_not_depend_on_row_order(lines):
    first, second = (to_dataset(read(HEADER + "".join(rows)), Roles("grade"))[0] for rows in (LINES, lines))
    assert (first.features, first.classes) == (second.features, second.classes)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (Roles("mark"), "no column called “mark”. Its columns are “id”, “size”, “colour” and “grade”"),
        (Roles("grade", ("grade",)), "can't be a feature too"),
        (Roles("grade", ()), "at least one feature"),
        (Roles("colour", classification=False), "Regression needs numbers"),
    ],
)
def test_impossible_roles_are_refused(table, roles, message):
    with pytest.raises(InputError, match=message):
        to_dataset(table, roles)


def test_too_many_classes_are_refused():
    table = read("x,y\n" + "".join(f"0.5,{row}\n" for row in range(201)))
    with pytest.raises(InputError, match="limit of 200 classes"):
        to_dataset(table, Roles("y", classification=True))


@pytest.mark.parametrize(
    ("values", "classes"),
    [([0, 1] * 2, 2), ([*range(10)] * 2, 10), ([*range(11)] * 3, 0), ([0.5, 1.5] * 5, 0), ([3, 9, 4, 20], 0)],
)
def test_only_a_few_repeating_whole_numbers_are_classes(values, classes):
    dataset, _ = to_dataset(read("x,y\n" + "".join(f"0.5,{value}\n" for value in values)), Roles("y"))
    assert len(dataset.classes) == classes


@pytest.mark.parametrize("name", ["x", "n"])
def test_a_counting_column_is_kept_when_it_is_the_only_feature(name):
    dataset, active = to_dataset(
        read(f"{name},y\n" + "".join(f"{x},{x / 7}\n" for x in range(20))), Roles("y")
    )
    assert (dataset.x[:, 0].tolist(), active) == (list(range(20)), (0,))


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        ("Class,a,b\n1,2,3\n", Guess("Class", True)),
        ("x,y,colour\n1,2,red\n3,4,blue\n", Guess("colour", False)),
        ("class,x,y\n1,2,3\n", Guess("class", True)),
        ("a,b,kind\n1,2,red\n3,4,blue\n", Guess("kind", True)),
        ("x,y,z\n1,2,3\n", Guess("z", False)),
        ("sex,height,weight\nf,1.5,60\nm,1.75,70\n", Guess("sex", False)),
        ("price,rooms,area\n1,2,3\n", Guess("price", False)),
        ("class,a,target\n1,2,3\n", Guess("class", False)),
    ],
)
def test_guesses(text, guess):
    assert guess_target(read(text)) == guess


@pytest.mark.parametrize(
    ("name", "guess"),
    [
        ("sine_train.csv", Guess("y", True)),
        ("esl_mixture_train.csv", Guess("y", True)),
        ("letter.csv", Guess("lettr", True)),
        ("zip.test.gz", Guess("column1", True)),
        ("house_votes_84.csv", Guess("party", False)),
        ("mcycle.csv", Guess("accel", False)),
    ],
)
def test_guesses_on_published_files(public_data, name, guess):
    assert guess_target(drain(read_table(public_data / name))) == guess


@pytest.mark.parametrize("name", ["iris.csv", "penguins.csv"])
def test_guesses_on_bundled_files(name):
    assert guess_target(drain(read_table(BUNDLED / name))) == Guess("species", True)


def test_a_column_named_like_its_file_is_offered_first(tmp_path):
    (tmp_path / "Default.csv").write_text("student,default,balance,income\nNo,No,1.5,2\nYes,Yes,3,4.5\n")
    assert likely_targets(drain(read_table(tmp_path / "Default.csv"))) == ("default", "income", "student")


def test_drawn_classes_named_like_fractions_open_again_as_classes():
    drawing = replace(blank(classification=True), classes=("0.5", "1.5", "2.5"))
    for label in range(3):
        drawing = drawing.with_points(np.array([[label / 3, 0.25]]), np.array([label]))
    write_csv(stream := io.StringIO(), data_numbers(drawing))
    dataset, _ = to_dataset(read(stream.getvalue()), Roles("class"))
    assert (dataset.classes, dataset.y.tolist()) == (drawing.classes, [0, 1, 2])
