"""A user's own dictionary rows, and the project as a dbt package, as docs/warehouse.md shows them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.dictionary import read_dictionary, read_dictionary_overrides
from sepsis_warehouse.query import run_query
from tests.support.pages import read_code_blocks
from tests.support.small_project import ROOT
from tests.support.synthetic_mimic4 import Hospital

VARIABLES, ITEMS, _, PACKAGES, PROJECT, MODEL = (
    text for _, text in read_code_blocks("warehouse.md", "Extending the warehouse")
)


def write_csv_files(directory, **files):
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (directory / f"{name}.csv").write_text(text, encoding="utf-8")
    return directory


def test_override_adds_row_or_replaces_by_key(tmp_path):
    own = write_csv_files(
        tmp_path, variables=VARIABLES + "heart_rate,,,,,20,\n", routes="route,kind\ni.v.,local\n"
    )
    before, after = read_dictionary(), read_dictionary(read_dictionary_overrides(own))
    variables = {row["variable"]: row for row in after["variables"].to_pylist()}
    assert len(variables) == len(before["variables"]) + 1
    assert (variables["heart_rate"]["lowest"], variables["heart_rate"]["highest"]) == (20, 300)
    assert len(after["routes"]) == len(before["routes"])
    assert {"route": "i.v.", "kind": "local"}.items() <= after["routes"].to_pylist()[0].items()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"variable": VARIABLES}, "not named like a file of the dictionary"),
        ({"variables": VARIABLES.replace("albumin,", "a); drop table x; --,")}, "lower-case letters"),
        ({"variables": VARIABLES.replace("albumin,", "sofa,")}, "Use a new name"),
        ({"variables": VARIABLES.replace(",0.5,7", ",7,0.5")}, "a higher highest one"),
        ({"variables": VARIABLES.replace(",lab,", ",blood,")}, "one of these kinds"),
        ({"items": ITEMS}, "a variable of variables.csv"),
        ({"routes": "route,kind\nX,local\nx.,enteral\n"}, "two rows for x"),
    ],
)
def test_invalid_overrides_are_rejected(tmp_path, files, message):
    with pytest.raises(SepsisError, match=message):
        read_dictionary(read_dictionary_overrides(write_csv_files(tmp_path, **files)))


@pytest.mark.slow
def test_dbt_package_reads_its_dictionary_and_overrides(tmp_path):
    hospital = Hospital()
    stay = hospital.admit("late", hours=60).lab(1, 51265, 250).lab(30, 51265, 60).lab(2, 50862, 2.5)
    stay.urine(1, 50).culture(29).prescribe(30, "Sepsicidin")
    package, study = tmp_path / "sepsis-warehouse", tmp_path / "study"
    shutil.copytree(ROOT / "dbt_project", package / "dbt_project")
    shutil.copy(ROOT / "dbt_project.yml", package)
    with (package / "dbt_project/dictionary/antibiotics.csv").open("a", encoding="utf-8") as file:
        file.write("sepsicidin,sepsicidin,prefix,\n")
    (study / "models").mkdir(parents=True)
    shutil.copy(ROOT / "profiles.yml", study)
    for name, text in {
        "packages.yml": PACKAGES,
        "dbt_project.yml": PROJECT,
        "models/late_onsets.sql": MODEL,
    }.items():
        (study / name).write_text(text, encoding="utf-8")
    settings = {
        "SEPSIS_MIMIC_DIR": str(hospital.write(tmp_path / "mimic")),
        "SEPSIS_DICTIONARY_DIR": str(write_csv_files(tmp_path / "mine", variables=VARIABLES, items=ITEMS)),
    }
    for command in ("deps", "run"):
        result = subprocess.run(
            [Path(sys.executable).with_name("dbt"), command],
            cwd=study, env=os.environ | settings, capture_output=True, text=True,
        )  # fmt: skip
        assert result.returncode == 0, result.stdout[-3000:]

    def fetch_rows(query):
        return run_query(study / "warehouse.duckdb", query).to_numpy().tolist()

    assert fetch_rows("from late_onsets") == [["mimic4", "1", 30]]
    assert fetch_rows("select value from meta.options where name = 'cultures'") == [["blood"]]
    assert fetch_rows("select hour, albumin from mimic.observations_hourly where albumin is not null") == [
        [3, 2.5]
    ]
    assert fetch_rows("select albumin_last from mimic.features_hourly where hour = 10") == [[2.5]]
