"""The expected results for the stays of tests/support/edge_case_stays.py, built from raw files."""

import pytest

from tests.support.edge_case_stays import (
    AIRWAYS,
    NOT_SYSTEMIC,
    ORGANISMS,
    RATES,
    SYSTEMIC,
    UNDECIDED,
    UNRESOLVED_ONSETS,
)

NOT_EVALUABLE = {
    "no vitals": "has_no_vital_signs",
    "ends first": "ends_before_it_begins",
    "dies first": "ends_before_it_begins",
    "no medications": "has_no_medication_records",
}


@pytest.mark.parametrize("name", [*SYSTEMIC, "doses only"], ids=str)
def test_a_systemic_antibiotic_makes_sepsis(default_warehouse, name):
    assert default_warehouse.select("is_sepsis, onset_hour", "sepsis3", name) == [(True, 32)]


@pytest.mark.parametrize(
    "name",
    [*NOT_SYSTEMIC, "withdrawn", "unseen specimen", "cultured after death", "dead before the rise"],
    ids=str,
)
def test_excluded_antibiotics_and_cultures_give_no_suspicion(default_warehouse, name):
    assert default_warehouse.select("is_suspected, is_sepsis", "sepsis3", name) == [(False, False)]


@pytest.mark.parametrize("name", UNDECIDED, ids=str)
def test_an_undecided_drug_or_route_leaves_the_label_unknown(default_warehouse, name):
    columns = "is_suspected, is_sepsis, unknown_reason"
    assert default_warehouse.select(columns, "sepsis3", name) == [(None, None, "undecided_name")]


@pytest.mark.parametrize(("name", "expected"), UNRESOLVED_ONSETS.items())
def test_a_case_with_an_unresolved_onset_has_no_hourly_labels(default_warehouse, name, expected):
    columns = "is_sepsis, onset_hour, is_onset_resolved, first_episode_onset_hour"
    assert default_warehouse.select(columns, "sepsis3", name) == [(True, *expected)]
    is_resolved = expected[1]
    assert default_warehouse.select("is_included, is_included_first_episode", "cohort", name) == [
        (is_resolved,) * 2
    ]
    assert bool(default_warehouse.select("label", "labels_hourly", name)) == is_resolved


def test_a_specimen_is_known_whatever_its_punctuation(default_warehouse):
    assert default_warehouse.select("is_suspected", "sepsis3", "specimen spelt otherwise") == [True]


@pytest.mark.parametrize(("organism", "expected"), ORGANISMS.items())
def test_only_growth_is_positive(default_warehouse, organism, expected):
    assert default_warehouse.select("is_culture_positive", "suspected_infection", ("grew", organism)) == [
        expected
    ]


@pytest.mark.parametrize(("entries", "points"), AIRWAYS.items(), ids=str)
def test_airway_entries_determine_ventilation(default_warehouse, entries, points):
    assert default_warehouse.select("respiration", "sofa_hourly", entries)[1] == points


@pytest.mark.parametrize(("order", "rate"), RATES.items(), ids=str)
def test_an_implausible_rate_in_mg_is_read_in_mcg(default_warehouse, order, rate):
    points = 4 if rate == 0.2 else 3
    assert default_warehouse.select("norepinephrine, cardiovascular", "sofa_hourly", order)[1] == (
        rate,
        points,
    )
    assert default_warehouse.count_values("norepinephrine", "labelled in mg but read in µg") == 4


def test_an_amount_with_no_rate_scores_the_lowest_band_once_it_is_charted(default_warehouse):
    assert default_warehouse.select("cardiovascular", "sofa_hourly", "amounts only")[:4] == [0, 0, 3, 3]
    assert default_warehouse.select("cardiovascular", "sofa_hourly", "amount in MetaVision")[:2] == [0, 2]
    assert (
        default_warehouse.count_values("dopamine", "no rate, no weight or unknown unit, so the lowest band")
        == 1
    )


def test_amounts_are_ignored_where_rates_are_charted(default_warehouse):
    assert default_warehouse.select("cardiovascular", "sofa_hourly", "amounts and rates")[:28] == [0] + [
        3
    ] * 25 + [0, 0]


def test_urine_charted_once_a_shift_is_scored(default_warehouse):
    assert default_warehouse.select("renal, urine_ml_per_day", "sofa_hourly", "urine every 12 hours")[24] == (
        4,
        120,
    )


@pytest.mark.parametrize("table", ["sofa_hourly", "observations_hourly", "labels_hourly"])
def test_hours_end_at_a_death_with_a_time_of_day(default_warehouse, table):
    assert default_warehouse.select("hour", table, "dead before the rise") == list(range(40))
    assert default_warehouse.select("hour", table, "death with no time") == list(range(70))


def test_stays_keeps_the_recorded_discharge_after_a_death(default_warehouse):
    name = "dead before the rise"
    assert default_warehouse.select("icu_out_at", "stays", name) == [default_warehouse.stays[name].at(70)]


@pytest.mark.parametrize(("name", "flag"), NOT_EVALUABLE.items())
def test_a_stay_that_is_not_evaluable_is_neither_case_nor_control(any_warehouse, name, flag):
    select = any_warehouse.select
    assert select(f"{flag}, is_included, is_included_first_episode", "cohort", name) == [(True, False, False)]
    columns = "is_sepsis, is_septic_on_admission, onset_at"
    assert select(f"{columns}, first_episode_onset_at", "sepsis3", name) == [(None,) * 4]
    assert set(select(columns, "labels_by_definition", name)) == {(None,) * 3}
    assert set(select("is_sepsis, left(verdict, 16)", "sepsis3_evidence", name)) == {
        (None, "Cannot be judged")
    }
    assert not any(select("is_sepsis_episode", "suspected_infection", name))
    assert select("stay_id", "modelling_stays", name) == []


def test_suspicion_is_unknown_only_where_it_could_not_show(default_warehouse):
    assert [default_warehouse.select("is_suspected", "sepsis3", name)[0] for name in NOT_EVALUABLE] == [
        True,
        None,
        None,
        None,
    ]


def test_attrition_has_a_step_for_each_gap(default_warehouse):
    steps = default_warehouse.fetch_rows(
        "select is_applied, stays_excluded from mimic.attrition where step in (8, 9, 10) order by step"
    )
    assert len(steps) == 3
    assert steps[0] == (True, 2)
    assert all(is_applied and excluded for is_applied, excluded in steps)


@pytest.mark.parametrize(("sex", "is_male"), [("Male", True), ("female", False), (" m", True), (None, None)])
def test_sex_is_parsed_in_any_case(default_warehouse, sex, is_male):
    assert default_warehouse.select("is_male", "stays", ("sex", sex)) == [is_male]


def test_data_quality_counts_every_unknown_value(default_warehouse):
    query = """
        select variable, split_part(reason, '"', 2), value_count
        from mimic.data_quality where action = 'unknown'
    """
    assert set(default_warehouse.fetch_rows(query)) == {
        ("drug", "Cefnovum", 2),
        ("route", "BY PIGEON", 1),
        ("specimen", "MOON DUST", 2),
        ("organism", "PENDING", 1),
        ("oxygen_device", "Snorkel", 1),
        ("ventilator_mode", "Warp", 1),
        ("rate_unit", "drops", 1),
    }
