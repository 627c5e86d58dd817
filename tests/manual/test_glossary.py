from collections import Counter

import pytest

from knnstudio.manual import page
from knnstudio.manual.glossary import explanation, terms


def test_every_entry_is_read_and_no_label_has_two():
    own = terms()[: page("glossary").count("\n## ")]
    assert all(f"## {term.name}\n{term.text}\n" in page("glossary") for term in own)
    assert Counter(label for term in own for label in term.labels).most_common(1)[0][1] == 1
    assert all(term.text.endswith(".") and len(term.text) < 220 for term in terms())


@pytest.mark.parametrize(
    ("label", "place", "name"),
    [
        ("CV ± SE", "error", "Cross-validation"),
        ("Test points (2,000 of 10,000)", "canvas", "Test points"),
        ("k = √n", "growth", "k = √n"),
        ("k = 1,000", "growth", "kNN"),
        ("Mean", "bias", "Mean fit"),
        ("Mean", "folds", "Mean over shuffles"),
        ("Mean", "Model", "Mean baseline"),
        ("Rank", "", "Rank"),
        ("Rank", "Scaling", "Scaling: Rank"),
        ("Vote for B:  0%", "canvas", "Probability shading"),
        ("price:  12.5", "canvas", "Colour scale"),
        ("#17", "", "Neighbour"),
    ],
)
def test_a_label_finds_its_entry(label, place, name):
    assert explanation(label, place) == next(term.text for term in terms() if term.name == name)


@pytest.mark.parametrize("label", ["", "Mean", "k = many", "flipper_length", "(.*"])
def test_other_text_has_none(label):
    assert explanation(label) == ""
