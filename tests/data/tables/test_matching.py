import numpy as np
import pytest

from knnstudio.data.tables.matching import match_features, read_like, with_test_table
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.roles import Roles, to_dataset
from knnstudio.data.tables.table import Pasted
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain

TRAINING = "size,code,kind\n1,01,a\n2,x,b\n3,y,a\n4,x,b\n5,NA,a\n"  # codes: 01, (missing), x, y
NAN = np.nan


def dataset_of(text, target):
    return to_dataset(drain(read_table(Pasted(text))), Roles(target))[0]


def matched(text, dataset, needed=(0, 1)):
    return match_features(drain(read_like(Pasted(text), dataset)), dataset, needed)


@pytest.fixture
def dataset():
    return dataset_of(TRAINING, "kind")


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("extra,CODE,Size\n0,X,7\n0,new,8\n", [[7, 2], [8, 4]]),
        ("size,code\n7,01\n", [[7, 0]]),
        ("size,code\n7,1.0\n", [[7, 0]]),
        ("size,code\nNA,?\n", [[NAN, 1]]),
        ("size,code\n7,\n8,\n", [[7, 1], [8, 1]]),
        ("7,y\n8,x\n", [[7, 3], [8, 2]]),
        ("7,y,a\n8,x,b\n", [[7, 3], [8, 2]]),
        ("b,7,y\n", [[7, 3]]),
    ],
)
def test_new_rows_get_the_datasets_codes(dataset, text, x):
    np.testing.assert_array_equal(matched(text, dataset), x)


def test_only_needed_features_must_be_there(dataset):
    np.testing.assert_array_equal(matched("size\n7\n", dataset, (0,)), [[7, NAN]])
    with pytest.raises(InputError, match="lacks 1 feature of the model: “code”"):
        matched("size\n7\n", dataset)


def test_words_for_a_number_are_refused(dataset):
    with pytest.raises(InputError, match=r"“size” must hold numbers, but row 1 .* “big”"):
        match_features(drain(read_table(Pasted("size,code\nbig,x\n"))), dataset, (0, 1))


@pytest.mark.parametrize("text", ["1,7.5,3\n", "7.5,3\n"])
def test_files_without_headers_match_by_place_with_or_without_the_target(text):
    dataset = dataset_of("0,5.5,1\n1,6.5,2\n", "column1")
    assert matched(text, dataset).tolist() == [[7.5, 3]]


def test_columns_named_by_numbers_are_matched_by_name():
    dataset = dataset_of("kind,2019,2020\na,5,1\nb,6,2\n", "kind")
    assert matched("2020,2019\n3,7\n", dataset).tolist() == [[7, 3]]


def test_places_that_could_mean_two_things_are_refused():
    with pytest.raises(InputError, match="Add a first line with the names"):
        matched("3,1,2\n", dataset_of("a,b,y\n1,2,0.5\n", "y"))


def test_a_test_file_brings_its_rows_and_its_own_classes(dataset):
    table = drain(read_like(Pasted("kind,size,code\nB,7,x\n,8,x\nc,9,y\n"), dataset))
    tested = with_test_table(dataset, table, (0, 1))
    assert tested.classes == ("a", "b", "c")
    assert (tested.test.x.tolist(), tested.test.y.tolist()) == ([[7, 2], [9, 3]], [1, 2])
    assert any(note.startswith("Left out 1 row") for note in tested.notes)


def test_a_test_file_needs_the_target(dataset):
    with pytest.raises(InputError, match="no column “kind”"):
        with_test_table(dataset, drain(read_like(Pasted("size,code\n7,x\n"), dataset)), (0, 1))


def test_numeric_classes_and_regression_targets_match_by_value():
    classes, numbers = dataset_of("x,y\n1,-1\n2,1\n", "y"), dataset_of("x,y\n1,0.5\n2,1\n", "y")
    table = drain(read_table(Pasted("y,x\n1.0,5\n-1.0,6\n")))
    assert with_test_table(classes, table, (0,)).test.y.tolist() == [1, 0]
    assert with_test_table(numbers, table, (0,)).test.y.tolist() == [1, -1]
