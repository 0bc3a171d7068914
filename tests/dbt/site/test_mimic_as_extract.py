"""The MIMIC-IV demo, rewritten as an extract with other codes and SI units, gets the same SOFA and labels."""

import shutil

import pytest

from sepsis_warehouse import warehouse
from tests.support.mimic_extract import write_mimic_extract

pytestmark = pytest.mark.slow

# Two patients change units within minutes. An extract merges such stays, and MIMIC keeps them apart.
TRANSFERS = """(
    select list(stay_id) from staging.stg_site_stay_rows
    where first_stay_id in (
        select first_stay_id from staging.stg_site_stay_rows where stay_id <> first_stay_id
    )
)"""
# This stay has a gas with no specimen type. MIMIC's rule takes it as arterial, and the export omits it.
DIFFERENCES = {"respiration": [("S33281088",)]}


@pytest.fixture(scope="module")
def combined_connection(mimic4_warehouse, tmp_path_factory):
    directory = write_mimic_extract(mimic4_warehouse, tmp_path_factory.mktemp("extract"))
    db = shutil.copy(mimic4_warehouse, tmp_path_factory.mktemp("both") / "both.duckdb")
    warehouse.build(db, site=directory)
    with warehouse.connect(db) as connection:
        yield connection


def find_differing_stays(connection, table, columns):
    return connection.sql(f"""
        with actual as (select stay_id, {columns} from site.{table}),
        expected as (select 'S' || stay_id as stay_id, {columns} from mimic.{table})
        select distinct stay_id
        from ((from actual except from expected) union (from expected except from actual))
        where stay_id not in (select unnest({TRANSFERS}))
        order by stay_id
    """).fetchall()


@pytest.mark.parametrize(
    "component", ["respiration", "coagulation", "liver", "cardiovascular", "cns", "renal"]
)
def test_every_hour_has_the_same_score(combined_connection, component):
    assert combined_connection.sql(f"select max({component}) from site.sofa_hourly").fetchall() == [(4,)]
    assert find_differing_stays(combined_connection, "sofa_hourly", f"hour, {component}") == DIFFERENCES.get(
        component, []
    )


def test_every_stay_has_the_same_label(combined_connection):
    assert combined_connection.sql(f"select len({TRANSFERS})").fetchall() == [(4,)]
    assert (
        find_differing_stays(combined_connection, "sepsis3", "is_sepsis, onset_at, is_septic_on_admission")
        == []
    )


def test_adding_the_extract_leaves_mimic_unchanged(combined_connection, mimic4_warehouse):
    with warehouse.connect(mimic4_warehouse) as before:
        for table in ("sepsis3", "sofa_hourly", "cohort", "features_hourly", "index_hours", "data_quality"):
            query = f"select count(*), sum(hash(*columns(*))) from mimic.{table}"
            assert combined_connection.sql(query).fetchall() == before.sql(query).fetchall(), table
