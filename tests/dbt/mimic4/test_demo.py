"""The MIMIC-IV demo against mimic-code's sepsis3 concept."""

import shutil
from pathlib import Path

import pytest

from sepsis_warehouse import warehouse
from tests.support.clinical_views import create_clinical_views
from tests.support.pages import read_table_rows

pytestmark = pytest.mark.slow

NEAREST_OPTIONS = {"definition": "mimic_code"}
CONCEPTS = {
    "their_flags": "sepsis3",
    "their_antibiotics": "suspicion_of_infection",
    "their_sofa": "sofa",
    "their_ventilation": "ventilation",
}
TRACING = Path(__file__).parents[1] / "mimic" / "tracing" / "mimic4_components.sql"

# Why a stay's flags differ, as conditions on its row of `compared`.
RULES = {
    "no prescription starts inside the stay": """
        ours and not exists (from their_antibiotics where stay_id = compared.stay_id)
    """,
    "the rise needs a lab from before ICU admission": """
        ours and exists (
            from mimic.sofa_hourly as risen
            inner join int_organ_readings as labs using (stay_id)
            where
                stay_id = compared.stay_id and risen.ended_at = compared.sofa_rise_at
                and risen.sofa - risen.renal < 2
                and labs.variable = 'creatinine' and labs.value = risen.creatinine and labs.hour < 0
        )
    """,
    "the antibiotic is not a course's first dose": """
        theirs and exists (
            from int_antibiotic_courses as courses
            inner join their_antibiotics as repeated
                on contains(lower(repeated.antibiotic), courses.antibiotic)
            where
                repeated.stay_id = compared.stay_id
                and repeated.antibiotic_time = compared.their_antibiotic_at
                and courses.patient_id = repeated.subject_id
                and courses.started_at between compared.icu_in_at - interval 7 day and compared.icu_in_at
        ) and stay_id in (select stay_id from mimic.cohort where has_early_suspicion)
    """,
}


@pytest.fixture(scope="module")
def comparison(mimic4_warehouse, real_data, reference_dir, tmp_path_factory):
    db = shutil.copy(mimic4_warehouse, tmp_path_factory.mktemp("nearest"))
    warehouse.build(db, mimic=real_data / "mimic4-demo", options=NEAREST_OPTIONS)
    with warehouse.connect(db) as connection:
        for name, concept in CONCEPTS.items():
            path = reference_dir / "mimic4" / "mimic-code" / f"{concept}.csv.gz"
            connection.execute(f"create temp table {name} as from read_csv(?)", [str(path)])
        connection.execute(
            """
            create temp table compared as
            select
                stay_id, icu_in_at, sofa_rise_at, is_sepsis as ours,
                coalesce(their_flags.sepsis3, false) as theirs, antibiotic_time as their_antibiotic_at
            from mimic.stays inner join mimic.sepsis3 using (stay_id) left join their_flags using (stay_id)
            """
        )
        create_clinical_views(connection)
        yield connection


def test_sepsis_label_agrees_with_mimic_code_in_90_percent(comparison):
    [(stay_count, agreement_count)] = comparison.sql(
        "select count(*), count_if(ours = theirs) from compared"
    ).fetchall()
    assert stay_count == 140
    assert agreement_count >= 0.9 * stay_count


def test_every_label_difference_has_a_cause(comparison):
    reason = " ".join(f"when {condition} then $${rule}$$" for rule, condition in RULES.items())
    counts = comparison.sql(
        f"select case {reason} end, count(*) from compared where ours <> theirs group by 1"
    )
    assert dict(counts.fetchall()) == dict(zip(RULES, [5, 1, 2], strict=True))


def test_every_sofa_difference_has_a_documented_cause(comparison):
    comparison.execute(f"create temp table components as {TRACING.read_text(encoding='utf-8')}")
    rows = read_table_rows("agreement.md", "MIMIC-IV")
    agreement = comparison.sql(
        "select component, count(*), avg((ours = theirs)::int) from components group by 1"
    )
    for component, hour_count, fraction in agreement.fetchall():
        assert [component, f"{hour_count:,}", f"{fraction:.1%}"] in rows
    causes = comparison.sql("""
        select cause, count(*)::varchar, list(stay_id::varchar) from components
        where ours <> theirs group by 1
    """).fetchall()
    examples = {tuple(row[:2]): row[2] for row in rows if len(row) == 4 and row[1].isdigit()}
    assert set(examples) == {row[:2] for row in causes}
    assert all(examples[row[:2]] in row[2] for row in causes)


def test_every_hourly_variable_is_found(mimic4_warehouse):
    with warehouse.connect(mimic4_warehouse) as connection:
        counts = connection.sql("select count(columns(*)) from mimic.observations_hourly").df().iloc[0]
    # The demo has no troponin I.
    assert set(counts.index[counts == 0]) == {"troponin_i"}


@pytest.fixture(scope="module")
def fetch_rows(mimic4_warehouse):
    with warehouse.connect(mimic4_warehouse) as connection:
        yield lambda sql: connection.sql(sql).fetchall()


def test_ventilation_charted_under_a_non_invasive_procedure_is_not_invasive(fetch_rows):
    levels = fetch_rows("select respiratory_support from mimic.organ_support_hourly where stay_id = 34807493")
    assert set(levels) == {("none",), ("oxygen",), ("non_invasive",)}


def test_tube_overrides_open_non_invasive_procedure(fetch_rows):
    # The mask was on from 19:00 and the tube from 21:06. The non-invasive procedure ends four days later.
    rows = fetch_rows("""
        select respiratory_support, min(ended_at), max(ended_at), count(*)
        from mimic.organ_support_hourly inner join mimic.sofa_hourly using (stay_id, hour)
        where stay_id = 38383343 and respiratory_support like '%invasive' group by all order by 2
    """)
    assert [(level, f"{first:%d %H}", f"{last:%d %H}", count) for level, first, last, count in rows] == [
        ("non_invasive", "17 19", "17 20", 2),
        ("invasive", "17 21", "21 16", 92),
    ]


def test_dialysis_runs_in_the_last_hour_of_every_procedure(fetch_rows):
    rows = fetch_rows("""
        select is_on_renal_replacement
        from raw_mimic4.procedureevents
        inner join mimic.stays on subject_id = patient_id and starttime >= icu_in_at and endtime <= icu_out_at
        inner join mimic.organ_support_hourly using (stay_id)
        where itemid in (225802, 225441) and hour = floor((epoch(endtime - icu_in_at) - 1) / 3600)
    """)
    assert len(rows) > 15
    assert set(rows) == {(True,)}


def test_pao2_of_455_at_40_percent_oxygen_has_no_ratio(fetch_rows):
    assert fetch_rows("select count(pao2_fio2_ratio) from mimic.sofa_hourly where stay_id = 36091287") == [
        (0,)
    ]


def test_every_core_temperature_is_read(fetch_rows):
    assert fetch_rows("""
        select code, count(value) from clinical.int_events
        where variable = 'temperature' and code in ('226329', '227632', '227634') group by all order by all
    """) == [("226329", 95), ("227632", 122), ("227634", 88)]
