"""How distances are measured and votes counted."""

from knnstudio.engine.metrics.definitions import Metric
from knnstudio.engine.scaling import Scaling
from knnstudio.engine.voting import Vote
from knnstudio.engine.weights import Weighting
from knnstudio.gui.context import AppContext
from knnstudio.gui.panels.power import PowerControl
from knnstudio.gui.widgets.basic import PickerItem
from knnstudio.gui.widgets.forms import Form, options_of
from knnstudio.manual.glossary import explanation
from knnstudio.study.study import Study, image_side

# The controls' ids, for the pages that ignore some.
DISTANCE = ("model.metric", "model.p")
FEATURES = ("model.scaling", "images")
VOTES = ("model.weights", "model.vote_ties")


def _metrics(study: Study) -> list[PickerItem]:
    return options_of(
        metric for metric in Metric.all() if study.allows(metric) or metric == study.model.metric
    )


class ModelPanel(Form):
    """The side panel's controls for the model's parameters."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.choice("Distance", "model.metric", _metrics, explanation("Distance"))
        power = PowerControl(context.document)
        hint = explanation("Power p")
        self.add("model.p", "Power p", power, hint, lambda s: s.model.metric.takes_p, power.show_study)
        self.choice(
            "Scaling",
            "model.scaling",
            options_of(Scaling.all()),
            explanation("Scaling"),
            lambda study: study.model.metric.uses_scaling,
        )
        self.choice("Weights", "model.weights", options_of(Weighting.all()), explanation("Weights"))
        self.choice(
            "Vote ties",
            "model.vote_ties",
            options_of(Vote.all()),
            explanation("Vote ties"),
            lambda study: study.dataset.classes,
        )
        self.check(
            "Features are pixels",
            "images",
            "Treat each row as a square image.",
            lambda study: study.dataset.is_table and image_side(study.dataset, study.features),
        )
