import json
import shutil
import subprocess
import sys

import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.explain import explain_stay, open_explainer, select_example_stays
from sepsis_warehouse.warehouse import connect


@pytest.fixture(scope="module")
def case(synthetic_run, synthetic_warehouse):
    return explain_stay(synthetic_run, synthetic_warehouse, select_example_stays(synthetic_run)[0])


@pytest.fixture(scope="module")
def predictions(synthetic_run, case):
    return synthetic_run.predictions.query("stay_id == @case.stay_id").set_index("hour")


def test_explain_command_json_sums_to_saved_prediction(synthetic_run, synthetic_warehouse, case, predictions):
    hour = predictions.index[-1]
    arguments = [synthetic_run.path, "--db", synthetic_warehouse, "--stay", case.stay_id, "--hour", str(hour)]
    command = [sys.executable, "-c", "from sepsis_warehouse.cli import main; main()", "explain", *arguments]

    output = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)

    total = output["baseline"] + sum(step["contribution"] for step in output["contributions"])
    assert total == pytest.approx(output["probability"], abs=1e-6)
    assert output["probability"] == pytest.approx(predictions.loc[hour, "stack"], abs=1e-6)
    assert output["baseline"] == pytest.approx(synthetic_run.predictions["stack"].mean(), rel=0.2)
    values = {step["feature"]: step["value"] for step in output["contributions"]}
    assert values["Heart rate"] == pytest.approx(case.timeline["heart_rate"].dropna().iloc[-1], abs=0.5)
    assert not any("_" in name for name in values)
    assert any("SYNTHETIC" in note for note in output["notes"])


def test_explain_stay_matches_predictions_and_defaults_to_true_positive_alert(case, predictions):
    timeline = case.timeline.set_index("hour").loc[predictions.index]

    assert timeline["stack"].tolist() == pytest.approx(predictions["stack"].tolist(), abs=1e-6)
    assert timeline["alert"].tolist() == predictions["alert"].tolist()
    assert case.first_alert_hour == predictions["alert"].idxmax()
    detection_hour = predictions.loc[case.onset_hour - 12 :, "alert"].idxmax()
    assert (
        timeline.loc[case.hour : detection_hour, "alert"].all() and not timeline.loc[case.hour - 1, "alert"]
    )
    assert case.onset_hour == predictions["label"].idxmax() + 6


def test_alert_change_sums_to_risk_increase(case):
    rise = case.timeline.set_index("hour")["stack"].diff()[case.alert_hour]

    assert case.alert_change["contribution"].sum() == pytest.approx(rise, abs=1e-6)
    assert rise > 0


def test_explainer_notes_training_patient_and_rejects_unknown_stay_or_hour(
    synthetic_run, synthetic_warehouse, case
):
    training_stay = synthetic_run.split.query("part == 'training'")["stay_id"].iloc[0]
    with open_explainer(synthetic_run, synthetic_warehouse) as explainer:
        assert any("trained on this patient" in note for note in explainer.explain(training_stay).notes)
        assert not any("trained on this patient" in note for note in case.notes)
        with pytest.raises(SepsisError, match="There is no stay p1' or '1"):
            explainer.explain("p1' or '1")
        assert explainer.read_observations(int(training_stay[1:]))["stay_id"].unique().tolist() == [
            training_stay
        ]
        with pytest.raises(SepsisError, match="has no hour 9999"):
            explainer.explain(training_stay, 9999)


def test_explain_stay_uses_run_sql_in_another_warehouse(synthetic_run, synthetic_warehouse, case, tmp_path):
    other = shutil.copy(synthetic_warehouse, tmp_path / "other.duckdb")
    with connect(other, read_only=False) as connection:
        connection.execute("update marts.labels_hourly set label = null")
        connection.execute("update marts.features_hourly set heart_rate_last = 0")
        connection.execute(
            "update meta.models set sql = '-- older\n' || sql where model like '%features_hourly'"
        )

    explanation = explain_stay(synthetic_run, other, case.stay_id, case.hour)

    assert explanation.probability == pytest.approx(case.probability, abs=1e-6)
    assert any("other.duckdb is not the warehouse" in note for note in explanation.notes)


def test_contributions_have_value_ages(case, synthetic_warehouse):
    with connect(synthetic_warehouse) as connection:
        query = "select max(hour) from physionet.observations_hourly where stay_id = ? and hour <= ? and "
        measured = {
            name: connection.execute(f"{query} {name} is not null", [case.stay_id, case.hour]).fetchone()[0]
            for name in ("heart_rate", "creatinine", "wbc")
        }

    ages = case.contributions.set_index("variable")["hours_old"]
    assert ages[list(measured)].tolist() == [case.hour - hour for hour in measured.values()]
    assert ages.max() > 0 and ages[["sofa"]].isna().all()
