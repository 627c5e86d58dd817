"""What the app does with a file that is dropped on it."""

import re

from knnstudio.data.tables.matching import read_like, with_test_table
from knnstudio.data.tables.reading import read_table
from knnstudio.data.tables.roles import Roles, guess_target, to_dataset
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import drain
from knnstudio.study.analyses.curves import error_curves
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.files import SUFFIX
from knnstudio.study.files.reading import load_study
from knnstudio.study.files.writing import save_study
from knnstudio.study.study import Study

_SENTENCE = re.compile(r"[^\n\r\0\ud800-\udfff]{10,3000}\.")


def opened(path):
    """Either "read" or "refused". Anything else raises."""
    try:
        if path.suffix == SUFFIX:
            study, view_state = drain(load_study(path))
            drain(save_study(path.with_name("autosave" + SUFFIX), study, view_state))
            drain(error_curves(ValidationSetup.of(study), (1,)))
        else:
            table = drain(read_table(path))
            study = Study.of(*to_dataset(table, Roles(guess_target(table).name)))
            with_test_table(study.dataset, drain(read_like(path, study.dataset)), study.features)
    except InputError as error:
        assert _SENTENCE.fullmatch(str(error)), f"not a plain sentence: {str(error)[:300]!r}"
        return "refused"
    return "read"
