"""Scoring and explaining patients without labels: in a DataFrame, in files or in a warehouse."""

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse import explain_records, explain_stay, predict
from sepsis_warehouse.common.errors import SepsisError


def test_predict_dataframe_equals_predict_warehouse(linear_run, ward, synthetic_warehouse, tmp_path):
    frame = ward.set_axis(ward.index + 100)
    scored = predict(linear_run, frame)
    assert scored.index.equals(frame.index) and scored["hour"].tolist() == frame["ICULOS"].tolist()

    predict(linear_run, db=synthetic_warehouse, out=tmp_path / "all.parquet")
    stored = pd.read_parquet(tmp_path / "all.parquet")
    assert list(stored) == list(scored) == ["stay_id", "hour", "probability", "alert"]
    both = scored.merge(stored, on=["stay_id", "hour"], how="left")
    np.testing.assert_allclose(both["probability_x"], both["probability_y"], atol=1e-6)


def test_predict_latest_equals_the_last_row_of_each_stay(linear_run, ward, synthetic_warehouse):
    # Long enough for the start of each stay to lie beyond every window.
    long_stays = ward.assign(Patient_ID=ward.index // 200, ICULOS=ward.index % 200 + 1)
    frame = long_stays.sample(frac=1, random_state=0)
    every = predict(linear_run, frame)
    expected = every.loc[every.groupby("stay_id")["hour"].idxmax()]
    pd.testing.assert_frame_equal(predict(linear_run, frame, latest=True), expected, check_like=True)

    stored = predict(linear_run, db=synthetic_warehouse).groupby("stay_id").tail(1).reset_index(drop=True)
    pd.testing.assert_frame_equal(predict(linear_run, db=synthetic_warehouse, latest=True), stored)


def test_predict_on_another_source_lists_missing_variables(mimic_run, synthetic_warehouse):
    notes = []
    scored = predict(mimic_run, db=synthetic_warehouse, source="physionet", show=notes.append)
    assert scored["stay_id"].nunique() == 1000 and scored["probability"].between(0, 1).all()
    assert "missing for the model" in notes[0] and "gcs" in notes[0]


@pytest.mark.slow
def test_run_without_cleaning_sql_cleans_files_like_a_warehouse(mimic_run, ward, unlabelled_warehouse):
    expected = predict(mimic_run, db=unlabelled_warehouse)
    np.testing.assert_allclose(predict(mimic_run, ward)["probability"], expected["probability"], atol=1e-6)


def test_explain_records_uses_the_stored_background_and_no_label(linear_run, ward, synthetic_warehouse):
    stay = ward["Patient_ID"][0]
    known = explain_stay(linear_run, synthetic_warehouse, stay, 5)
    new = explain_records(linear_run, ward[ward["Patient_ID"] == stay].assign(SepsisLabel=0), hour=5)

    assert (new.baseline, new.probability) == pytest.approx((known.baseline, known.probability))
    assert new.baseline + new.contributions["contribution"].sum() == pytest.approx(new.probability)
    assert new.is_sepsis is None and "sepsis" not in new.summary.lower()
    assert len(repr(new)) < 1000
    with pytest.raises(SepsisError, match="hold 60 stays"):
        explain_records(linear_run, ward)


def test_predict_rejects_inconsistent_arguments(linear_run, ward, synthetic_warehouse, tmp_path):
    for options in ({}, {"files": ward, "db": synthetic_warehouse}):
        with pytest.raises(SepsisError, match="Expected either"):
            predict(linear_run, **options)
    with pytest.raises(SepsisError, match="out must end in"):
        predict(linear_run, db=synthetic_warehouse, out=tmp_path / "folder")
    with pytest.raises(SepsisError, match="out must end in"):
        predict(linear_run, ward, tmp_path / "folder", latest=True)
    with pytest.raises(SepsisError, match="The DataFrame has no"):
        predict(linear_run, pd.DataFrame({"pulse": [80]}))
