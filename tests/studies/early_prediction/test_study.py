"""The whole study, from synthetic raw files to the page."""

import json

import pandas as pd
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.studies.early_prediction import Effort, run_study
from sepsis_warehouse.studies.early_prediction.classifiers import MODELS
from sepsis_warehouse.studies.early_prediction.samples import read_bedside_scores, read_grid
from tests.support.browser import find_unprinted_rows, inspect_page

SMALL = Effort(max_rows=250, folds=2, stack_folds=2, model_size=0.04, resamples=20)


@pytest.fixture(scope="module")
def study(synthetic_warehouse, tmp_path_factory):
    out = tmp_path_factory.mktemp("studies") / "mimic"
    return run_study(out, synthetic_warehouse, source="mimic", effort=SMALL, threads=1)


@pytest.mark.slow
def test_output_has_every_table_marked_synthetic(study):
    assert {"table_1", "table_6", "table_7", "table_8", "table_9", "table_a1"} < study.tables.keys()
    for name, table in study.tables.items():
        written = pd.read_csv(study.path / f"{name}.csv")
        assert written.pop("is_synthetic").all()
        assert written.shape == table.shape
    assert json.loads((study.path / "manifest.json").read_text())["data"]["lacking"] == []
    assert next(iter(study.summary)).startswith("SYNTHETIC")
    assert list(study.path.parent.iterdir()) == [study.path]


@pytest.mark.slow
def test_tables_include_published_values(study):
    grid = study.grid.set_index(["look_back_hours", "horizon_hours", "model"])
    assert len(grid) == 9 * len(MODELS)
    assert grid["paper_auroc"].count() == 9 * 12
    assert grid.loc[(24, 1, "XGBoost"), "paper_auroc"] == 0.919
    assert grid.loc[(6, 3, "KNN"), "paper_recall"] == 0.357
    assert (grid["auroc_low"] <= grid["auroc_high"]).all()
    assert study.tables["table_6"]["paper_auroc"].count() == 3 * 12
    # The paper's third list also has diabetes, which is not among its features.
    assert study.tables["table_a1"].filter(like="paper_selected").sum().tolist() == [73, 46, 72]
    assert len(study.tables["table_a1"]) == 88


@pytest.mark.slow
def test_tables_are_consistent(study):
    tables = study.tables
    counts = tables["samples"].iloc[0]
    population = tables["table_1"].set_index("characteristic")
    assert population.notna().all(axis=None)
    assert population.loc["rows", "cases"] == counts["sampled_cases"]
    matrices = tables["confusion_matrices"].set_index("model")
    cases = matrices["true_positives"] + matrices["false_negatives"]
    assert set(cases) == {counts["sampled_cases"] - counts["test_cases"]}
    recall = tables["table_6"].query("selector == 'Information gain'")["recall"]
    assert recall.tolist() == pytest.approx((matrices["true_positives"] / cases).tolist())
    compared = tables["comparison"].set_index("model")
    assert compared.loc["E5", "auroc"] == study.grid.query("model == 'E5'")["auroc"].iloc[0]
    selected = tables["table_a1"].query("selected_by_information_gain")["feature"]
    assert set(tables["importances"]["feature"]) == set(selected)


@pytest.mark.slow
def test_page_shows_all_sections_offline_and_in_print(study):
    page = inspect_page(study.path / "report.html")
    assert (page.errors, page.outside_requests, page.overflow) == ([], [], 0)
    for words in (
        "Synthetic data",
        "Table 9",
        "Table A1",
        "SHAP",
        "SOFA rise",
        "not confirmed",
        "discharge codes",
    ):
        assert words in page.text
    assert find_unprinted_rows(study.path / "report.html", "Letter") == []


@pytest.mark.slow
def test_best_model_is_selected_by_cross_validation(study):
    auroc = study.tables["table_6"].query("selector == 'Information gain'").set_index("model")["auroc"]
    assert auroc[study.best_model] == auroc.max()
    page = (study.path / "report.html").read_text(encoding="utf-8")
    assert f"here is <strong>{study.best_model}</strong>" in page and "the paper&#39;s best)" in page


def test_bedside_scores_are_read_at_end_of_look_back(synthetic_warehouse):
    with open_dataset(synthetic_warehouse, "mimic") as dataset:
        rows = read_grid(dataset).query("look_back_hours == 24")
        scores = read_bedside_scores(dataset, rows)
        known = dataset.read_table("observations_hourly").set_index(["stay_id", "hour"])["sofa_as_known"]
    moments = list(zip(rows["stay_id"], rows["index_hour"] - rows["horizon_hours"], strict=True))
    assert scores["SOFA"].tolist() == known[moments].tolist()


@pytest.mark.slow
def test_challenge_study_lists_unavailable_variables(synthetic_warehouse, tmp_path):
    study = run_study(tmp_path / "out", synthetic_warehouse, source="physionet", effort=SMALL, threads=1)
    assert set(study.manifest["data"]["lacking"]) == {
        "Weight", "Oliguria", "Elixhauser index", "INR", "Prothrombin time", "Anion gap",
        "Glasgow Coma Scale",
    }  # fmt: skip
    page = (study.path / "report.html").read_text(encoding="utf-8")
    assert "partial SOFA" in page
    assert "the same 56 cases and 194 controls, drawn at random" in page


@pytest.mark.slow
def test_run_study_does_not_overwrite_output(study, synthetic_warehouse):
    with pytest.raises(SepsisError, match="already exists"):
        run_study(study.path, synthetic_warehouse, source="mimic")


def test_run_study_rejects_mimic3_demo_with_case_count(mimic3_warehouse, tmp_path):
    with open_dataset(mimic3_warehouse) as dataset:
        cases = read_grid(dataset)["case_stay_id"].nunique()
    assert cases > 0
    with pytest.raises(SepsisError, match=f"found {cases} cases.*needs 25 cases"):
        run_study(tmp_path / "out", mimic3_warehouse)
    assert not any(tmp_path.iterdir())
