"""Timings in words."""

from knnstudio.labs.cost.simulation import Timings


def names(found: Timings) -> tuple[str, str]:
    """What varies, and what stays."""
    return ("n", f"p = {found.ps[0]}") if found.varied is found.ns else ("p", f"n = {found.ns[0]:,}")


def crossing(found: Timings) -> str:
    return f"{names(found)[0]} ≈ {float(f'{found.crossing:.2g}'):,.0f}"


def winner(found: Timings) -> str:
    """For timings of which at least one is complete."""
    where = f"from {crossing(found)}" if found.crossing else "throughout"
    return f"{'the tree' if found.tree_wins[-1] else 'brute force'} wins {where}"
