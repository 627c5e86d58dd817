"""Classic tables that come with the app."""

from dataclasses import dataclass, replace
from importlib import resources

from knnstudio.data.dataset import Dataset
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.roles import Roles, to_dataset
from knnstudio.engine.progress import Steps


@dataclass(frozen=True)
class Example:
    """The description of a bundled table, whose file is named after its key in `EXAMPLES`."""

    label: str
    summary: str
    credit: str
    target: str


EXAMPLES = {
    "iris": Example(
        "Iris",
        "150 flowers of 3 species, with 4 measurements each",
        "Data: R. A. Fisher (1936).",
        "species",
    ),
    "wine": Example(
        "Wine",
        "178 wines of 3 cultivars, with 13 chemical measurements on very different scales",
        "Data: M. Forina et al., from the UCI Machine Learning Repository.",
        "cultivar",
    ),
    "breast_cancer": Example(
        "Breast cancer",
        "569 tumours, benign or malignant, with 30 measurements of their cell nuclei",
        "Data: W. H. Wolberg, W. N. Street and O. L. Mangasarian, University of Wisconsin.",
        "diagnosis",
    ),
    "digits": Example(
        "Digits",
        "1,797 handwritten digits as images of 8 × 8 pixels",
        "Data: E. Alpaydin and C. Kaynak, from the UCI Machine Learning Repository.",
        "digit",
    ),
    "penguins": Example(
        "Penguins",
        "344 penguins of 3 species, with numbers, categories and missing values",
        "Data: K. Gorman and Palmer Station LTER, published by A. Horst, A. Hill and K. Gorman (2020).",
        "species",
    ),
}


def load_example(key: str) -> Steps[tuple[Dataset, tuple[int, ...]]]:
    """The example's dataset, and the indices of its features that are switched on."""
    example = EXAMPLES[key]
    with resources.as_file(resources.files(__name__) / f"{key}.csv") as path:
        table = yield from read_table(path)
    credited = replace(table, name=example.label, notes=(example.credit, *table.notes))
    return to_dataset(credited, Roles(example.target))
