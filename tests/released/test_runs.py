"""Runs of formats 1 and 2 still load, report and predict."""

import shutil

import pandas as pd
import pytest

from sepsis_warehouse.predict import predict
from sepsis_warehouse.report import write_report
from sepsis_warehouse.runs import load_run


@pytest.fixture(scope="module")
def released(real_data):
    return real_data / "released-3406af5"


@pytest.mark.parametrize(("recipe", "challenge"), [("best", False), ("best", True), ("paper", False)])
def test_released_run_reproduces_its_predictions(released, recipe, challenge, tmp_path):
    notes = []
    predict(released / f"run-{recipe}", released / "stays", tmp_path, challenge=challenge, show=notes.append)
    for stored in (released / f"predicted-{recipe}").iterdir():
        pd.testing.assert_frame_equal(
            pd.read_csv(tmp_path / stored.name, sep="|"), pd.read_csv(stored, sep="|"), atol=1e-6
        )
    # The paper's run is of the concurrent task, whose matching leaves the hour nothing to tell.
    assert ("has learnt record length" in notes[-1]) == (recipe == "best" and not challenge)


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_released_run_reports_on_its_warehouse(released, recipe, tmp_path):
    run = shutil.copytree(released / f"run-{recipe}", tmp_path / "run")
    write_report(run, released / "warehouse.duckdb", quick=True)
    page = (run / "report.html").read_text(encoding="utf-8")
    assert "Alert all" in page and ("has learnt record length" in page) == (recipe == "best")


@pytest.mark.parametrize("recipe", ["best", "paper", "adapted"])
def test_format_2_run_is_migrated_and_reproduces_its_predictions(real_data, recipe, tmp_path):
    released = real_data / "released-b7f6519"
    run = load_run(released / f"run-{recipe}")
    assert run.manifest["format_version"] == 3 and "members_" not in vars(run.stack)
    predict(run, released / "stays", tmp_path)
    for stored in (released / f"predicted-{recipe}").iterdir():
        pd.testing.assert_frame_equal(
            pd.read_csv(tmp_path / stored.name, sep="|"), pd.read_csv(stored, sep="|"), atol=1e-6
        )
