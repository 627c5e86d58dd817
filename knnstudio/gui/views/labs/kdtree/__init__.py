"""The kd-tree lab."""

import math
from collections.abc import Hashable
from dataclasses import replace

from knnstudio.data.tables.wording import counted, shortened
from knnstudio.engine.arrays import Array
from knnstudio.gui.context import AppContext
from knnstudio.gui.panels.model import VOTES
from knnstudio.gui.plotting.dragging import Placing
from knnstudio.gui.views.labs.kdtree import figures
from knnstudio.gui.views.labs.kdtree.stepper import Stepper
from knnstudio.gui.views.labs.lab import LabContent, LabPage
from knnstudio.gui.views.labs.marks import figure
from knnstudio.gui.widgets.basic import figure_text
from knnstudio.labs.kdtree import ALL_STEPS, KdtreeView, simulation
from knnstudio.labs.kdtree.simulation import Search, Tree
from knnstudio.study.study import Study


class KdtreePage(LabPage):
    """A kd-tree of the training rows, as it is built or searched. Hiding `search` holds the search back."""

    key, lab, work = "kdtree", simulation, "Searching the tree"
    reseed_text = ""
    unused_controls = VOTES

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.add_views(KdtreeView)
        self.add_number("Leaf size", "leaf_size", "A cell with more points than this is split.")
        self.stepper = Stepper(self._step_to)
        self.strip.addWidget(self.stepper)
        self.named("search").pointer = Placing(self.named("search"), self._drag)

    @property
    def uses_k(self) -> bool:
        return self.context.study.labs.kdtree.view is KdtreeView.SEARCH

    def subject(self, study: Study) -> Hashable:
        return study.dataset.origin_id, study.features

    def content(self, study: Study) -> LabContent:
        settings = study.labs.kdtree
        if settings.view is KdtreeView.BUILD:
            tree, splits = self.result("tree"), settings.splits
            self.stepper.show_step(splits, len(tree.splits) if tree else 0)
            drawings = {"cells": figures.draw_building, "grown": figures.draw_grown_tree}
            shown = {
                name: figure(draw, figures.cell_numbers, tree, splits) for name, draw in drawings.items()
            }
            return LabContent(shown, _on_building(tree, splits) if tree else "")
        held_back = "search" in self.context.document.view_state.hidden_in(self.named("search").scope)
        visits, search = 0 if held_back else settings.visits, self.result("search")
        self.stepper.show_step(visits, search.length if search and not held_back else 0)
        search = search and search.after(visits)
        return LabContent(
            {
                "search": figure(figures.draw_searching, figures.visit_numbers, search),
                "searched": figure(figures.draw_searched_tree, figures.visit_numbers, search),
            },
            _on_searching(search) if search else "",
        )

    def _step_to(self, step: int, gesture: Hashable) -> None:
        """The last step is kept as all, so that a search stays finished while its query is dragged."""
        name = "visits" if self.uses_k else "splits"
        shown = ALL_STEPS if step == self.stepper.slider.maximum() else step
        self.context.document.set(f"labs.kdtree.{name}", shown, "Change the step", gesture)

    def _drag(self, place: Array, gesture: Hashable) -> None:
        if search := self.result("search"):
            low, high = search.tree.cells[0].box
            across, up = ((place - low) / (high - low)).clip(0, 1).tolist()
            settings = replace(self.context.study.labs.kdtree, across=across, up=up)
            self.context.document.set("labs.kdtree", settings, "Move the query", gesture)


def _on_building(tree: Tree, splits: int) -> str:
    if splits >= len(tree.splits):
        levels = counted(tree.cells[-1].depth, "level")
        leaves = counted(len(tree.splits) + 1, "leaf", "leaves")
        return f"The tree is complete: {leaves}, under {levels} of splits."
    if not splits:
        return f"One cell, the root, holds all {len(tree.points):,} points. Go forward to split it."
    cell, (lesser, greater) = tree.splits[splits - 1], tree.cells[2 * splits - 1 : 2 * splits + 1]
    name = shortened(tree.names[cell.axis])
    return (
        f"Split {splits:,}: these {len(cell.rows):,} points spread most in {name}. A cut in their middle, at "
        f"{figure_text(cell.cut)}, divides them into {len(lesser.rows):,} and {len(greater.rows):,}."
    )


def _on_searching(search: Search) -> str:
    if not search.visits:
        return "Drag the query. The search will begin in the leaf that holds it."
    visit, radius = search.visits[-1], figure_text(search.radius)
    points, gap = counted(len(search.tree.cells[visit.cell].rows), "point"), figure_text(visit.gap)
    if len(search.visits) == search.length:
        measured, count = len(search.rows(pruned=False)), len(search.tree.points)
        return (
            f"Done, with a ball of radius {radius}. The search measured {measured:,} of the "
            f"{count:,} distances that brute force would, and saved {100 - 100 * measured / count:.3g}%. "
            f"It also checked the distance to {counted(visit.checks, 'cell')}."
        )
    if visit.pruned:
        return f"This cell is {gap} away, beyond the ball's radius of {radius}. Prune it, with its {points}."
    if len(search.visits) == 1:
        reason = "The query is in this leaf"
    elif math.isinf(search.visits[-2].radius):
        reason = f"Fewer than {search.k:,} points have been measured, so this leaf is visited too"
    else:
        reason = (
            f"This leaf is {gap} away, within the ball's radius of {figure_text(search.visits[-2].radius)}"
        )
    outcome = f" The ball's radius is now {radius}." if math.isfinite(search.radius) else ""
    return f"{reason}. Measure its {points}.{outcome}"
