from knnstudio.engine.progress import drain
from knnstudio.engine.scaling import Unscaled
from knnstudio.study.analyses.advice import advise
from knnstudio.study.data_split import DataSplit
from tests.study.helpers import example
from tests.tables import patients, study_of, written


def advice_for(study, best_k=None):
    return drain(advise(DataSplit.of(study), study.model, best_k))


def test_advice_goes_once_it_is_followed(mixed, tmp_path):
    days = (
        patients()
        .drop(columns="patient_id")
        .assign(date=[f"2021-{1 + d // 28:02}-{1 + d % 28:02}" for d in range(120)])
    )
    copied = patients().drop(columns="patient_id").iloc[[*range(120), *range(20)]]
    for study, action in (
        (example("wine").with_setting("model.scaling", Unscaled()), "Standardise"),
        (mixed, "Keep them together"),
        (study_of(written(days, tmp_path / "days.csv")), "Split in blocks"),
        (study_of(written(copied, tmp_path / "copied.csv")), "Drop the copies"),
    ):
        [advice] = advice_for(study, 1)
        assert advice.action == action and not advice_for(advice.fix(study), 1)
