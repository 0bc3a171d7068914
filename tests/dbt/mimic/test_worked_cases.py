"""The expected results for the stays of tests/support/worked_stays.py, built from raw files."""

import pytest


def test_a_masked_age_is_kept_and_flagged(default_warehouse):
    assert default_warehouse.select("age_years, is_age_masked", "stays", "masked age") == [(91.4, True)]
    assert default_warehouse.select("is_included", "cohort", "masked age") == [True]


def test_temperatures_are_read_in_the_plausible_unit_and_counted(default_warehouse):
    assert default_warehouse.select("temperature", "observations_hourly", "temperatures")[:4] == [
        38.0,
        38.0,
        37.0,
        None,
    ]
    assert default_warehouse.select("sirs", "sofa_hourly", "temperatures")[3] == 0
    for reason in (
        "converted from °F",
        "charted as °C but read as °F",
        "charted as °F but read as °C",
        "outside the plausible range",
    ):
        assert default_warehouse.count_values("temperature", reason) == 1


def test_text_after_150000_numbers_loses_no_row(default_warehouse):
    query = "select count(*), max(value) from raw_mimic3.chartevents where subject_id = ? and value like 'a%'"
    assert default_warehouse.fetch_rows(query, default_warehouse.stays["long chart"].patient) == [
        (1, 'a "wide" complex')
    ]
    assert default_warehouse.count_values("heart_rate", "as recorded") > 150_000
    assert default_warehouse.count_values("heart_rate", "not a number") == 2
    assert default_warehouse.select("heart_rate", "observations_hourly", "long chart")[1:4] == [80, 99, 80]


def test_every_raw_creatinine_is_counted_once(default_warehouse):
    [(raw,)] = default_warehouse.fetch_rows("select count(*) from raw_mimic3.labevents where itemid = 50912")
    assert default_warehouse.fetch_rows(
        "select sum(value_count) from mimic.data_quality where variable = 'creatinine'"
    ) == [(raw,)]


def test_labels_see_a_lab_at_its_draw_and_models_once_it_is_stored(default_warehouse):
    assert default_warehouse.select("sofa", "sofa_hourly", "late result")[:4] == [0, 0, 3, 3]
    assert default_warehouse.select(
        "bilirubin, urine_output, platelets, sofa_as_known", "observations_hourly", "late result"
    )[:4] == [
        (0.5, None, None, 0),
        (None, 50, None, 0),
        (None, None, None, 0),
        (None, None, 40, 3),
    ]


def test_a_weight_appears_when_it_is_charted(default_warehouse):
    assert default_warehouse.select("weight_kg", "stays", "weights") == [pytest.approx(99.79, abs=0.01)]
    weights = default_warehouse.select("weight", "observations_hourly", "weights")
    assert [hour for hour, weight in enumerate(weights) if weight] == [5, 30]


def test_qsofa_and_sirs_hold_each_criterion_for_24_hours(default_warehouse):
    assert default_warehouse.select("qsofa", "sofa_hourly", "screens")[:27] == [0, 1, 2] + [3] * 22 + [2, 1]
    assert default_warehouse.select("sirs", "sofa_hourly", "screens")[:7] == [0, 1, 1, 1, 2, 3, 4]


def test_comorbidities_exclude_the_primary_diagnosis_and_milder_forms(default_warehouse):
    columns = "has_liver_disease, has_diabetes_uncomplicated, has_diabetes_complicated"
    columns += ", has_solid_tumor, elixhauser_score"
    assert default_warehouse.select(columns, "stays", "comorbid") == [(False, False, True, False, 7 + 12 - 4)]


@pytest.mark.parametrize(
    ("name", "column", "hour", "expected"),
    [
        ("censored platelets", "coagulation", 0, 4),
        ("FiO2 0.6", "pao2_fio2_ratio", 0, 150),
        ("FiO2 60", "pao2_fio2_ratio", 0, 150),
        ("FiO2 100", "pao2_fio2_ratio", 0, 90),
        ("FiO2 4", "pao2_fio2_ratio", 0, None),
        ("FiO2 0", "pao2_fio2_ratio", 0, None),
        ("CareVue FiO2", "pao2_fio2_ratio", 0, 150),
        ("own FiO2", "pao2_fio2_ratio, respiration", 0, (300, 1)),
        ("FiO2 4 hours old", "pao2_fio2_ratio", 4, 150),
        ("FiO2 too old", "pao2_fio2_ratio, respiration", 4, (None, 0)),
        ("venous", "pao2_fio2_ratio", 0, None),
        ("ventilated 250", "respiration, is_ventilated", 0, (2, True)),
        ("not ventilated 90", "respiration, is_ventilated", 0, (2, False)),
        ("ventilated 90", "respiration", 8, 4),
        ("ventilation lapsed", "respiration", 8, 2),
        ("BiPAP", "respiration", 1, 4),
        ("high flow", "respiration", 1, 2),
        ("room air", "respiration", 1, 2),
        ("extubated", "respiration", 1, 2),
        ("extubated in CareVue", "respiration", 1, 2),
        ("errors", "mean_arterial_pressure", 0, 65),
        ("rewritten", "cardiovascular", 0, 0),
        ("rewritten", "cardiovascular, norepinephrine", 1, (3, 0.04)),
        ("brief pressor", "cardiovascular", 2, 0),
        ("rate change", "cardiovascular", 1, 3),
        ("order's weight", "norepinephrine", 1, 0.16),
        ("charted weight", "norepinephrine", 24, 0.16),
        ("charted weight", "norepinephrine", 25, None),
        ("no weight", "cardiovascular, norepinephrine", 1, (3, None)),
        ("first urine", "renal, urine_ml_per_day", 0, (0, None)),
        ("oliguric", "renal", 21, 0),
        ("oliguric", "renal, urine_ml_per_day", 22, (3, 360)),
        ("irrigated", "renal", 30, 0),
        ("sparse urine", "renal", 50, 0),
        ("arrives intubated", "gcs", 1, 15),
        ("total only", "gcs, cns", 0, (9, 3)),
        ("no ids", "creatinine, renal", 0, (2.5, 2)),
    ],
)
def test_sofa_hourly_has_the_expected_value(default_warehouse, name, column, hour, expected):
    assert default_warehouse.select(column, "sofa_hourly", name)[hour] == expected


def test_a_late_morning_lab_causes_no_dip_unless_carrying_is_off(build_warehouse):
    assert build_warehouse("default").select("renal", "sofa_hourly", "late morning lab") == [0] * 5 + [3] * 67
    assert build_warehouse("narrow").select("renal", "sofa_hourly", "late morning lab")[28:32] == [3, 0, 0, 3]


@pytest.mark.parametrize(
    ("options", "expected"), [("default", [13, 13]), ("narrow", [15, 15]), ("wide", [3, 4])]
)
def test_gcs_while_intubated(build_warehouse, options, expected):
    gcs = build_warehouse(options).select("gcs", "sofa_hourly", "intubated")
    assert [gcs[30], gcs[60]] == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("antibiotic first", [(6, "minute")]),
        ("dates only", [(0, "day")]),
        ("date and timed culture", [(9, "culture_time")]),
        ("date, culture late next day", [(0, "day")]),
        ("prescribed and given", [(14, "minute")]),
        ("given after midnight", [(49, "minute")]),
        ("no ids", [(1, "culture_time")]),
        ("first of two stays", [(5, "minute")]),
        ("second of two stays", []),
        ("meropenem", [(3, "culture_time")]),
        ("brand name", [(3, "culture_time")]),
        ("eye ointment", []),
        ("line lock", []),
        ("antiviral", []),
        ("screen", []),
        ("ongoing course", []),
        ("chain of pairs", [(0, "minute"), (30, "minute"), (60, "minute")]),
        ("suspected on the ward", []),
    ],
)
def test_suspected_infection_has_the_expected_episodes(default_warehouse, name, expected):
    episodes = default_warehouse.select("suspected_at, time_precision", "suspected_infection", name)
    assert episodes == [(default_warehouse.stays[name].at(hour), precision) for hour, precision in expected]


def test_a_rise_is_dated_at_the_end_of_its_hour(default_warehouse):
    columns = "sofa_rise_at, onset_hour, is_septic_on_admission"
    assert default_warehouse.select(columns, "sepsis3", "rise in hour 0") == [
        (default_warehouse.stays["rise in hour 0"].at(1), 0, True)
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("chronic kidneys", (None, None, False)),
        ("unknown kidneys", (6, 6, True)),
        ("falling platelets", (20, 20, False)),
        ("second episode", (110, None, False)),
    ],
)
def test_sepsis3_has_the_expected_onset(default_warehouse, name, expected):
    columns = "onset_hour, first_episode_onset_hour, rests_on_first_measurement"
    assert default_warehouse.select(columns, "sepsis3", name) == [expected]


def test_the_evidence_names_the_values_behind_a_label(default_warehouse):
    columns = "component, antibiotic, specimen, baseline_values, rise_values, points_risen"
    risen = ("coagulation", "meropenem", "BLOOD CULTURE", "platelets 200 ×10³/µL", "platelets 90 ×10³/µL", 2)
    assert risen in default_warehouse.select(columns, "sepsis3_evidence", "falling platelets")
    assert ("renal", "earlier creatinine 6") in default_warehouse.select(
        "component, baseline_values", "sepsis3_evidence", "chronic kidneys"
    )
    assert default_warehouse.select("verdict", "sepsis3_evidence", "screen") == [
        "No episode: a new antibiotic, but no culture"
    ]


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("child", "is_child"),
        ("CareVue FiO2", "is_carevue"),
        ("second of two stays", "is_later_stay"),
        ("vascular surgery", "is_surgical_service"),
        ("suspected on the ward", "has_early_suspicion"),
    ],
)
def test_each_exclusion_can_be_disabled(build_warehouse, name, flag):
    assert build_warehouse("default").select(f"{flag}, is_included", "cohort", name) == [(True, False)]
    assert build_warehouse("narrow").select(f"{flag}, is_included", "cohort", name) == [(True, True)]


def test_the_exclusions_that_depend_on_the_label_follow_their_options(build_warehouse):
    query = """
        select bool_or(is_septic_on_admission), bool_or(rests_on_first_measurement)
        from mimic.cohort where is_included
    """
    assert build_warehouse("default").fetch_rows(query) == [(False, True)]
    assert build_warehouse("wide").fetch_rows(query) == [(True, False)]


def test_attrition_runs_from_every_stay_to_the_cohort(any_warehouse):
    steps = any_warehouse.fetch_rows(
        "select stays_excluded, stays_remaining from mimic.attrition order by step"
    )
    [(included,)] = any_warehouse.fetch_rows("select count(*) from mimic.cohort where is_included")
    assert (steps[0][1], steps[-1][1]) == (len(any_warehouse.stays), included)
    assert sum(excluded for excluded, _ in steps) == len(any_warehouse.stays) - included


def test_a_stay_with_no_discharge_time_ends_with_the_admission(default_warehouse):
    assert default_warehouse.select("hour", "sofa_hourly", "no discharge time") == list(range(500))
    assert default_warehouse.count_values("icu_out_at", "missing or before admission") == 2


def test_the_warehouse_records_its_options(any_warehouse):
    recorded = dict(any_warehouse.fetch_rows("select name, value from meta.options"))
    assert recorded["intubated_gcs"] == any_warehouse.options.get("intubated_gcs", "last_before")
    assert all(recorded[name] == str(value).lower() for name, value in any_warehouse.options.items())
