from knnstudio.data.examples import load_example
from knnstudio.engine.progress import drain
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.study import Study


def example(name):
    return Study.of(*drain(load_example(name)))


def curves_of(study, wanted=None):
    return drain(error_curves(ValidationSetup.of(study), wanted))
