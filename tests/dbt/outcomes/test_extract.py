"""An extract of two hospitals: A sends everything, and B only vital signs and doses."""

import pytest

from sepsis_warehouse import warehouse
from tests.support.raw_files import write_file

pytestmark = pytest.mark.slow

FILES = {
    "stays": """
        stay_id,patient_id,icu_in_at,icu_out_at,age_years,sex,hospital,hospital_out_at,died_at,followed_until
        treated,1,2020-01-01 08:00,2020-01-03 08:00,60,F,A,2020-01-10 08:00,2020-02-10 08:00,2021-01-01 08:00
        well,2,2020-01-01 08:00,2020-01-03 08:00,60,M,A,2020-01-10 08:00,,2020-02-20 08:00
        silent,3,2020-01-01 08:00,2020-01-03 08:00,60,M,B,2020-01-10 08:00,,
    """,
    "events": """
        patient_id,measured_at,code,value
        1,2020-01-01 09:00,HR,90
        2,2020-01-01 09:00,HR,80
        3,2020-01-01 09:00,HR,85
        1,2020-01-01 09:00,IN,1
        1,2020-01-01 10:00,IN,0.5
        1,2020-01-01 12:00,DRAIN,100
        1,2020-01-01 12:00,URINE,200
        1,2020-01-01 10:00,CRRT,yes
        1,2020-01-01 20:00,CRRT,no
        1,2020-01-01 10:00,VENT,1
        1,2020-01-02 16:00,VENT,0
        1,2020-01-01 10:00,ECMO,3.5
    """,
    "medications": """
        patient_id,started_at,ended_at,drug,route,rate,rate_unit
        1,2020-01-01 10:00,2020-01-01 13:00,Argipressin,IV,1.8,IU/h
        1,2020-01-01 10:30,,Meropenem,IV,,
        2,2020-01-01 10:00,,Heparin,SC,,
        3,2020-01-01 10:00,,Heparin,SC,,
    """,
    "codes": """
        code,variable,unit
        HR,heart_rate,
        IN,fluid_in,L
        DRAIN,fluid_out,mL
        URINE,urine_output,mL
        CRRT,renal_replacement,
        VENT,ventilated,
        ECMO,ecmo_setting,
    """,
}
# For the stays treated, well and silent.
EXPECTED = {
    "vasopressor_hours": [3, 0, None],
    "norepinephrine_equivalent_max": [0.075, 0, None],
    "ventilation_hours": [30, 0, None],
    "ventilation_free_days": [26, 28, None],
    "renal_replacement_hours": [10, 0, None],
    "kdigo_stage_max": [3, None, None],
    "first_day_sofa2": [10, None, None],
    "fluid_first_3_hours_ml": [1500, None, None],
    "first_day_urine_ml": [200, None, None],
    "is_septic_shock": [None, None, None],
    "is_chronic_dialysis": [None, None, None],
    "crystalloid_first_3_hours_ml": [None, None, None],
    "fluid_balance_first_24_hours_ml": [1200, None, None],
    "hours_to_first_antibiotic": [2.5, None, None],
    "charlson_index": [None, None, None],
    "is_dead_in_hospital": [False, False, False],
    "is_dead_by_day_28": [False, False, None],
    "is_dead_in_hospital_by_day_28": [False, False, False],
    "is_dead_by_day_90": [None, None, None],
    "follow_up_days": [40, 50, 9],
}


def test_stay_summary_is_null_for_record_types_that_hospital_lacks(tmp_path):
    for name, text in FILES.items():
        write_file(
            tmp_path / "site" / f"{name}.csv", "\n".join(map(str.strip, text.strip().splitlines())) + "\n"
        )
    warehouse.build(tmp_path / "w.duckdb", site=tmp_path / "site")
    with warehouse.connect(tmp_path / "w.duckdb") as connection:
        summary = connection.sql("from site.stay_summary order by patient_id").to_arrow_table()
    assert summary.select(list(EXPECTED)).to_pydict() == EXPECTED
