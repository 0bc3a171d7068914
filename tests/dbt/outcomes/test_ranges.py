"""`dbt test` checks the range of every number in stay_summary."""

import shutil

import pytest
import yaml

from sepsis_warehouse.common import resources
from sepsis_warehouse.warehouse.dbt_runner import run_dbt


def test_every_numeric_column_has_a_range():
    [model] = yaml.safe_load((resources.MODELS_DIR / "outcomes" / "stay_summary.yml").read_bytes())["models"]
    [test] = [test["within_ranges"] for test in model["data_tests"] if "within_ranges" in test]
    numbers = {column["name"] for column in model["columns"] if column["data_type"] in ("integer", "double")}
    assert set(test["arguments"]["ranges"]) == numbers


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "variable"),
    [("mimic3", "SEPSIS_MIMIC_DIR"), ("mimic4", "SEPSIS_MIMIC_DIR"), ("eicu", "SEPSIS_EICU_DIR")],
)
def test_demo_passes_the_dbt_tests_of_stay_summary(request, real_data, tmp_path, release, variable):
    db = shutil.copy(request.getfixturevalue(f"{release}_warehouse"), tmp_path)
    settings = {"SEPSIS_DB": str(db), variable: str(real_data / f"{release}-demo")}
    _, results = run_dbt(["test", "--select", "stay_summary"], settings)
    statuses = {
        result.node.name: str(result.status) for result in results if result.node.resource_type == "test"
    }
    assert "stay_summary_is_within_its_ranges" in statuses
    assert set(statuses.values()) == {"pass"}
