from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.studies import bayestack
from sepsis_warehouse.studies.bayestack import scaling
from sepsis_warehouse.studies.bayestack import study as study_module
from sepsis_warehouse.studies.bayestack.experiment import sample_patients
from sepsis_warehouse.studies.bayestack.protocol import FULL, Budget
from sepsis_warehouse.studies.bayestack.results import format_finding
from tests.support.browser import find_unprinted_rows, inspect_page

SMALL = Budget(
    patients=800, hourly_patients=300, hourly_training_rows=1000, explained_cases=1, trials=1, trees=10
)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("bayestack") / "study"


@pytest.fixture(scope="module")
def study(synthetic_warehouse, directory):
    """A study that is interrupted before its last table, and resumes without refitting earlier ones."""

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(study_module, "QUICK", SMALL)
        patch.setattr(study_module, "evaluate_protocols", interrupt)
        with pytest.raises(KeyboardInterrupt):
            bayestack.run_study(directory, synthetic_warehouse, quick=True)
    assert not directory.exists()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(study_module, "QUICK", SMALL)
        patch.setattr(scaling, "_time_training", interrupt)
        patch.setattr(scaling, "_measure_peak_bytes", interrupt)
        patch.setattr("sepsis_warehouse.modelling.training.trials.fit_base_model", interrupt)
        return bayestack.run_study(directory, synthetic_warehouse, quick=True)


@pytest.mark.slow
def test_output_has_tables_marked_synthetic_and_no_model(study, directory):
    assert {file.name for file in directory.iterdir()} == {
        "study.json",
        "report.html",
        *(f"{name}.csv" for name in study.tables),
    }
    assert all(
        pd.read_csv(file)["data"].str.startswith("SYNTHETIC").all() for file in directory.glob("*.csv")
    )
    assert all("SYNTHETIC" in title and len(table) for title, table in study.summary.items())


@pytest.mark.slow
def test_ablations_share_one_reference_stack(study):
    complete = set()
    for name in ("table_6_windows", "table_7_balancing", "table_10_variables"):
        table = study.tables[name]
        reference = table.loc[table["auroc_change"].isna(), "auroc"].item()
        changed = table.dropna(subset="auroc_change")
        np.testing.assert_allclose(changed["auroc"] - reference, changed["auroc_change"], atol=1e-12)
        assert (changed["low"] <= changed["high"]).all()
        complete.add(reference)
    assert len(complete) == 1


@pytest.mark.slow
def test_row_split_inflates_auroc(study):
    auroc = study.tables["protocols"].query("model == 'XGBoost as published'")
    auroc = auroc.set_index(["rows", "treatment"])["auroc"]
    # Synthetic cases are separated from matched controls perfectly, so only hourly rows can show a leak.
    hourly = auroc["every hour of fewer patients"]
    assert hourly["split by row, no balancing"] > hourly["split by patient, no balancing"]


@pytest.mark.slow
def test_hourly_protocol_matches_table_5(study):
    protocol = study.tables["protocols"].query("rows == 'every hour' and model == 'stack'").iloc[0]
    table_5 = study.tables["table_5_every_hour"].set_index(["metric", "model"])
    assert protocol["leaks"] == "no" and protocol["auroc"] == table_5.loc[("auroc", "stack"), "ours"]


@pytest.mark.slow
def test_explanations_include_published_values_and_true_signals(study):
    tables = study.tables
    assert tables["table_11_agreement"].set_index("measure").loc["rho", "paper"] == 0.856
    ranges = tables["table_11_agreement"].set_index(["measure", "model"])["ours"]
    assert ranges["mean_range", "forest"] == pytest.approx(tables["table_8_profiles"]["forest_range"].mean())
    assert tables["table_12_contributions"]["paper_forest"].count() == 10
    assert "heart_rate" in set(tables["importance_by_window"]["variable"].head(5))
    assert "temperature" in set(tables["importance_by_window"]["variable"].head(5))
    assert tables["table_9_thresholds"]["variable"].nunique() == 12
    assert (tables["time_and_memory"]["ours"] > 0).all()


@pytest.mark.slow
def test_page_shows_every_table_offline_and_in_print(study, directory):
    page = inspect_page(directory / "report.html")
    assert (page.errors, page.outside_requests, page.overflow) == ([], [], 0)
    assert format_finding(study.tables["protocols"]) in page.text
    assert all(f"Table {number}" in page.text for number in range(3, 15))
    assert "nan" not in page.text.lower().split()
    assert find_unprinted_rows(directory / "report.html", "A4") == []


@pytest.mark.parametrize(
    ("aurocs", "conclusion"),
    [
        ((0.987, 0.9, 0.99), "That reaches the paper's figure."),
        ((0.8, 0.9, 0.98), "No protocol here reaches 0.99."),
        ((0.8, 0.9, 0.99), "leak information about the test rows into training."),
        ((0.8, 0.99, 0.99), "only on other rows: last hour of each stay."),
    ],
)
def test_format_finding_depends_on_aurocs(aurocs, conclusion):
    rows = ["every hour", "last hour of each stay", "every hour"]
    protocols = pd.DataFrame({"rows": rows, "model": "stack", "leaks": ["no", "no", "yes"], "auroc": aurocs})
    assert format_finding(protocols.assign(low=0.5, high=1.0)).endswith(conclusion)


@pytest.mark.slow
def test_missing_rates_match_pandas(study, synthetic_warehouse):
    with open_dataset(synthetic_warehouse) as dataset:
        measured = dataset.read_table("window_dictionary").dropna(subset="window_hours")["variable"].unique()
        table = dataset.read_table("observations_hourly").sort_values("hour").set_index("stay_id")[measured]
        stay_ids = sample_patients(dataset.read_rows("early"), SMALL.patients, seed=0)["stay_id"]
    table = table[table.index.isin(stay_ids)]
    forwards = table.groupby("stay_id").ffill()
    expected = [
        values.isna().to_numpy().mean() for values in (table, forwards, forwards.groupby("stay_id").bfill())
    ]
    assert study.tables["missing_shares"]["in_whole_stays"].tolist() == pytest.approx(expected)


def test_run_study_rejects_too_few_patients(synthetic_warehouse, tmp_path, monkeypatch):
    monkeypatch.setattr(study_module, "FULL", replace(FULL, patients=100))
    with pytest.raises(SepsisError, match="Too few patients"):
        bayestack.run_study(tmp_path / "study", synthetic_warehouse)
    assert not any(tmp_path.iterdir())


def test_checkpoint_cache_is_keyed_by_inputs(tmp_path):
    def read_cached(inputs, value):
        return (
            CheckpointCache(tmp_path, inputs)
            .get_or_compute("a/b", lambda: pd.DataFrame({"x": [value]}))["x"]
            .item()
        )

    assert [read_cached("data", 1), read_cached("data", 2), read_cached("other data", 3)] == [1, 1, 3]
