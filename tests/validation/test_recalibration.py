import json

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse import adapt, explain_stay, load_run, predict, validate, write_report
from sepsis_warehouse.cli._summary import print_summary
from sepsis_warehouse.common.errors import SepsisError


@pytest.fixture(scope="module")
def adapted(linear_run, synthetic_warehouse, tmp_path_factory):
    out = tmp_path_factory.mktemp("adapted") / "run"
    return load_run(adapt(linear_run, out, synthetic_warehouse, source="mimic").path)


def test_adapt_recalibrates_and_keeps_base_models_and_ranking(adapted, linear_run):
    before, after = (run.stack.predict_all_models(adapted.background) for run in (linear_run, adapted))
    pd.testing.assert_frame_equal(before.drop(columns="stack"), after.drop(columns="stack"))
    assert before["stack"].rank().equals(after["stack"].rank())
    was, now = adapted.metrics["unadapted"], adapted.metrics["adapted"]
    assert now["predicted"] == pytest.approx(now["observed"], rel=0.1)
    assert abs(now["predicted"] - now["observed"]) < abs(was["predicted"] - was["observed"])


def test_adapt_scores_each_fold_with_the_other_folds_calibration(adapted, linear_run):
    rows = adapted.predictions.merge(adapted.split[["stay_id", "part"]], on="stay_id")
    held, others = rows[rows["part"] == "fold 1"], rows[rows["part"] != "fold 1"]
    members = list(adapted.stack.named_estimators_)
    meta_learner = linear_run.stack.meta_learner_.recalibrate(
        others[members], others["label"], None, others["alert_gain"]
    )
    np.testing.assert_allclose(held["stack"], meta_learner.add_stack_probability(held[members])["stack"])
    assert held["alert"].equals(held["stack"] >= meta_learner.thresholds_["stack"])
    assert (adapted.split.groupby("patient_id")["part"].nunique() == 1).all()


def test_validate_excludes_training_and_recalibration_patients(
    adapted, linear_run, synthetic_warehouse, tmp_path
):
    again = validate(adapted, tmp_path / "again", synthetic_warehouse, source="physionet")
    assert set(again.predictions["stay_id"]) == set(linear_run.predictions["stay_id"])
    with pytest.raises(SepsisError, match="0 septic stays among 0"):
        validate(adapted, tmp_path / "same", synthetic_warehouse, source="mimic")


def test_adapt_reports_different_label_definitions(adapted, capsys):
    print_summary(adapted)
    notes = json.loads((adapted.path / "metrics.json").read_text())["label_difference"]
    assert "earlier of suspicion" in notes and "onset=sofa_rise" in notes
    assert notes in capsys.readouterr().out


@pytest.mark.slow
def test_adapt_without_labels_sets_only_the_threshold(mimic_run, unlabelled_warehouse, tmp_path, capsys):
    with pytest.raises(SepsisError, match="Pass alert_share"):
        adapt(mimic_run, tmp_path / "run", unlabelled_warehouse)
    run = load_run(adapt(mimic_run, tmp_path / "run", unlabelled_warehouse, alert_share=0.1).path)

    before, after = (predict(one, db=unlabelled_warehouse) for one in (mimic_run, run))
    assert before["probability"].equals(after["probability"])
    assert after["alert"].mean() == pytest.approx(0.1, abs=0.002)
    assert run.metrics["alerts"]["share_of_hours_alerted"] == pytest.approx(0.1, abs=0.03)
    print_summary(run)
    assert "not recalibrated" in capsys.readouterr().out and "auroc" not in run.metrics
    assert "sepsis" not in explain_stay(run, unlabelled_warehouse, after["stay_id"][0]).summary.lower()
    with pytest.raises(SepsisError, match="adapted without labels"):
        write_report(run, unlabelled_warehouse)
