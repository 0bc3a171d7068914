"""Consistency of the registry, dbt's graph and the overview page with the project's models."""

import re

import pytest
import yaml

from sepsis_warehouse.common import resources
from sepsis_warehouse.ingest.registry import EVENT_SOURCES, SOURCES
from sepsis_warehouse.warehouse import connect
from sepsis_warehouse.warehouse.database import SCHEMAS, fetch_column


@pytest.fixture
def connection(synthetic_warehouse):
    with connect(synthetic_warehouse) as connection:
        yield connection


def test_enabled_expressions_name_every_registered_source():
    project = yaml.safe_load((resources.PROJECT_DIR / "dbt_project.yml").read_bytes())
    staging = project["models"]["sepsis_warehouse"]["staging"]
    for config in (staging, staging["physionet"]):
        assert set(re.findall(r"SEPSIS_\w+", config["+enabled"])) == {
            source.variable for source in SOURCES.values()
        }


def test_registry_gives_every_release_a_unique_number():
    entries = resources.read_project_variables()["sepsis_schemas"]
    for name, entry in entries.items():
        assert list(entry["numbers"]) == (list(entry["releases"]) if name in EVENT_SOURCES else [name])
    numbers = [number for entry in entries.values() for number in entry["numbers"].values()]
    assert len(set(numbers)) == len(numbers)


def test_no_model_after_staging_names_a_source():
    names = [
        name for source in SOURCES.values() for name in (source.name, *source.releases) if name != "hourly"
    ]
    for path in resources.MODELS_DIR.rglob("*.sql"):
        if not {"staging", "hourly_files"} & set(path.parts):
            text = path.read_text(encoding="utf-8")
            assert not [name for name in names if f"'{name}'" in text or f"stg_{name}" in text], path


def test_depends_on_lists_every_relation_in_compiled_sql(connection):
    """dbt's graph lacks a source() that is called only under `execute`, so a rebuild could miss it."""
    for relation, sql, depends_on in connection.sql(
        "select relation, sql, depends_on from meta.models"
    ).fetchall():
        assert set(re.findall(r'"\w+"\."\w+"', sql)) <= set(depends_on), relation


def test_every_schema_is_a_reserved_file_name(connection):
    assert (
        set(fetch_column(connection, "select schema_name from duckdb_schemas() where not internal"))
        <= SCHEMAS
    )


def test_overview_links_exactly_the_marts(connection):
    text = (resources.MODELS_DIR / "overview.md").read_text(encoding="utf-8")
    marts = fetch_column(
        connection, """select model from meta.models where relation similar to '"(mimic|physionet)".*'"""
    )
    assert set(re.findall(r"#!/model/model\.sepsis_warehouse\.(\w+)", text)) == set(marts)
