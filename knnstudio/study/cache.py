"""Recent results, bounded in bytes."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

from knnstudio.study.footprint import Footprint, count_within_budget, footprint


class ResultCache:
    """A least-recently-used cache of at most `most` results and `budget` bytes."""

    def __init__(self, budget: int = 192 << 20, most: int = 96) -> None:
        self._budget = budget
        self._most = most
        self._entries: OrderedDict[Hashable, tuple[Any, Footprint]] = OrderedDict()

    def get(self, key: Hashable) -> Any:
        """The result, or None."""
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: Hashable, result: Any) -> None:
        # A key keeps its dataset alive, so it counts too.
        self._entries[key] = result, footprint((key, result))
        kept = count_within_budget((arrays for _, arrays in reversed(self._entries.values())), self._budget)
        while len(self._entries) > min(kept, self._most):
            self._entries.popitem(last=False)
