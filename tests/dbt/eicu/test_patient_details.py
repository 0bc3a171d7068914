"""Weights and diagnoses, on the stays of eicu_cases."""

import pytest

from tests.support.eicu_cases import TABLES

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "expected_kg"),
    [
        ("flowsheet weight", 71),
        ("discharge weight", 75),
        ("admitted in pounds", 80),
        ("flowsheet converted twice", 80),
        ("others disagree", 176),
        ("impossible for the height", None),
    ],
)
def test_weight_falls_back_to_flowsheet_or_discharge(get_value, name, expected_kg):
    assert get_value(name, "stays", "weight_kg") == expected_kg


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("history", (True, True, False)),
        ("uncoded problem", (False, False, True)),
        ("healthy", (False, False, False)),
        ("no history", (None, None, None)),
    ],
)
def test_comorbidities_come_from_history_and_problem_list(get_value, name, expected):
    flags = "(has_renal_failure, has_chronic_pulmonary, has_diabetes_uncomplicated)"
    assert get_value(name, "stays", flags) == expected


def test_icd_version_follows_code_format(cases_connection):
    query = "select icd_code, icd_version from core.diagnoses where admission_key % 1000 = ?"
    versions = dict(cases_connection.execute(query, [TABLES.stay_ids["codes"]]).fetchall())
    assert versions == {"E871": 10, "E9802": 9, "96500": 9, "T4060": 10, "V08": 9}
