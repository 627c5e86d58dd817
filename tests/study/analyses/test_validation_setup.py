from dataclasses import replace

import numpy as np

from knnstudio.data.generators import default_recipe, generate
from knnstudio.engine.progress import drain
from knnstudio.study.analyses import validation_setup
from knnstudio.study.analyses.row_table import row_table
from knnstudio.study.analyses.validation_setup import ValidationSetup
from knnstudio.study.study import Study
from tests.study.helpers import curves_of


def test_a_large_table_is_first_scored_on_a_sample_with_all_rows_as_neighbours(monkeypatch):
    monkeypatch.setattr(validation_setup, "LONGEST_FULL_SCORING", 0)
    monkeypatch.setattr(validation_setup, "SAMPLED_SCORING", 0)
    study = Study.of(generate(replace(default_recipe("moons"), n=5000)))
    sampled, whole = (
        drain(row_table(ValidationSetup.of(replace(study, score_all=every)), 5)) for every in (False, True)
    )
    scored = ~np.isnan(sampled.values[5])
    assert (
        1000 <= scored.sum() <= 1002
        and "seeded sample" in curves_of(study, 5).sample_note
        and not whole.sample_note
    )
    assert np.array_equal(sampled.values[5][scored], whole.values[5][scored])
