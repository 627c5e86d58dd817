"""The controls that a step can offer and the parts that its question can hide, by id, with their labels."""

from PySide6.QtWidgets import QAbstractButton, QWidget

from knnstudio.gui.views.page import Page

GENERATED = {"data.n": "Points", "data.noise": "Noise", "data.sample": "New sample"}
TABLE = {"features": "Features", "splitting.holdout": "Hold out"}
MODEL = {
    "model.metric": "Distance",
    "model.p": "Power p, of the Minkowski distance",
    "model.scaling": "Scaling",
    "model.weights": "Weights",
    "model.vote_ties": "Vote ties",
    "splitting.scheme": "Cross-validation scheme",
    "splitting.folds": "Folds",
    "splitting.seed": "Seed of the splits",
}
UNLISTED_PARTS = {
    "map": "The map or fit",
    "vote": "The probe's vote",
    "best_k": "Best k",
    "one_se_k": "One-SE k",
}


def controls_for(page: Page) -> dict[str, str]:
    dataset = page.context.study.dataset
    own = {
        each.objectName(): each.text() if isinstance(each, QAbstractButton) else each.accessibleName()
        for each in page.findChildren(QWidget)
        if each.objectName().startswith("labs.")
    }
    general = (GENERATED if dataset.recipe else TABLE if dataset.is_table else {}) | MODEL
    return own | {each: text for each, text in general.items() if each not in page.unused_controls}


def parts_of(page: Page) -> dict[str, str]:
    """The entries of the page's legends, and on Explore what has none."""
    keys = (key for plot in page.shown_plots for key in plot.sketch.keys if key.ids)
    listed = {key.ids[-1]: key.text for key in keys}
    if page.context.document.view_state.page != "explore":
        return listed
    return listed | {"test": "Test error", "cv": "CV error"} | UNLISTED_PARTS
