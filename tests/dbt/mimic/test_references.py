"""The MIMIC-III demo compared with mimic-code and ricu, as docs/agreement.md reports it."""

import shutil
from pathlib import Path

import duckdb
import pytest

from sepsis_warehouse import warehouse
from tests.support.clinical_views import create_clinical_views
from tests.support.pages import read_table_rows

pytestmark = pytest.mark.slow

TRACING = Path(__file__).parent / "tracing"
NEAREST_OPTIONS = {"carry_last_value": False, "intubated_gcs": "normal"}


@pytest.fixture(scope="module")
def reference_connection(mimic3_warehouse, real_data, reference_dir, tmp_path_factory):
    """The demo under the options nearest to the references', with their outputs as views."""
    demo, references = real_data / "mimic3-demo", reference_dir / "mimic3"
    db = shutil.copy(mimic3_warehouse, tmp_path_factory.mktemp("compared"))
    warehouse.build(Path(db), mimic=demo, options=NEAREST_OPTIONS)
    files = {
        "side_by_side": references / "sofa_side_by_side.csv.gz",
        "all_inputevents_cv": demo / "INPUTEVENTS_CV.csv",
        "all_prescriptions": demo / "PRESCRIPTIONS.csv",
    }
    for directory, prefix in (("mimic-code", "mc"), ("ricu", "ricu")):
        files |= {f"{prefix}_{file.name.split('.')[0]}": file for file in (references / directory).iterdir()}
    with duckdb.connect(db) as connection:
        for name, file in files.items():
            connection.read_csv(str(file)).create_view(name)
        create_clinical_views(connection)
        yield connection


def test_every_demo_stay_is_labelled(mimic3_warehouse):
    with warehouse.connect(mimic3_warehouse) as connection:
        assert connection.sql("select count(distinct stay_id) from mimic.sepsis3").fetchall() == [(136,)]
        remaining = connection.sql("select stays_remaining from mimic.attrition order by step").fetchall()
    assert remaining[:5] == [(136,), (136,), (77,), (50,), (44,)]


@pytest.mark.parametrize(
    ("component", "abbreviation", "min_agreement"),
    [
        ("respiration", "resp", 0.90),
        ("coagulation", "coag", 0.98),
        ("liver", "liver", 0.98),
        ("cardiovascular", "cardio", 0.96),
        ("cns", "cns", 0.96),
        ("renal", "renal", 0.90),
    ],
)
def test_sofa_component_matches_where_both_references_agree(
    reference_connection, component, abbreviation, min_agreement
):
    [(hours, agreement)] = reference_connection.sql(f"""
        select count(*), avg(({component} is not distinct from mc_{abbreviation})::integer)
        from side_by_side left join mimic.sofa_hourly using (stay_id, hour)
        inner join int_stays as stays using (stay_id)
        where mc_{abbreviation} = ricu_{abbreviation} and (hour <= last_hour or stays.ended_at = icu_out_at)
    """).fetchall()
    assert agreement >= min_agreement
    assert [component, f"{hours:,}", f"{agreement:.1%}", f"{min_agreement:.0%}"] in read_table_rows(
        "agreement.md", "MIMIC-III"
    )


def test_elixhauser_equals_mimic_code_but_for_the_points_of_arrhythmias(reference_connection):
    groups = [
        name
        for (name,) in reference_connection.sql("select comorbidity from dictionary.comorbidities").fetchall()
    ]
    flag_columns = ", ".join(f"has_{group}" for group in groups)
    rows = reference_connection.sql(f"""
        select
            [{flag_columns}, elixhauser_score],
            [{", ".join(groups)}, elixhauser_vanwalraven + 5 * cardiac_arrhythmias]
        from mimic.stays
        inner join mc_elixhauser_quan as flags on admission_id = flags.hadm_id
        inner join mc_elixhauser_score_quan as scores on admission_id = scores.hadm_id
    """).fetchall()
    assert (len(rows), len(groups)) == (136, 30)
    assert [actual for actual, _ in rows] == [expected for _, expected in rows]


def test_every_disagreement_has_a_cause_and_the_page_counts_it(reference_connection):
    for name in ("components", "suspicion", "onset"):
        reference_connection.execute(
            f"create temp table {name} as {(TRACING / f'{name}.sql').read_text(encoding='utf-8')}"
        )
    causes = reference_connection.sql("""
        select cause, reference, format('{:,}', count(*)), list(distinct stay_id::varchar)
        from (
            select cause, reference, stay_id from components
            union all select cause, reference, stay_id from suspicion
            union all select cause, reference, stay_id from onset
        )
        group by cause, reference
    """).fetchall()
    assert [row for row in causes if row[0] is None] == []
    documented = {
        tuple(row[:3]): row[3]
        for row in read_table_rows("agreement.md", "MIMIC-III")
        if row[1] in ("mimic-code", "ricu")
    }
    assert set(documented) == {row[:3] for row in causes}
    assert all(documented[row[:3]] in row[3] for row in causes)
