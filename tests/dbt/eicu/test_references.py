"""The eICU demo beside ricu and YAIB. docs/agreement.md reports what these tests measure."""

import shutil
from pathlib import Path

import duckdb
import pytest

from sepsis_warehouse import warehouse
from tests.support.clinical_views import create_clinical_views
from tests.support.pages import read_table_rows

pytestmark = pytest.mark.slow

TRACING = Path(__file__).parent / "tracing"
# On eICU, ricu does not know who is intubated.
NEAREST_OPTIONS = {"definition": "ricu", "intubated_gcs": "as_charted"}


@pytest.fixture(scope="module")
def connection(eicu_warehouse, real_data, reference_dir, tmp_path_factory):
    demo = real_data / "eicu-demo"
    db = shutil.copy(eicu_warehouse, tmp_path_factory.mktemp("compared") / "compared.duckdb")
    warehouse.build(Path(db), eicu=demo, options=NEAREST_OPTIONS)
    with duckdb.connect(db) as connection:
        for file in (reference_dir / "eicu").iterdir():
            connection.read_csv(str(file)).create_view(file.name.split(".")[0])
        connection.read_csv(str(demo / "nurseCharting.csv")).create_view("all_nursecharting")
        create_clinical_views(connection)
        yield connection


@pytest.mark.parametrize(
    ("component", "min_agreement"),
    [
        ("respiration", 0.8),
        ("coagulation", 0.97),
        ("liver", 0.97),
        ("cardiovascular", 0.8),
        ("cns", 0.8),
        ("renal", 0.8),
    ],
)
def test_sofa_component_agrees_with_ricu(connection, component, min_agreement):
    [(hour_count, agreement)] = connection.sql(f"""
        select count(*), avg((ours.{component} is not distinct from theirs.{component})::integer)
        from ricu_sofa as theirs left join eicu.sofa_hourly as ours using (stay_id, hour)
        where theirs.{component} is not null
    """).fetchall()
    assert agreement >= min_agreement
    assert [component, f"{hour_count:,}", f"{agreement:.1%}"] in read_table_rows("agreement.md", "eICU")


def test_every_difference_has_a_documented_cause(connection):
    causes = []
    for name in ("components", "antibiotics", "onset"):
        query = (TRACING / f"{name}.sql").read_text(encoding="utf-8")
        connection.execute(f"create temp table {name} as {query}")
        counts = "cause, format('{:,}', count(*)), list(distinct stay_id::varchar)"
        causes += connection.sql(f"select {counts} from {name} group by cause").fetchall()
    assert [row for row in causes if row[0] is None] == []
    documented = {
        tuple(row[:2]): row[2]
        for row in read_table_rows("agreement.md", "eICU")
        if len(row) == 4 and row[2].isdigit()
    }
    assert set(documented) == {row[:2] for row in causes}
    assert all(documented[row[:2]] in row[2] for row in causes)
