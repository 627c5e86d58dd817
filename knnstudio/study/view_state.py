"""The state of the views, which is saved with a study but is not on the undo stack."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from knnstudio.engine.errors import InputError
from knnstudio.engine.pca import component_scaling
from knnstudio.study.canvas.probe import Place
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.canvas.query import Query
from knnstudio.study.hidden import CONCEALED, Hidden
from knnstudio.study.study import Study

Window = tuple[float, float, float, float]


@dataclass(frozen=True)
class ViewState:
    """The open tab, the zoom and the selection.

    window: the canvas's left, right, bottom and top; None fits the view to the points.
    row: the row chosen last, which a slice can go through. pinned: what the inspector explains.
    on_test: the results are those on the test rows, not the folds.

    hidden: the ids of legend entries and other parts that aren't drawn.
      `cv` stays in the legend, dimmed, where a click brings it back.
      `-cv` is concealed: it leaves the legend too, as for what a course has yet to teach.
      `error.test` and `-error.test` hold for the plot of that name alone; `test` is also the test points.
      The error plot has train, test, cv, bayes, linear, best_k and one_se_k. The canvas has map, vote,
      points, class_0, class_1, … and each overlay's name. Other ids come from labels, by `hidden.id_of`.
    maximised: the name of the plot that fills its page: canvas, error, pin1, or a lab's, such as bias_fits.
    """

    page: str = "explore"
    window: Window | None = None
    row: RowRef | None = None
    pinned: Place | RowRef | Query | None = None
    leave_out: bool = False
    on_test: bool = False
    strokes: tuple[tuple[Place, ...], ...] = ()  # on the pad of the Digits lab
    hidden: tuple[str, ...] = ()
    maximised: str | None = None

    def __post_init__(self) -> None:
        places = [*(self.window or ()), *(self.pinned if isinstance(self.pinned, tuple) else ())]
        if not all(abs(place) < 1e120 for place in places):
            raise InputError("The view is too far from the data.")
        if self.window and not all(
            high - low > 1e-13 * abs(high) + 1e-250 for low, high in (self.window[:2], self.window[2:])
        ):
            raise InputError("The view has no extent.")

    def hidden_in(self, plot: str) -> Hidden:
        return Hidden.of(self.hidden, plot)

    def after(self, old: Study, new: Study) -> "ViewState":
        """This state without the parts that a change from `old` to `new` makes invalid."""
        if data_key(old) != data_key(new):
            if new.lesson and new.lesson == old.lesson:  # a new population gives nothing away
                return ViewState(self.page, hidden=self.hidden, maximised=self.maximised)
            return ViewState(self.page)
        kept = self
        if old.lesson and not new.lesson:
            kept = replace(kept, hidden=tuple(each for each in self.hidden if not each.startswith(CONCEALED)))
        if axes_key(old) != axes_key(new):
            return replace(kept, window=None, pinned=None if isinstance(self.pinned, tuple) else self.pinned)
        return kept


def data_key(study: Study) -> Hashable:
    """A key that is equal for a dataset and its edits, and for all samples of one population."""
    recipe = study.dataset.recipe
    return replace(recipe, n=0, sample=0) if recipe else study.dataset.origin_id


def axes_key(study: Study) -> Hashable:
    """A key that changes when the canvas's coordinates change their meaning."""
    components = () if study.canvas.axes else (study.features, component_scaling(study.model))
    return data_key(study), study.canvas.axes, components
