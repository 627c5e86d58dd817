"""Pieces of the sentences in notes and errors."""

import re
from collections.abc import Sequence

LONGEST_QUOTE = 60


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(name: str, most: int = 24) -> str:
    """A name on one line, to stand beside numbers. It loses its middle, as names often differ at the end."""
    name = " ".join(name.split())
    tail = most // 3
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"


def with_short_words(text: str) -> str:
    """A text for a narrow label, which can't wrap inside a long word such as a file name."""
    return re.sub(r"\S+", lambda word: shortened(word[0]), text)


def quoted(text: str) -> str:
    return f"“{text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + '…'}”"


def joined(parts: Sequence[str], most: int = 6) -> str:
    """a, b and c; or a, b and 7 more."""
    shown = [*parts[:most], f"{len(parts) - most:,} more"] if len(parts) > most else parts
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def listed(names: Sequence[str], most: int = 6) -> str:
    return joined([quoted(name) for name in names], most)
