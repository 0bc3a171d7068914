"""Transfers and the order of admissions, on the stays of eicu_cases."""

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "expected_onset_hours"),
    [
        ("stable", [None, None]),
        ("stable brain", [None, None]),
        ("worse", [None, 9]),
        ("ordered earlier", [None, 9]),
        ("one course", [None, None]),
    ],
)
def test_records_carry_across_transfer(get_value, name, expected_onset_hours):
    labels = [get_value(f"{name} {number}", "sepsis3", "(is_sepsis, onset_hour)") for number in (1, 2)]
    assert labels == [(hour is not None, hour) for hour in expected_onset_hours]


def test_stay_that_continues_sepsis_is_neither_case_nor_control(get_value):
    assert get_value("one sepsis 1", "sepsis3", "onset_hour") == 65
    assert get_value("one sepsis 2", "sepsis3", "(is_sepsis, unknown_reason)") == (None, "continued_sepsis")
    assert get_value("one sepsis 2", "cohort", "has_early_suspicion")


def test_evidence_shows_carried_baseline(get_value):
    assert get_value("stable brain 2", "sepsis3_evidence", "(max(baseline_sofa), sum(baseline_points))") == (
        3,
        3,
    )


def test_transfer_begins_when_previous_stay_ends(get_value):
    assert get_value("stable 2", "stays", "icu_in_at") == get_value("stable 1", "stays", "icu_out_at")
    assert get_value("stable 1", "stays", "icu_in_at::varchar") == "2100-01-01 00:00:30"


def test_admissions_are_ordered_by_year_then_age_with_fatal_last(get_value):
    names = ["earlier year", "younger", "older", "fatal"]
    assert [get_value(name, "stays", "stay_number") for name in names] == [1, 2, 3, 4]


def test_step_down_stay_is_marked_and_excluded(get_value):
    assert get_value("step-down", "cohort", "(is_step_down, is_included)") == (True, False)
    assert get_value("after step-down", "cohort", "(is_step_down, is_included)") == (False, True)
