"""Plain `dbt` commands on the real project, run at the repository's root."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from sepsis_warehouse.warehouse import connect
from sepsis_warehouse.warehouse.dbt_runner import run_dbt
from tests.support.small_project import ROOT

pytestmark = pytest.mark.slow


def hash_marts(db):
    with connect(db) as connection:
        models = connection.execute("select relation, sql from meta.models").fetchall()
        query = "select count(*), sum(hash(*columns(*))) from {}"
        return {
            relation: (sql, connection.execute(query.format(relation)).fetchall())
            for relation, sql in models
            if relation.startswith(('"mimic"', '"physionet"'))
        }


def test_dbt_run_matches_sepsis_build_and_passes_dbt_test(synthetic, synthetic_warehouse, tmp_path):
    db = tmp_path / "plain.duckdb"
    environment = {
        "SEPSIS_DB": str(db),
        "SEPSIS_MIMIC_DIR": str(synthetic.mimic_dir),
        "SEPSIS_PHYSIONET_DIR": str(synthetic.physionet_dir),
    }
    output = {"DBT_TARGET_PATH": str(tmp_path / "target"), "DBT_LOG_PATH": str(tmp_path / "logs")}
    command = [Path(sys.executable).with_name("dbt"), "run"]
    result = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment | output, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    built = hash_marts(db)
    assert '"mimic"."sepsis3"' in built
    assert built == hash_marts(synthetic_warehouse)

    # The raw files are not needed again. tests/dbt/mimic runs the unit tests, which read no data.
    _, results = run_dbt(
        ["test", "--exclude-resource-type", "unit_test"],
        environment | {"SEPSIS_MIMIC_DIR": "gone", "SEPSIS_PHYSIONET_DIR": "gone"},
    )
    assert {result.status for result in results if "test" in result.node.resource_type} == {"pass"}
