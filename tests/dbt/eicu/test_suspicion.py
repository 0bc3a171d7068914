"""Suspicion of infection from antibiotics alone, on the stays of eicu_cases."""

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "name",
    [
        "named", "by its code", "by its class", "from the cabinet", "cabinet route", "no stop time",
        "running, Alive", "running, Expired", "admitted for sepsis", "listed antibacterials",
    ],
)  # fmt: skip
def test_antibiotics_show_suspicion(get_value, name):
    assert get_value(name, "sepsis3", "(onset_hour, is_by_antibiotics_alone)") == (30, True)


@pytest.mark.parametrize(
    "name",
    [
        "another class", "cancelled", "two days", "eye drops", "single dose, no stop time", "stopped, Alive",
        "stopped, Expired", "admitted for asthma", "admitted for sepsis, late dose",
        "admitted for sepsis, untreated",
    ],
)  # fmt: skip
def test_other_orders_show_no_suspicion(get_value, name):
    assert get_value(name, "sepsis3", "(is_suspected, is_sepsis)") == (False, False)


def test_order_from_before_admission_with_no_stop_time_runs_on(get_value):
    assert get_value("no stop time, from the ward", "sepsis3", "onset_hour") == 3


def test_features_do_not_see_admission_diagnosis(get_value):
    septic, control = (
        get_value(name, "features_hourly", "list(hash(*columns(* exclude (stay_id))) order by hour)")
        for name in ("admitted for sepsis", "admitted for asthma")
    )
    assert len(septic) == 120
    assert septic == control


def test_hospital_that_sends_no_medications_has_null_labels(get_value):
    assert get_value("no medications", "sepsis3", "unknown_reason") == "no_medication_records"
    assert get_value("no medications", "stays", "(hospital, age_years)") == ("2", 91.4)


def test_build_counts_volumes_and_notes_the_definition(cases_directory, cases_connection):
    query = "select value_count from eicu.data_quality where reason like 'a volume an hour%'"
    assert cases_connection.sql(query).fetchall() == [(1,)]
    assert "antibiotics alone" in (cases_directory / "notes.txt").read_text(encoding="utf-8")
