"""Stays of the open demos whose raw rows test an outcome rule."""

import pytest

from sepsis_warehouse import warehouse

pytestmark = pytest.mark.slow

CASES = [
    ("eicu", 386343, "first_day_sofa, first_day_sofa2", (None, None)),
    # Its only input to SOFA is a vasopressor in the treatment list.
    ("eicu", 344379, "first_day_sofa, first_day_qsofa, first_day_charted_gcs_min", (3, None, None)),
    ("eicu", 292154, "vasopressor_hours > 0, norepinephrine_equivalent_max", (True, None)),
    ("eicu", 837984, "first_day_urine_ml, coalesce(fluid_first_24_hours_ml, 0) < 10000", (None, True)),
    ("eicu", 926317, "first_day_spo2_min > 80", (True,)),
    # Its only urine entry is a 0 on the fifth day.
    ("eicu", 1532382, "kdigo_stage_max", (0,)),
    # A shift's total is charted in the third hour.
    ("eicu", 1788165, "fluid_first_3_hours_ml", (None,)),
    ("eicu", 3158501, "first_day_temperature_min", (37,)),
    ("eicu", 2727377, "first_day_temperature_min > 32", (True,)),
    # This hypothermia is sustained, and this potassium caused a cardiac arrest.
    ("eicu", 1103224, "first_day_temperature_min", (31.3,)),
    ("eicu", 2893929, "first_day_potassium_max", (10,)),
    # The hospital admission is registered after the ICU admission.
    ("eicu", 1102691, "hospital_days >= icu_days", (True,)),
    # The discharge is recorded at 00:01 on the day of death.
    ("mimic4", 34531557, "hospital_days >= days_to_death", (True,)),
    # Two voids are charted as 1 mL.
    ("mimic4", 31269608, "kdigo_stage_max < 3", (True,)),
    ("mimic3", 222779, "round(weight_kg)", (97,)),
    ("mimic4", 30955999, "norepinephrine_equivalent_max between 0.05 and 1", (True,)),
    ("mimic4", 36091287, "first_day_pao2_fio2_ratio_min", (None,)),
    ("mimic4", 35128235, "is_culture_positive, is_blood_culture_positive", (True, False)),
    ("mimic4", 35636875, "round(hours_to_first_antibiotic, 1), first_antibiotic_evidence", (-1.3, "order")),
    ("mimic4", 34107647, "fluid_before_icu_ml", (6500,)),
    ("mimic4", 32119961, "is_chronic_dialysis, kdigo_stage_max", (True, None)),
    ("mimic4", 39061571, "first_day_gcs_min, first_day_charted_gcs_min", (15, 3)),
    ("mimic4", 36059427, "is_sepsis, is_septic_shock", (True, False)),
]


def fetch_row(db, query):
    with warehouse.connect(db) as connection:
        [row] = connection.sql(query).fetchall()
    return row


@pytest.mark.parametrize(("release", "stay_id", "columns", "expected"), CASES)
def test_stay_summary_matches_raw_rows(request, release, stay_id, columns, expected):
    db = request.getfixturevalue(f"{release}_warehouse")
    assert fetch_row(db, f"select {columns} from icu.stay_summary where stay_id = '{stay_id}'") == expected


def test_eicu_has_no_outcome_that_needs_follow_up(eicu_warehouse):
    columns = "columns('is_dead_by_day|free_days')"
    assert fetch_row(eicu_warehouse, f"select count({columns}) from eicu.stay_summary") == (0,) * 5


def test_eicu_hospital_mortality_by_day_28_equals_raw_rows(eicu_warehouse):
    [expected] = fetch_row(
        eicu_warehouse,
        """
        select count_if(case
            when unitdischargestatus = 'Expired' then unitdischargeoffset
            when hospitaldischargestatus = 'Expired' then hospitaldischargeoffset
        end <= 28 * 1440)
        from raw_eicu.patient
        """,
    )
    query = """
        select
            count_if(is_dead_in_hospital_by_day_28),
            count_if(is_dead_in_hospital_by_day_28 is null and is_dead_in_hospital is not null)
        from eicu.stay_summary
    """
    assert fetch_row(eicu_warehouse, query) == (expected, 0)


def test_eicu_chronic_dialysis_has_no_kdigo_stage(eicu_warehouse):
    query = "select count(*) >= 62, count(kdigo_stage_max) from eicu.stay_summary where is_chronic_dialysis"
    assert fetch_row(eicu_warehouse, query) == (True, 0)


def test_eicu_early_fluid_is_never_zero(eicu_warehouse):
    query = """
        select min(fluid_first_3_hours_ml) > 0, count(crystalloid_first_24_hours_ml) > 0
        from eicu.stay_summary
    """
    assert fetch_row(eicu_warehouse, query) == (True, True)


def test_mimic4_culture_positivity_covers_whole_episode(mimic4_warehouse):
    # The named stays are infected, but have no rise above the SOFA of the stay before.
    query = """
        select count_if(is_culture_positive), count(*) from mimic.stay_summary
        where is_sepsis or stay_id in (35146796, 33244906, 36035031)
    """
    assert fetch_row(mimic4_warehouse, query) == (21, 59)
