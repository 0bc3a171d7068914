"""Stays of the eICU demo whose records need each rule."""

import duckdb
import pytest

from tests.support.pages import read_table_rows

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def connection(eicu_warehouse):
    # The file's own name would make the schema `eicu` ambiguous.
    with duckdb.connect() as opened:
        opened.execute(f"attach '{eicu_warehouse}' as demo (read_only); use demo")
        yield opened


@pytest.mark.parametrize(
    ("stay_id", "table", "expression", "expected"),
    [
        pytest.param(826669, "sepsis3", "is_sepsis", True, id="sepsis before a transfer"),
        pytest.param(826668, "sepsis3", "unknown_reason", "continued_sepsis", id="no second sepsis"),
        pytest.param(826668, "suspected_infection", "min(baseline_sofa)", 6, id="carried baseline"),
        pytest.param(958720, "cohort", "has_early_suspicion", True, id="course from an earlier stay"),
        pytest.param(958720, "sepsis3", "is_suspected", False, id="renewed order is no new course"),
        pytest.param(2676990, "stays", "stay_number", 5, id="fatal admission is last"),
        pytest.param(284517, "sepsis3", "is_septic_on_admission", True, id="short stay for sepsis"),
        pytest.param(301185, "sepsis3", "is_sepsis", True, id="no stop time, discharged"),
        pytest.param(1114748, "sepsis3", "is_sepsis", True, id="no stop time, died"),
        pytest.param(425870, "stays", "elixhauser_score", 7 + 5 + 3 + 5, id="Elixhauser from history"),
        pytest.param(3327376, "organ_support_hourly", "bool_or(is_on_vasopressor)", True, id="listed drug"),
        pytest.param(3327376, "stay_summary", "is_septic_shock is not false", True, id="shock is not denied"),
        pytest.param(978518, "stays", "weight_kg", 63.3, id="admission weight in pounds"),
        pytest.param(1359171, "stays", "weight_kg", 70.4, id="flowsheet weight converted twice"),
        pytest.param(3347501, "stay_summary", "renal_replacement_days > 0", True, id="dialysis outputs"),
        pytest.param(550209, "sofa_hourly", "max(renal) < 3", True, id="counted voids"),
        pytest.param(837984, "sofa_hourly", "count(urine_ml_per_day)", 0, id="irrigation"),
    ],
)  # fmt: skip
def test_demo_stay_matches_raw_rows(connection, stay_id, table, expression, expected):
    query = f"select {expression} from eicu.{table} where stay_id = ?"
    assert connection.execute(query, [stay_id]).fetchall() == [(expected,)]


@pytest.mark.parametrize(
    ("query", "expected_count"),
    [
        pytest.param("from eicu.cohort where is_step_down", 217, id="step-down stays"),
        pytest.param("from eicu.cohort where is_step_down and is_included", 0, id="none in the cohort"),
        pytest.param(
            "from eicu.stays as a, eicu.stays as b"
            " where a.admission_id = b.admission_id and a.icu_out_at = b.icu_in_at"
            " and a.stay_number + 1 = b.stay_number",
            187,
            id="transfers with no gap",
        ),
        pytest.param(
            "from eicu.stays as a, eicu.stays as b where a.patient_id = b.patient_id"
            " and a.stay_number < b.stay_number"
            " and a.admission_id <> b.admission_id and a.died_in_hospital and not b.died_in_hospital",
            0,
            id="admissions after death",
        ),
        pytest.param(
            "from eicu.stays"
            " where not coalesce(has_diabetes_uncomplicated or has_diabetes_complicated, false)"
            " and stay_id in (select patientunitstayid from raw_eicu.pasthistory"
            " where pasthistorypath like '%Diabetes%')",
            0,
            id="diabetes not flagged",
        ),
        pytest.param(
            "from eicu.stays join raw_eicu.patient on stay_id = patientunitstayid"
            " where weight_kg is null and dischargeweight is not null",
            0,
            id="weights not used",
        ),
        pytest.param("from core.diagnoses where icd_code = 'E871' and icd_version = 9", 0, id="E87.1"),
    ],
)  # fmt: skip
def test_demo_query_has_expected_row_count(connection, query, expected_count):
    assert connection.sql(f"select count(*) from ({query})").fetchall() == [(expected_count,)]


def test_orders_with_no_stop_time_last_until_discharge(connection):
    query = """
        select bool_and(is_censored) from clinical.int_antibiotic_courses
        inner join clinical.int_stays using (patient_key)
        where stay_key % 1000000000000000 in (301185, 1114748)
    """
    assert connection.sql(query).fetchall() == [(True,)]


def test_documented_labels_by_admission_diagnosis_match_demo(connection):
    rows = connection.sql("""
        select
            case
                when apacheadmissiondx like 'Sepsis%' then 'Sepsis'
                when stay_id in (
                    select stay_key % 1000000000000000 from clinical.int_stay_events
                    where variable = 'admission_infection' and hour = 0
                ) and apacheadmissiondx is not null then 'Another infection'
                when apacheadmissiondx is null then 'None recorded'
                else 'No infection'
            end as diagnosis,
            count(*),
            count(*) filter (is_sepsis),
            count(*) filter (not is_sepsis and has_early_suspicion),
            count(*) filter (not is_sepsis and not has_early_suspicion),
            count(*) filter (is_sepsis is null)
        from eicu.sepsis3
        inner join (select stay_id, has_early_suspicion from eicu.cohort) using (stay_id)
        inner join raw_eicu.patient on stay_id = patientunitstayid
        group by diagnosis
    """).fetchall()
    documented = [row for row in read_table_rows("sepsis3.md", "eICU") if len(row) == 6][2:]
    assert sorted(documented) == sorted([name, *(f"{count:,}" for count in counts)] for name, *counts in rows)
