"""Runs from before signatures still recognise their patients, and can be exported."""

import shutil

import pandas as pd
import pytest

from sepsis_warehouse import SepsisError, adapt, build, connect, export_model, load_run, predict, validate


@pytest.fixture(scope="module")
def released(real_data):
    return real_data / "released-b7f6519"


def test_training_patients_are_excluded_after_a_variable_is_lost(released, tmp_path):
    db = shutil.copy(released / "warehouse.duckdb", tmp_path / "edited.duckdb")
    with connect(db, read_only=False) as connection:
        connection.execute("update physionet.observations_hourly set spo2 = null")
    run = load_run(released / "run-best")
    adapted = adapt(run, tmp_path / "adapted", db, source="mimic", alert_share=0.1).path
    for name, fitted in (("trained", run), ("twice", adapted)):
        validated = validate(fitted, tmp_path / name, db, source="physionet")
        assert set(validated.predictions["stay_id"]) == set(run.predictions["stay_id"])


@pytest.mark.slow
def test_adapted_patients_are_excluded_after_a_code_is_unmapped(released, tmp_path):
    extract = shutil.copytree(released / "raw" / "site", tmp_path / "site")
    codes = (extract / "codes.csv").read_text(encoding="utf-8")
    (extract / "codes.csv").write_text(codes.replace("spo2,%", ","), encoding="utf-8")
    db = build(tmp_path / "rebuilt.duckdb", site=extract).db
    with pytest.raises(SepsisError, match="0 septic stays among 0"):
        validate(released / "run-adapted", tmp_path / "validated", db)


@pytest.mark.parametrize("name", ["b7f6519/run-paper", "b7f6519/run-adapted", "3406af5/run-best"])
def test_export_predicts_the_same_and_is_refused_on_its_training_data(real_data, tmp_path, name):
    run = real_data / f"released-{name}"
    exported, stays = export_model(run, tmp_path / "model").path, run.parent / "stays"
    pd.testing.assert_frame_equal(predict(exported, stays), predict(run, stays))
    with pytest.raises(SepsisError, match="training patients cannot be excluded"):
        validate(exported, tmp_path / "validated", run.parent / "warehouse.duckdb", source="physionet")
