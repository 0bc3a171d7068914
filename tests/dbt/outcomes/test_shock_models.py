import pytest
from sklearn.linear_model import LogisticRegression

from sepsis_warehouse import warehouse
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.explain.context import open_explanation_context
from sepsis_warehouse.explain.explainer import StayExplainer
from sepsis_warehouse.query import run_query
from sepsis_warehouse.report.build import write_report
from sepsis_warehouse.synthetic import generate
from sepsis_warehouse.train import train


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """Large enough to hold the patients in shock that training needs."""
    directory = tmp_path_factory.mktemp("shock")
    warehouse.build(
        directory / "w.duckdb", mimic=generate(directory, mimic_stays=1000, challenge_stays=1).mimic_dir
    )
    return directory / "w.duckdb"


@pytest.fixture(scope="module")
def run(db, tmp_path_factory):
    return train(
        tmp_path_factory.mktemp("runs") / "shock",
        db,
        outcome="septic_shock",
        recipe=LogisticRegression(),
        features=["lactate*", "mean_arterial_pressure*"],
        trials=1,
    )


def test_synthetic_data_has_shock_fluids_dialysis_and_later_deaths(synthetic_warehouse):
    counts = run_query(
        synthetic_warehouse,
        """
        select
            count_if(is_septic_shock), count_if(fluid_first_24_hours_ml > 0),
            count_if(renal_replacement_days > 0),
            count_if(is_dead_by_day_90 and not is_dead_in_hospital)
        from mimic.stay_summary
        """,
    )
    assert counts.iloc[0].min() >= 5


@pytest.mark.slow
def test_shock_model_trains_on_shock_onsets(run, db):
    onsets = run_query(db, "from mimic.septic_shock").set_index("stay_id")["onset_hour"]
    rows = run.predictions
    onset = rows["stay_id"].map(onsets.astype(float))
    assert run.options["source"] == "mimic"
    assert rows["label"].any()
    assert (rows["label"] == (rows["hour"] >= onset - 6)).all()
    assert "predicts septic shock" in repr(run)


@pytest.mark.slow
def test_shock_report_and_explanations_name_the_outcome(run, db):
    page = write_report(run, db, quick=True).read_text(encoding="utf-8")
    assert "Early warning of septic shock" in page
    assert "--outcome septic_shock" in page
    assert "cases of sepsis" not in page
    case = run.predictions.query("label == 1")["stay_id"].iloc[0]
    with open_explanation_context(run, db) as context:
        assert StayExplainer(context).explain(case).summary.startswith("Septic shock began")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"source": "physionet"}, "no label of septic shock"), ({"task": "concurrent"}, "--task early")],
)
def test_train_rejects_source_or_task_without_shock_label(synthetic_warehouse, tmp_path, arguments, message):
    with pytest.raises(SepsisError, match=message):
        train(tmp_path / "run", synthetic_warehouse, outcome="septic_shock", **arguments)
