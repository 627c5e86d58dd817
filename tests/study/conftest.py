import pytest

from tests.tables import patients, study_of, written


@pytest.fixture
def mixed(tmp_path):
    return study_of(written(patients(), tmp_path / "patients.csv"))
