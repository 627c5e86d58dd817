"""How much memory frozen objects hold, given that they share arrays."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from knnstudio.data.dataset import Dataset

Footprint = dict[int, int]

# Nearly every result refers to a dataset, which may have thousands of columns to walk.
_of_datasets: WeakKeyDictionary[Dataset, Footprint] = WeakKeyDictionary()


def footprint(value: object) -> Footprint:
    """The bytes of each array within nested dataclasses and tuples, by the array's identity."""
    found: Footprint = {}
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, np.ndarray):
            owner = part.base if isinstance(part.base, np.ndarray) else part
            found[id(owner)] = owner.nbytes
        elif isinstance(part, Dataset):
            if part not in _of_datasets:
                arrays = part.x, part.y, part.row_numbers, part.extra_values, part.fold_keys, part.test
                _of_datasets[part] = footprint(arrays)
            found |= _of_datasets[part]
        elif isinstance(part, tuple):
            waiting += part
        elif hasattr(part, "__dataclass_fields__"):
            waiting += vars(part).values()
    return found


def count_within_budget(newest_first: Iterable[Footprint], budget: int) -> int:
    """How many of these fit the budget in bytes. The newest is in use anyway, so its arrays don't count."""
    seen: set[int] = set()
    count = 0
    for arrays in newest_first:
        if count:
            budget -= sum(map(arrays.__getitem__, arrays.keys() - seen))
        if budget < 0:
            break
        seen.update(arrays)
        count += 1
    return count
