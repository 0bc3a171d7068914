import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.modelling.metrics import measure
from sepsis_warehouse.modelling.recipes import load_recipe
from sepsis_warehouse.modelling.training.spare_controls import SpareControls
from sepsis_warehouse.modelling.training.trainer import Trainer
from sepsis_warehouse.runs import load_run
from sepsis_warehouse.train import train
from sepsis_warehouse.validation.external_validation import validate
from sepsis_warehouse.warehouse import connect
from tests.support.warehouse_editing import materialize_views

QUICK = {"trials": 1, "across_hospitals": False}


def create_edited_copy(warehouse, directory, sql, **tables):
    copy = shutil.copy(warehouse, directory / "edited.duckdb")
    with connect(copy, read_only=False) as connection:
        for name, table in tables.items():
            connection.register(name, table)
        materialize_views(connection, "physionet.features_hourly", "physionet.labels_hourly")
        connection.execute(sql)
    return copy


def test_stack_outperforms_every_baseline_on_synthetic_data(synthetic_run):
    metrics = synthetic_run.metrics
    assert metrics["is_synthetic"]
    assert metrics["auroc"] > max(metrics["auroc"] for metrics in metrics["baselines"].values())
    assert metrics["utility"] > 0.15
    assert {row["factor"] for row in metrics["subgroups"]} == {"hospital", "sex", "age"}
    assert [(row["trained_on"], row["auroc"] > 0.6) for row in metrics["across_hospitals"]] == [
        ("A", True),
        ("B", True),
    ]


def test_metrics_use_only_test_patients(synthetic_run):
    predictions, split = synthetic_run.predictions, synthetic_run.split
    assert set(predictions["patient_id"]) == set(split.loc[split["part"] == "test", "patient_id"])
    assert (split.groupby("patient_id")["part"].nunique() == 1).all()
    recomputed = measure(predictions, predictions["stack"], predictions["alert"], as_challenge_scorer=True)
    assert recomputed == pytest.approx(synthetic_run.metrics["models"]["stack"])


@pytest.mark.slow
def test_model_is_independent_of_test_patients(synthetic_run, synthetic_warehouse, tmp_path):
    scrambled = create_edited_copy(
        synthetic_warehouse,
        tmp_path,
        """
        update physionet.features_hourly set heart_rate_last = 999 where stay_id in (from tested);
        delete from physionet.labels_hourly where stay_id in (from tested) and label = 0 and hour % 2 = 0
        """,
        tested=synthetic_run.predictions[["stay_id"]],
    )
    again = train(tmp_path / "run", scrambled, **QUICK)
    pd.testing.assert_frame_equal(again.trials, synthetic_run.trials)
    assert again.stack.meta_learner_.thresholds_ == synthetic_run.stack.meta_learner_.thresholds_
    assert list(again.stack.meta_learner_.coef_) == list(synthetic_run.stack.meta_learner_.coef_)


@pytest.mark.slow
def test_permuted_labels_give_no_gain_over_elapsed_time(synthetic_warehouse, tmp_path):
    shuffled = create_edited_copy(
        synthetic_warehouse,
        tmp_path,
        """
        create or replace table physionet.labels_hourly as
        with swaps as (
            select stay_id, lead(stay_id) over (order by md5(stay_id)) as other_stay from physionet.stays
        )
        select swaps.other_stay as stay_id, labels.hour, labels.label
        from physionet.labels_hourly as labels
        inner join swaps using (stay_id)
        semi join physionet.labels_hourly as other on other.stay_id = other_stay and other.hour = labels.hour
        """,
    )
    run = train(tmp_path / "run", shuffled, test_share=0.4, **QUICK)
    gain = next(
        test
        for test in run.metrics["paired_tests"]
        if (test["against"], test["metric"]) == ("icu_hours", "auroc")
    )
    assert gain["low"] < 0
    assert run.metrics["auroc"] < 0.65


@pytest.mark.slow
def test_zero_test_share_cross_validates_every_row(synthetic_warehouse, tmp_path):
    run = train(tmp_path / "run", synthetic_warehouse, task="concurrent", test_share=0, **QUICK)
    assert run.metrics["counts"]["rows"] == run.manifest["data"]["rows"]
    assert set(run.split["part"]) - {"spare controls"} == {f"fold {number}" for number in range(1, 6)}
    assert run.metrics["baselines"]["icu_hours"]["auroc"] == pytest.approx(0.5, abs=0.03)
    assert run.metrics["auroc"] > 0.8
    assert "utility" not in run.metrics


@pytest.mark.slow
def test_train_module_prints_metrics(synthetic_warehouse, tmp_path):
    command = [sys.executable, "-m", "sepsis_warehouse.train", "--source", "mimic", "--trials", "1"]
    done = subprocess.run(
        [*command, "--db", synthetic_warehouse, "--out", tmp_path / "run"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert all(word in done.stdout for word in ("SYNTHETIC", "AUROC", "AUPRC", "Utility", "sofa_rise"))

    elsewhere = validate(tmp_path / "run", tmp_path / "validated", synthetic_warehouse, source="physionet")
    assert {"gcs", "urine_output"} <= set(elsewhere.metrics["missing_variables"])
    assert "heart_rate" not in elsewhere.metrics["missing_variables"]
    assert elsewhere.metrics["auroc"] > 0.55
    assert load_run(tmp_path / "validated").trained_on["source"] == "mimic"


@pytest.mark.slow
def test_validate_on_the_training_warehouse_reproduces_test_metrics(
    synthetic_run, synthetic_warehouse, tmp_path
):
    again = validate(synthetic_run.path, tmp_path / "validated", synthetic_warehouse)
    assert again.metrics["training_patients_left_out"] == (synthetic_run.split["part"] == "training").sum()
    assert again.metrics["baselines"] == synthetic_run.metrics["baselines"]
    np.testing.assert_allclose(again.predictions["stack"], synthetic_run.predictions["stack"], atol=1e-6)
    assert json.loads((again.path / "metrics.json").read_text())["evaluated_on"] == "another database"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_share": 0.99}, "Too few patients"),
        ({"test_share": 1}, "test_share must be"),
        ({"task": "late"}, "Choose from: early, concurrent"),
        ({"source": "hirid"}, "Choose from: physionet, mimic"),
    ],
)
def test_train_rejects_invalid_arguments_and_writes_nothing(synthetic_warehouse, tmp_path, options, message):
    with pytest.raises(SepsisError, match=message):
        train(tmp_path / "run", synthetic_warehouse, **options)
    assert not list(tmp_path.iterdir())


def test_single_hospital_training_drops_site_specific_features(synthetic_warehouse):
    with open_dataset(synthetic_warehouse) as dataset:
        trainer = Trainer(dataset, load_recipe("best", "concurrent", 0), trials=1, seed=0)
        site_specific = set(dataset.read_table("feature_dictionary").query("is_local_habit")["feature"])
        rows = dataset.read_rows("concurrent")
        both, one = (
            trainer.drop_biased_features(rows),
            trainer.drop_biased_features(rows[dataset.get_stay_column(rows, "hospital") == "A"]),
        )
    assert site_specific and set(both.features) - set(one.features) == site_specific


def test_spare_controls_exclude_held_out_patients_and_hospitals(synthetic_warehouse):
    with open_dataset(synthetic_warehouse) as dataset:
        rows = dataset.read_rows("concurrent")
        spares = SpareControls.from_dataset(dataset, rows)
        in_a = dataset.stays.query("hospital == 'A'")["stay_id"]
    held_out = rows["patient_id"].unique()[::3]
    training = rows[rows["stay_id"].isin(in_a) & ~rows["patient_id"].isin(held_out)]
    widened = spares.append_to(training)
    assert len(widened) > 1.5 * len(training)
    assert widened["stay_id"].isin(in_a).all()
    assert not widened["patient_id"].isin(held_out).any()
    assert not widened.duplicated(["stay_id", "hour"]).any()
    np.testing.assert_allclose(
        widened.groupby(["hour", "label"])["weight"].sum(), training.groupby(["hour", "label"]).size()
    )
