"""Which parts of a plot are hidden. `ViewState.hidden` describes the ids."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

CONCEALED = "-"


@dataclass(frozen=True)
class Hidden:
    """The ids that one plot doesn't draw. The `concealed` among them are left out of its legend too."""

    ids: frozenset[str] = frozenset()
    concealed: frozenset[str] = frozenset()

    @classmethod
    def of(cls, entries: Collection[str], plot: str) -> "Hidden":
        concealed = (entry for entry in entries if entry.startswith(CONCEALED))
        return cls(
            frozenset(_id_in(plot, entry) for entry in entries),
            frozenset(_id_in(plot, entry) for entry in concealed),
        )

    def __contains__(self, part: str) -> bool:
        return part in self.ids


def toggled(entries: tuple[str, ...], plot: str, ids: tuple[str, ...], conceal: bool) -> tuple[str, ...]:
    """The entries after a click in this plot's legend. `ids` are the clicked part's, outermost first."""
    if conceal:
        return (*(each for each in entries if each != f"{plot}.{ids[-1]}"), f"{CONCEALED}{plot}.{ids[-1]}")
    others = tuple(entry for entry in entries if _id_in(plot, entry) not in ids)
    return others if others != entries else (*entries, f"{plot}.{ids[-1]}")


def id_of(label: str) -> str:
    """A legend entry's default id: "Mean fit" gives mean_fit, "Bias²" bias2, and "kNN, k = 5" knn."""
    name = re.split(r", | \(", unicodedata.normalize("NFKC", label).lower())[0]
    return "_".join(re.findall(r"\w+", name))


def class_id(index: int) -> str:
    return f"class_{index}"


def _id_in(plot: str, entry: str) -> str:
    """An entry for another plot keeps that plot's name, and so matches no id."""
    return entry.removeprefix(CONCEALED).removeprefix(f"{plot}.")
