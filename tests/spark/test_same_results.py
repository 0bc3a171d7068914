"""The MIMIC-III demo and every sixtieth challenge stay, built on each engine."""

import shutil

import duckdb
import pytest
import yaml

from sepsis_warehouse import spark, warehouse
from sepsis_warehouse.common import resources
from sepsis_warehouse.predict import predict
from sepsis_warehouse.train import train

pytestmark = pytest.mark.spark

# On so few rows, compiling Java, inferring filters and printing plans cost more than they save.
JAVA_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC"
    " -Dspark.sql.codegen.wholeStage=false -Dspark.sql.constraintPropagation.enabled=false"
    " -Dspark.sql.maxPlanStringLength=8192"
)
VIEWS = ["window_statistics", "sepsis3_evidence", "definition_sensitivity"]
OPTIONS = {"hours_after_suspicion": 30}


def write_project(root):
    """An imported view is DuckDB's again, so Spark's version is compared through a table of its rows."""
    shutil.copytree(resources.PROJECT_DIR / "dbt_project", root / "dbt_project")
    shutil.copy(resources.PROJECT_DIR / "dbt_project.yml", root)
    profile = yaml.safe_load((resources.PROFILES_DIR / "profiles.yml").read_bytes())
    # Two partitions still test that no result depends on how rows are split.
    parameters = profile["sepsis_warehouse"]["outputs"]["spark"]["server_side_parameters"]
    parameters["spark.sql.shuffle.partitions"] = "2"
    (root / "profiles.yml").write_text(yaml.safe_dump(profile))
    for view in VIEWS:
        condition = " where stay_key % 7 = 0" if view == "window_statistics" else ""
        path = root / "dbt_project/models/studies" / f"{view}_stored.sql"
        path.write_text(f"select * from {{{{ ref('{view}') }}}}{condition}")
    return root


@pytest.fixture(scope="module")
def directory(real_data, tmp_path_factory):
    directory = tmp_path_factory.mktemp("Zoë's engines", numbered=False)
    (directory / "challenge").mkdir()
    for path in sorted((real_data / "physionet2019").rglob("*.psv"))[::60]:
        shutil.copy(path, directory / "challenge")
    inputs = {"mimic": real_data / "mimic3-demo", "physionet": directory / "challenge", "options": OPTIONS}
    with pytest.MonkeyPatch.context() as patch:
        project = write_project(tmp_path_factory.mktemp("project"))
        patch.setattr(resources, "PROJECT_DIR", project)
        patch.setattr(resources, "PROFILES_DIR", project)
        patch.setenv("JAVA_TOOL_OPTIONS", JAVA_OPTIONS)
        patch.setenv("SEPSIS_SPARK_MEMORY", "2g")
        warehouse.build(directory / "on_duckdb.duckdb", **inputs)
        spark.build(directory / "on_spark.duckdb", **inputs)
    return directory


@pytest.fixture
def connection(directory):
    with duckdb.connect() as connection:
        for name in ("on_duckdb", "on_spark"):
            path = str(directory / f"{name}.duckdb").replace("'", "''")
            connection.execute(f"attach '{path}' (read_only)")
        yield connection


def count_differing_rows(connection, table, columns="*"):
    on_duckdb, on_spark = (f"select {columns} from {engine}.{table}" for engine in ("on_duckdb", "on_spark"))
    return connection.sql(
        f"({on_duckdb} except all {on_spark}) union all ({on_spark} except all {on_duckdb})"
    ).shape[0]


def test_marts_are_equal_on_both_engines(connection):
    marts = connection.sql(
        """
        select schema_name || '.' || table_name, estimated_size from duckdb_tables()
        where database_name = 'on_duckdb' and schema_name in ('marts', 'features', 'physionet')
        """
    ).fetchall()
    filled = {mart for mart, rows in marts if rows}
    assert {
        "marts.sofa_hourly",
        "marts.sepsis3",
        "marts.features_hourly",
        "features.int_look_backs",
    } <= filled
    assert {mart: count for mart, _ in marts if (count := count_differing_rows(connection, mart))} == {}


def test_meta_tables_are_equal_on_both_engines(connection):
    for table in ("sources", "source_options", "models", "raw_tables"):
        assert count_differing_rows(connection, f"meta.{table}") == 0


def test_predictions_are_equal_on_both_engines(directory):
    patient = next((directory / "challenge").iterdir())
    for name in ("on_duckdb", "on_spark"):
        train(directory / name / "run", directory / f"{name}.duckdb", trials=1)
        predict(directory / name / "run", patient, directory / name / "risks")
    on_duckdb, on_spark = (
        (directory / name / "risks" / patient.name).read_text() for name in ("on_duckdb", "on_spark")
    )
    assert on_duckdb == on_spark
