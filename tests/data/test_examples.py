import numpy as np
import pytest
from sklearn import datasets

from knnstudio.data.examples import EXAMPLES, load_example
from knnstudio.engine.progress import drain


@pytest.mark.parametrize("key", ["iris", "wine", "breast_cancer", "digits"])
def test_examples_equal_their_originals(key):
    dataset, active = drain(load_example(key))
    original = getattr(datasets, f"load_{key}")()
    np.testing.assert_array_equal(dataset.x[:, active], original.data)
    assert len(set(zip(dataset.y, original.target, strict=True))) == len(dataset.classes)
    assert len(dataset.classes) == len(original.target_names)
    assert dataset.notes == (EXAMPLES[key].credit,)


def test_penguins_have_categories_and_gaps():
    dataset, active = drain(load_example("penguins"))
    assert (dataset.name, dataset.classes) == ("Penguins", ("Adelie", "Chinstrap", "Gentoo"))
    assert np.bincount(dataset.y).tolist() == [152, 68, 124]
    assert (len(active), dataset.categorical.sum(), np.isnan(dataset.x).sum()) == (7, 2, 8)
