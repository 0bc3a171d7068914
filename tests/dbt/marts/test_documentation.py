"""Every model has a description. Marts have contracts, and their columns comments in the DuckDB file too."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from sepsis_warehouse.common import resources
from sepsis_warehouse.query import run_query

pytestmark = pytest.mark.slow

MEASURE_TYPES = r"(TINY|SMALL|BIG|HUGE)INT|INTEGER|FLOAT|DOUBLE|DECIMAL.*"
# A unit in brackets, or a count.
UNIT = r"\(.+\)|\b[Cc]ount\b"
# Identifiers, ordinals, flags and pure numbers.
UNITLESS = r".*_(id|number)|step|is_.*|has_.*|(ph|inr)(_.*)?"


@pytest.fixture(scope="module")
def columns(synthetic_warehouse):
    return run_query(
        synthetic_warehouse,
        """
        select
            schema_name || '.' || table_name as mart, column_name, data_type,
            coalesce(comment, '') as comment
        from duckdb_columns() where schema_name in ('mimic', 'physionet')
        """,
    )


@pytest.fixture(scope="module")
def model_nodes(synthetic_warehouse, tmp_path_factory):
    """The manifest's models, as `dbt docs` shows them, by relation."""
    directory = tmp_path_factory.mktemp("docs")
    db = shutil.copy(synthetic_warehouse, directory)
    command = [sys.executable, "-m", "dbt.cli.main", "docs", "generate", "--select", "resource_type:model"]
    command += ["--indirect-selection", "empty", "--target-path", directory, "--log-path", directory]
    subprocess.run(command, cwd=resources.PROJECT_DIR, env={**os.environ, "SEPSIS_DB": str(db)}, check=True)
    nodes = json.loads((directory / "manifest.json").read_bytes())["nodes"].values()
    return {f"{node['schema']}.{node['alias']}": node for node in nodes if node["resource_type"] == "model"}


def get_qualified_names(columns):
    return (columns.mart + "." + columns.column_name).tolist()


def test_every_model_has_a_description(model_nodes):
    assert len(model_nodes) > 150
    assert [name for name, node in model_nodes.items() if not node["description"].strip()] == []


def test_every_column_has_a_comment(columns):
    assert len(columns) > 1000
    assert get_qualified_names(columns[columns.comment.str.strip() == ""]) == []


def test_every_measure_has_a_unit(columns):
    measures = columns[
        columns.data_type.str.fullmatch(MEASURE_TYPES) & ~columns.column_name.str.fullmatch(UNITLESS)
    ]
    assert get_qualified_names(measures[[not re.search(UNIT, comment) for comment in measures.comment]]) == []


def test_generated_columns_take_their_descriptions_from_the_dictionary(columns):
    comments = dict(zip(get_qualified_names(columns), columns.comment, strict=True))
    with (resources.DICTIONARY_DIR / "variables.csv").open(encoding="utf-8") as file:
        variables = [row for row in csv.DictReader(file) if row["is_hourly"] == "true" and row["unit"]]
    for row in variables:
        assert comments[f"mimic.observations_hourly.{row['variable']}"].startswith(
            f"{row['label']} ({row['unit']})"
        )


def test_dbt_docs_has_a_contract_and_the_same_descriptions(columns, model_nodes):
    for mart, rows in columns.groupby("mart"):
        node = model_nodes.get(mart) or model_nodes["marts." + mart.partition(".")[2]]
        assert node["description"] and node["contract"]["enforced"], mart
        described = {
            name.replace("_key", "_id"): column["description"] for name, column in node["columns"].items()
        }
        assert described.items() >= set(zip(rows.column_name, rows.comment, strict=True)), mart
