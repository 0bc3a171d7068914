"""One model from several sources."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse import explain_stay, load_run, predict, validate, write_report
from sepsis_warehouse.cli._summary import print_summary
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset, open_dataset, open_sources
from sepsis_warehouse.modelling.evaluation.truncation_bias import HourEffect
from tests.support.own_models import VITALS, train_linear

pytestmark = pytest.mark.slow

BOTH = ["physionet", "mimic"]


@pytest.fixture(scope="module")
def pooled(synthetic_warehouse, tmp_path_factory):
    out = tmp_path_factory.mktemp("pooled") / "run"
    return load_run(
        train_linear(out, synthetic_warehouse, source=BOTH, features=[*VITALS, "sofa*", "icu_*"]).path
    )


def test_pooled_run_has_metrics_by_source_and_leave_one_source_out(pooled, capsys):
    by_source = {row["group"]: row for row in pooled.metrics["subgroups"] if row["factor"] == "source"}
    assert set(by_source) == set(BOTH) and all(row["auroc"] > 0.6 for row in by_source.values())
    assert [(row["tested_on"], row["auroc"] > 0.6) for row in pooled.metrics["across_sources"]] == [
        ("physionet", True),
        ("mimic", True),
    ]
    assert "icu_hours" not in pooled.feature_names and pooled.truncation_warning is None
    print_summary(pooled)
    assert "mimic to" in capsys.readouterr().out


@pytest.mark.parametrize("source", BOTH)
def test_validate_on_one_source_equals_its_pooled_predictions(pooled, synthetic_warehouse, tmp_path, source):
    again = validate(pooled, tmp_path / "again", synthetic_warehouse, source=source).predictions
    own = pooled.predictions[pooled.predictions["source"] == source]
    assert own["stay_id"].tolist() == [f"{source}:{stay}" for stay in again["stay_id"]]
    np.testing.assert_allclose(again["stack"], own["stack"], atol=1e-6)


def test_pooled_ids_keep_sources_distinct(synthetic_warehouse):
    with open_dataset(synthetic_warehouse, "mimic") as dataset:
        # The schema and its only release have the same patients.
        both = WarehouseDataset(dataset.connection, f"mimic+{dataset.release}")
        rows = both.read_rows("concurrent")
        assert rows["patient_id"].nunique() == 2 * dataset.read_rows("concurrent")["patient_id"].nunique()
        features = both.read_features("features_hourly", rows, ["heart_rate_last"]).to_numpy()
    np.testing.assert_array_equal(*np.split(features, 2))


def test_pooling_keeps_shared_features_and_weights_only_truncated_rows(synthetic_warehouse):
    with open_sources(synthetic_warehouse, BOTH) as dataset:
        rows, names = dataset.read_rows("early"), dataset.list_features("features_hourly")
    assert "heart_rate_last" in names and not any(name.startswith("gcs") for name in names)
    truncated = rows[rows["source"] == "physionet"]
    weight = pd.Series(HourEffect.from_rows(rows).get_weights(rows))
    assert (weight.drop(truncated.index) == 1).all() and weight.nunique() > 2
    np.testing.assert_array_equal(
        weight[truncated.index], HourEffect.from_rows(truncated).get_weights(truncated)
    )


def test_pooled_run_predicts_explains_and_reports(pooled, synthetic_warehouse, ward):
    row = pooled.predictions.iloc[5]
    scored = predict(pooled, db=synthetic_warehouse).set_index(["stay_id", "hour"])["probability"]
    assert scored[row["stay_id"], row["hour"]] == pytest.approx(row["stack"], abs=1e-6)
    assert len(predict(pooled, ward)) == len(ward)
    explained = explain_stay(pooled, synthetic_warehouse, row["stay_id"].removeprefix("mimic:"), row["hour"])
    assert explained.probability == pytest.approx(row["stack"], abs=1e-6)
    manifest = deepcopy(pooled.manifest)
    manifest["data"]["sources"]["mimic"]["sepsis3_options"]["cultures"] = "none"
    page = write_report(
        replace(pooled, manifest=manifest), synthetic_warehouse, stays=[row["stay_id"]], quick=True
    ).read_text("utf-8")
    assert "Leave-one-source-out validation" in page and "--source mimic --source physionet" in page
    assert "antibiotics alone" in page.partition('<section id="data">')[0]
