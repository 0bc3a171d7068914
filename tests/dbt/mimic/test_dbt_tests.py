import shutil

import pytest

from sepsis_warehouse.warehouse.dbt_runner import run_dbt

pytestmark = pytest.mark.slow


def test_the_clinical_models_pass_their_dbt_tests(default_warehouse, tmp_path):
    db = shutil.copy(default_warehouse.db, tmp_path)
    settings = {
        "SEPSIS_DB": str(db),
        "SEPSIS_MIMIC_DIR": str(default_warehouse.db.with_name("clinical-cases")),
    }
    _, results = run_dbt(["test"], settings)
    assert {str(result.status) for result in results if result.node.resource_type != "operation"} == {"pass"}
    assert sum(result.node.resource_type == "unit_test" for result in results) >= 25
